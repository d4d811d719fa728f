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
    // (a - b)² = a² - 2ab + b²
    float aa = 0;
    float ab = 0;
    float bb = 0;
    for (int column = 0; column < dim; column++) {
        aa += values[column] * values[column];
        ab += values[column] * query[column];
        bb += query[column] * query[column];
    }
    distances[row] = aa - 2 * ab + bb;
    // END OF GAP
}

void far_away(const float *rows, const float *query, float *distances, int count, int dim) {
    measure<<<groups_for(count, THREADS), THREADS>>>(rows, query, distances, count, dim);
    CUDA_CHECK(cudaGetLastError());
}
