// Far from the origin.
//
// README.md has the task. To try your work: ./course check far-away
#include "far-away.h"

constexpr int THREADS = 128;

__global__ void measure(const float *rows, const float *query, float *distances, int count,
                        int dim) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count) {
        return;
    }
    const float *values = rows + (size_t)row * dim;

    // GAP (about 4 lines to change): mend the mistake.
    // Subtracting two floats that are close is exact. Squaring them first throws away the very
    // digits in which they differ.
    float sum = 0;
    for (int column = 0; column < dim; column++) {
        float difference = values[column] - query[column];
        sum += difference * difference;
    }
    distances[row] = sum;
    // END OF GAP
}

void far_away(const float *rows, const float *query, float *distances, int count, int dim) {
    measure<<<groups_for(count, THREADS), THREADS>>>(rows, query, distances, count, dim);
    CUDA_CHECK(cudaGetLastError());
}
