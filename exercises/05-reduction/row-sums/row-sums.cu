// Row sums.
//
// README.md has the task. To try your work: ./course check row-sums
#include "row-sums.h"

constexpr int THREADS = 128;

__global__ void sum_row(const float *matrix, float *sums, int columns) {
    // GAP (about 18 lines): the block sums its row.

    // END OF GAP
}

void row_sums(const float *matrix, float *sums, int rows, int columns) {
    sum_row<<<rows, THREADS>>>(matrix, sums, columns);
    CUDA_CHECK(cudaGetLastError());
}
