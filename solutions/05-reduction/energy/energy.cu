// A queue at one address.
//
// README.md has the task. To try your work: ./course check energy
#include "energy.h"

constexpr int THREADS = 256;

__global__ void add_squares(const float *samples, float *total, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    // GAP (about 6 lines to change): combine first, and use fewer atomics.
    // The guard picks a value instead of skipping code, so that every lane reaches the shuffles.
    float sum = index < count ? samples[index] * samples[index] : 0.0f;
    for (int half = 16; half > 0; half /= 2) {
        sum += __shfl_down_sync(0xffffffffu, sum, half);
    }
    // One atomic for the warp. One for the block would shorten the queue 8 times more.
    if (threadIdx.x % 32 == 0) {
        atomicAdd(total, sum);
    }
    // END OF GAP
}

void energy(const float *samples, float *total, int count) {
    CUDA_CHECK(cudaMemset(total, 0, sizeof(float)));
    add_squares<<<groups_for(count, THREADS), THREADS>>>(samples, total, count);
    CUDA_CHECK(cudaGetLastError());
}
