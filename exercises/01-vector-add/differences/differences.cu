// Right on every GPU, and wrong.
//
// README.md has the task. To try your work: ./course check differences
#include "differences.h"

constexpr int THREADS = 256;

// GAP (about 1 line to change): mend the mistake.
__global__ void subtract_neighbours(const float *readings, float *changes, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        changes[index] = readings[index + 1] - readings[index];
    }
}

void differences(const float *readings, float *changes, int count) {
    subtract_neighbours<<<groups_for(count, THREADS), THREADS>>>(readings, changes, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
