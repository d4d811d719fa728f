// A lane that is not there.
//
// README.md has the task. To try your work: ./course check city-blocks
#include "city-blocks.h"

constexpr int THREADS = 256;

__global__ void measure(const float *rows, const float *query, float *distances, int count,
                        int dim) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;

    // GAP (about 1 line to change): mend the mistake.
    // Only a whole warp may leave. A lane with no column skips the loop, and brings a 0 to the
    // shuffles; what is read from a lane that has gone is undefined.
    if (row >= count) {
        return;
    }
    float sum = 0;
    for (int column = lane; column < dim; column += 32) {
        sum += fabsf(rows[(size_t)row * dim + column] - query[column]);
    }
    for (int half = 16; half > 0; half /= 2) {
        sum += __shfl_down_sync(0xffffffffu, sum, half);
    }
    // END OF GAP
    if (lane == 0) {
        distances[row] = sum;
    }
}

void city_blocks(const float *rows, const float *query, float *distances, int count, int dim) {
    measure<<<groups_for(count, THREADS / 32), THREADS>>>(rows, query, distances, count, dim);
    CUDA_CHECK(cudaGetLastError());
}
