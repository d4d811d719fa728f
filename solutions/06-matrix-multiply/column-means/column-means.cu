// Down the columns.
//
// README.md has the task. To try your work: ./course check column-means
#include "column-means.h"

constexpr int THREADS = 128;

// GAP (about 3 lines to change): make the loads coalesce.
// Each thread walks down a column, which looks like the worst way through memory. But the warp
// moves as one, and at each step its lanes read 32 neighbours in a row.
__global__ void average(const float *matrix, float *means, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column >= columns) {
        return;
    }
    float sum = 0;
    for (int row = 0; row < rows; row++) {
        sum += matrix[(size_t)row * columns + column];
    }
    means[column] = sum / rows;
}

void column_means(const float *matrix, float *means, int rows, int columns) {
    average<<<groups_for(columns, THREADS), THREADS>>>(matrix, means, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
