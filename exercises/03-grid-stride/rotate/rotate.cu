// Any size on a small grid.
//
// README.md has the task. To try your work: ./course check rotate
#include "rotate.h"

__global__ void rotate_left(const float *values, float *rotated, int count, int shift) {
    // GAP (about 5 lines): a grid-stride loop.

    // END OF GAP
}

void rotate(const float *values, float *rotated, int count, int shift) {
    rotate_left<<<4, 128>>>(values, rotated, count, shift);
    CUDA_CHECK(cudaGetLastError());
}
