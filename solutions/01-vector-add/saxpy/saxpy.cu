// SAXPY.
//
// README.md has the task. To try your work: ./course check saxpy
#include "saxpy.h"

constexpr int THREADS = 256;

// GAP (about 6 lines): the kernel.
// Arguments are copied to the GPU at the launch, so a plain number needs no allocation.
__global__ void scale_and_add(float a, const float *x, float *y, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        // Reading and writing one element is safe, because no other thread touches it.
        y[index] = a * x[index] + y[index];
    }
}
// END OF GAP

void saxpy(float a, const float *x, float *y, int count) {
    // GAP (about 3 lines): launch it with THREADS threads in each block.
    int blocks = (count + THREADS - 1) / THREADS; // Rounded up, so that the tail has threads too.
    scale_and_add<<<blocks, THREADS>>>(a, x, y, count);
    CUDA_CHECK(cudaGetLastError());
    // END OF GAP
}
