// Step 1: a thread for each element.
//
// On a CPU, one thread would loop over the elements. Here there is no loop: the GPU starts as
// many threads as there are elements, and each works out which one is its own.
#include "vector_add.h"

// __global__ makes this a kernel: a function that the host starts and the GPU runs, once in
// every thread.
static __global__ void add(const float *a, const float *b, float *sum, int count) {
    // Threads come in blocks. This one is number threadIdx.x in block number blockIdx.x, and
    // each of the blocks before it has blockDim.x threads.
    int index = blockIdx.x * blockDim.x + threadIdx.x;

    // The last block may have more threads than there are elements left. The spare ones must
    // not touch memory past the end of the arrays.
    if (index < count) {
        sum[index] = a[index] + b[index];
    }
}

void vector_add(const float *a, const float *b, float *sum, int count) {
    int blocks = (count + THREADS - 1) / THREADS; // Round up, or the last elements get no thread.

    add<<<blocks, THREADS>>>(a, b, sum, count);
    CUDA_CHECK(cudaGetLastError()); // Did the launch start?
}
