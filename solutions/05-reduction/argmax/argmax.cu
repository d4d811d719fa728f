// Where is the largest?
//
// README.md has the task. To try your work: ./course check argmax
#include "argmax.h"

constexpr int THREADS = 256;

// GAP (about 23 lines): the kernel, and any helper that you like.
// The tree does not meet candidates in the order of their indices, so a tie must be settled by
// comparing those.
__device__ int better(const float *values, int a, int b) {
    bool b_wins = values[b] > values[a] || (values[b] == values[a] && b < a);
    return b_wins ? b : a;
}

__global__ void find_largest(const float *values, int *position, int count) {
    __shared__ int winners[THREADS];
    int thread = threadIdx.x;

    // Element 0 is always there, and entering it twice does no harm.
    int best = 0;
    for (int index = thread; index < count; index += THREADS) {
        best = better(values, best, index);
    }
    winners[thread] = best;
    __syncthreads(); // The tree reads other threads' slots.

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (thread < half) {
            winners[thread] = better(values, winners[thread], winners[thread + half]);
        }
        __syncthreads(); // The next round reads this round's winners.
    }
    if (thread == 0) {
        *position = winners[0];
    }
}
// END OF GAP

void argmax(const float *values, int *position, int count) {
    // GAP (about 2 lines): launch one block.
    find_largest<<<1, THREADS>>>(values, position, count);
    CUDA_CHECK(cudaGetLastError());
    // END OF GAP
}
