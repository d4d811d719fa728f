// Moving four floats at a time: the idea of step 5, in a header because step 6 keeps it.
// `column` is always a multiple of 4.
#pragma once

#include "tiles.cuh"

// A float4 must start on a 16-byte boundary, which every row does only if 4 divides its length.
static __device__ bool four_fits(Matrix matrix, int row, int column) {
    return matrix.columns % 4 == 0 && row < matrix.rows && column < matrix.columns;
}

static __device__ float4 load_four(Matrix matrix, int row, int column) {
    if (four_fits(matrix, row, column)) {
        return *(const float4 *)address(matrix, row, column);
    }
    return make_float4(load(matrix, row, column), load(matrix, row, column + 1),
                       load(matrix, row, column + 2), load(matrix, row, column + 3));
}

static __device__ void store_four(Matrix matrix, int row, int column, const float *four) {
    if (four_fits(matrix, row, column)) {
        *(float4 *)address(matrix, row, column) = make_float4(four[0], four[1], four[2], four[3]);
        return;
    }
    for (int i = 0; i < 4; i++) {
        store(matrix, row, column + i, four[i]);
    }
}

// One read of shared memory into four registers.
static __device__ void read_four(float *registers, const float *shared) {
    float4 four = *(const float4 *)shared;
    registers[0] = four.x;
    registers[1] = four.y;
    registers[2] = four.z;
    registers[3] = four.w;
}

// Writes four neighbours of a row down a column instead.
static __device__ void write_down(float *top, int row_length, float4 four) {
    top[0] = four.x;
    top[row_length] = four.y;
    top[2 * row_length] = four.z;
    top[3 * row_length] = four.w;
}
