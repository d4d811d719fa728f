// Gone before the barrier.
//
// README.md has the task. To try your work: ./course check block-maxima
#include "block-maxima.h"

constexpr int THREADS = 256;

__global__ void find_maxima(const float *values, float *maxima, int count) {
    __shared__ float largest[THREADS];
    int thread = threadIdx.x;
    int index = blockIdx.x * blockDim.x + thread;

    // GAP (about 1 line to change): mend the mistake.
    // A spare thread stays, for the barriers' sake, and offers what cannot change the answer.
    // Zero would not do here: it beats every negative value.
    largest[thread] = index < count ? values[index] : -INFINITY;
    __syncthreads(); // The tree reads other threads' slots.

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (thread < half) {
            largest[thread] = fmaxf(largest[thread], largest[thread + half]);
        }
        __syncthreads(); // The next round reads this round's winners.
    }
    // END OF GAP
    if (thread == 0) {
        maxima[blockIdx.x] = largest[0];
    }
}

void block_maxima(const float *values, float *maxima, int count) {
    find_maxima<<<groups_for(count, THREADS), THREADS>>>(values, maxima, count);
    CUDA_CHECK(cudaGetLastError());
}
