// Any size on a small grid.
//
// README.md has the task. To try your work: ./course check rotate
#include "rotate.h"

__global__ void rotate_left(const float *values, float *rotated, int count, int shift) {
    // GAP (about 5 lines): a grid-stride loop.
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;

    // Loop over the output: then each element is plainly written once, and by one thread.
    for (int index = first; index < count; index += stride) {
        rotated[index] = values[(index + shift) % count];
    }
    // END OF GAP
}

void rotate(const float *values, float *rotated, int count, int shift) {
    rotate_left<<<4, 128>>>(values, rotated, count, shift);
    CUDA_CHECK(cudaGetLastError());
}
