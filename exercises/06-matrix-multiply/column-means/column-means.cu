// Down the columns.
//
// README.md has the task. To try your work: ./course check column-means
#include "column-means.h"

constexpr int THREADS = 128;

// GAP (about 3 lines to change): make the loads coalesce.
__global__ void average(const float *matrix, float *means, int rows, int columns) {
    int column = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (column >= columns) {
        return;
    }
    float sum = 0;
    for (int row = lane; row < rows; row += 32) {
        sum += matrix[(size_t)row * columns + column];
    }
    for (int half = 16; half > 0; half /= 2) {
        sum += __shfl_down_sync(0xffffffffu, sum, half);
    }
    if (lane == 0) {
        means[column] = sum / rows;
    }
}

void column_means(const float *matrix, float *means, int rows, int columns) {
    average<<<groups_for(columns, THREADS / 32), THREADS>>>(matrix, means, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
