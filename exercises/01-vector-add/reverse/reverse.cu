// A tail left behind.
//
// README.md has the task. To try your work: ./course check reverse
#include "reverse.h"

constexpr int THREADS = 256;

// GAP (about 1 line to change): mend the mistake.
__global__ void copy_backwards(const float *values, float *reversed, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        reversed[index] = values[count - 1 - index];
    }
}

void reverse(const float *values, float *reversed, int count) {
    int blocks = count < THREADS ? 1 : count / THREADS;
    copy_backwards<<<blocks, THREADS>>>(values, reversed, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
