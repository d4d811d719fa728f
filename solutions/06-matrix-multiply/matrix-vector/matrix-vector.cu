// Matrix times vector.
//
// README.md has the task. To try your work: ./course check matrix-vector
#include "matrix-vector.h"

constexpr int THREADS = 256;

// GAP (about 18 lines): the kernel.
// A warp for each row. With a thread for each, a warp's 32 loads would lie a whole row apart.
__global__ void multiply(const float *matrix, const float *vector, float *product, int rows,
                         int columns) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows) {
        return; // The whole warp leaves together, so no shuffle misses a lane.
    }

    float sum = 0;
    for (int column = lane; column < columns; column += 32) {
        sum += matrix[(size_t)row * columns + column] * vector[column];
    }
    for (int half = 16; half > 0; half /= 2) {
        sum += __shfl_down_sync(0xffffffffu, sum, half);
    }
    if (lane == 0) {
        product[row] = sum;
    }
}
// END OF GAP

void matrix_vector(const float *matrix, const float *vector, float *product, int rows,
                   int columns) {
    // GAP (about 2 lines): launch it.
    multiply<<<groups_for(rows, THREADS / 32), THREADS>>>(matrix, vector, product, rows, columns);
    CUDA_CHECK(cudaGetLastError());
    // END OF GAP
}
