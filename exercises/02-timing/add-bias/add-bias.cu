// One launch, not a thousand.
//
// README.md has the task. To try your work: ./course check add-bias
#include "add-bias.h"

constexpr int THREADS = 256;

// GAP (about 5 lines to change): do it all in one launch.
__global__ void add_to_row(float *matrix, const float *biases, int row, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (column < columns) {
        matrix[row * columns + column] += biases[row];
    }
}

void add_bias(float *matrix, const float *biases, int rows, int columns) {
    for (int row = 0; row < rows; row++) {
        add_to_row<<<groups_for(columns, THREADS), THREADS>>>(matrix, biases, row, columns);
    }
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
