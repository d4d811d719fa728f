// Read too soon.
//
// README.md has the task. To try your work: ./course check cubes
#include "cubes.h"

constexpr int THREADS = 256;

__global__ void cube(const float *values, float *cubed, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        cubed[index] = values[index] * values[index] * values[index];
    }
}

// All three are in managed memory.
void cubes(const float *values, float *cubed, float *last, int count) {
    // GAP (about 1 line to change): mend the mistake.
    cube<<<groups_for(count, THREADS), THREADS>>>(values, cubed, count);
    CUDA_CHECK(cudaGetLastError());
    *last = cubed[count - 1];
    CUDA_CHECK(cudaDeviceSynchronize());
    // END OF GAP
}
