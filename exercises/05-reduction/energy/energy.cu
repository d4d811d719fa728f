// A queue at one address.
//
// README.md has the task. To try your work: ./course check energy
#include "energy.h"

constexpr int THREADS = 256;

__global__ void add_squares(const float *samples, float *total, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    // GAP (about 6 lines to change): combine first, and use fewer atomics.
    if (index < count) {
        atomicAdd(total, samples[index] * samples[index]);
    }
    // END OF GAP
}

void energy(const float *samples, float *total, int count) {
    CUDA_CHECK(cudaMemset(total, 0, sizeof(float)));
    add_squares<<<groups_for(count, THREADS), THREADS>>>(samples, total, count);
    CUDA_CHECK(cudaGetLastError());
}
