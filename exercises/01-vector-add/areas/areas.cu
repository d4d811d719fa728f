// The five moves.
//
// README.md has the task. To try your work: ./course check areas
#include "areas.h"

constexpr int THREADS = 256;

__global__ void multiply_sides(const float *sides, float *result, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        result[index] = sides[2 * index] * sides[2 * index + 1];
    }
}

// `sides` and `result` are in host memory.
void areas(const float *sides, float *result, int count) {
    // GAP (about 12 lines): allocate, upload, launch, download, free.

    // END OF GAP
}
