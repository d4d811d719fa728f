// One launch, not a thousand.
//
// README.md has the task. To try your work: ./course check add-bias
#include "add-bias.h"

constexpr int THREADS = 256;

// GAP (about 5 lines to change): do it all in one launch.
// To the GPU the matrix is one long array, so every warp but the last is full, whatever the shape.
__global__ void add_to_all(float *matrix, const float *biases, int rows, int columns) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < rows * columns) {
        matrix[index] += biases[index / columns];
    }
}

void add_bias(float *matrix, const float *biases, int rows, int columns) {
    add_to_all<<<groups_for(rows * columns, THREADS), THREADS>>>(matrix, biases, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
