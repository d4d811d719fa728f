// Only tested on squares.
//
// README.md has the task. To try your work: ./course check times-table
#include "times-table.h"

// GAP (about 1 line to change): mend the mistake.
__global__ void fill(const float *down, const float *across, float *table, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns) {
        // Row after row: skip `row` whole rows, each `columns` long. A symmetric table looks the
        // same either way, so test on shapes that are not square.
        table[row * columns + column] = down[row] * across[column];
    }
}

void times_table(const float *down, const float *across, float *table, int rows, int columns) {
    dim3 block(16, 16);
    dim3 grid(groups_for(columns, block.x), groups_for(rows, block.y));
    fill<<<grid, block>>>(down, across, table, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
