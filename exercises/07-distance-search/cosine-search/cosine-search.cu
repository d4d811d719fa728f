// Cosine search.
//
// README.md has the task. To try your work: ./course check cosine-search
#include "cosine-search.h"

constexpr int THREADS = 256;

__global__ void compare(const float *rows, const float *query, float *cosines, int count, int dim) {
    // GAP (about 22 lines): this warp's row against the query.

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
