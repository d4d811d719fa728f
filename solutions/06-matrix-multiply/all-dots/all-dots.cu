// Thirty-two to a bank.
//
// README.md has the task. To try your work: ./course check all-dots
#include "all-dots.h"

constexpr int TILE = 32;

// a is m × k, b is n × k, and c is m × n.
__global__ void dot_rows(const float *a, const float *b, float *c, int m, int n, int k) {
    // GAP (about 1 line to change): spread the accesses over the banks.
    __shared__ float a_tile[TILE][TILE];
    // A warp reads a column of this tile. With rows of 33, each row starts one bank further on, so
    // a column lies in 32 different banks. The extra float is never used.
    __shared__ float b_tile[TILE][TILE + 1];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int a_row = blockIdx.y * TILE + y;
    int b_row = blockIdx.x * TILE + y;

    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        a_tile[y][x] = a_row < m && first + x < k ? a[a_row * k + first + x] : 0.0f;
        b_tile[y][x] = b_row < n && first + x < k ? b[b_row * k + first + x] : 0.0f;
        __syncthreads(); // The tiles are whole.
        for (int inner = 0; inner < TILE; inner++) {
            sum += a_tile[y][inner] * b_tile[x][inner];
        }
        __syncthreads(); // The tiles are free.
    }
    // END OF GAP
    int column = blockIdx.x * TILE + x;
    if (a_row < m && column < n) {
        c[a_row * n + column] = sum;
    }
}

void all_dots(const float *a, const float *b, float *c, int m, int n, int k) {
    dim3 grid(groups_for(n, TILE), groups_for(m, TILE));
    dot_rows<<<grid, dim3(TILE, TILE)>>>(a, b, c, m, n, k);
    CUDA_CHECK(cudaGetLastError());
}
