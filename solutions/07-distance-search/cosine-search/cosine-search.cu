// Cosine search.
//
// README.md has the task. To try your work: ./course check cosine-search
#include "cosine-search.h"

constexpr int THREADS = 256;

__global__ void compare(const float *rows, const float *query, float *cosines, int count, int dim) {
    // GAP (about 22 lines): this warp's row against the query.
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= count) {
        return;
    }

    // Memory is the cost, so one pass feeds all three sums.
    float dot = 0;
    float row_squares = 0;
    float query_squares = 0;
    for (int column = lane; column < dim; column += 32) {
        float value = rows[(size_t)row * dim + column];
        dot += value * query[column];
        row_squares += value * value;
        query_squares += query[column] * query[column];
    }
    for (int half = 16; half > 0; half /= 2) {
        dot += __shfl_down_sync(0xffffffffu, dot, half);
        row_squares += __shfl_down_sync(0xffffffffu, row_squares, half);
        query_squares += __shfl_down_sync(0xffffffffu, query_squares, half);
    }
    if (lane == 0) {
        // 0 / 0 is NaN, which would lose every later comparison without a word.
        cosines[row] = row_squares == 0 ? 0.0f : dot / (sqrtf(row_squares) * sqrtf(query_squares));
    }
    // END OF GAP
}

// One thread is enough for the sizes here. The exercise argmax does it properly.
__global__ void pick_best(const float *cosines, int *best, int count) {
    int winner = 0;
    for (int row = 1; row < count; row++) {
        winner = cosines[row] > cosines[winner] ? row : winner;
    }
    *best = winner;
}

void cosine_search(const float *rows, const float *query, float *cosines, int *best, int count,
                   int dim) {
    compare<<<groups_for(count, THREADS / 32), THREADS>>>(rows, query, cosines, count, dim);
    pick_best<<<1, 1>>>(cosines, best, count);
    CUDA_CHECK(cudaGetLastError());
}
