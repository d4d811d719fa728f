// Row sums.
//
// README.md has the task. To try your work: ./course check row-sums
#include "row-sums.h"

constexpr int THREADS = 128;

__global__ void sum_row(const float *matrix, float *sums, int columns) {
    // GAP (about 18 lines): the block sums its row.
    __shared__ float partial[THREADS];
    const float *row = matrix + (size_t)blockIdx.x * columns;
    int thread = threadIdx.x;

    // A stride of one block, since no other block shares this row. A spare thread keeps its 0.
    float sum = 0;
    for (int column = thread; column < columns; column += THREADS) {
        sum += row[column];
    }
    partial[thread] = sum;
    __syncthreads(); // The tree reads other threads' slots.

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (thread < half) {
            partial[thread] += partial[thread + half];
        }
        __syncthreads(); // The next round reads this round's sums.
    }
    if (thread == 0) {
        sums[blockIdx.x] = partial[0];
    }
    // END OF GAP
}

void row_sums(const float *matrix, float *sums, int rows, int columns) {
    sum_row<<<rows, THREADS>>>(matrix, sums, columns);
    CUDA_CHECK(cudaGetLastError());
}
