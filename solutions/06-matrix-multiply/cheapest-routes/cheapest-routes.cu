// A tile pulled away.
//
// README.md has the task. To try your work: ./course check cheapest-routes
#include "cheapest-routes.h"

constexpr int TILE = 16;

// a is m × k, b is k × n, and c is m × n.
__global__ void min_plus(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int column = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;

    // GAP (about 1 line to change): mend the mistake.
    float cheapest = INFINITY;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : INFINITY;
        b_tile[y][x] = first + y < k && column < n ? b[(first + y) * n + column] : INFINITY;
        __syncthreads(); // The tiles are whole.

        for (int hub = 0; hub < TILE; hub++) {
            cheapest = fminf(cheapest, a_tile[y][hub] + b_tile[hub][x]);
        }
        // Or a quick warp would load the next tiles over those that a slow one is still reading.
        __syncthreads();
    }
    // END OF GAP
    if (row < m && column < n) {
        c[row * n + column] = cheapest;
    }
}

void cheapest_routes(const float *a, const float *b, float *c, int m, int n, int k) {
    dim3 grid(groups_for(n, TILE), groups_for(m, TILE));
    min_plus<<<grid, dim3(TILE, TILE)>>>(a, b, c, m, n, k);
    CUDA_CHECK(cudaGetLastError());
}
