// Dot product.
//
// README.md has the task. To try your work: ./course check dot-product
#include "dot-product.h"

constexpr int THREADS = 256;

__global__ void multiply_and_sum(const float *a, const float *b, float *product, int count) {
    // GAP (about 14 lines): this block's share of the sum.
    __shared__ float partial[THREADS];
    int thread = threadIdx.x;
    int index = blockIdx.x * blockDim.x + thread;

    // Multiplying on the way in saves writing the products out and reading them again.
    partial[thread] = index < count ? a[index] * b[index] : 0.0f;
    __syncthreads(); // The tree reads other threads' slots.

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (thread < half) {
            partial[thread] += partial[thread + half];
        }
        __syncthreads(); // The next round reads this round's sums.
    }
    // Blocks arrive in any order, so the last bits of the result may differ from run to run.
    if (thread == 0) {
        atomicAdd(product, partial[0]);
    }
    // END OF GAP
}

void dot_product(const float *a, const float *b, float *product, int count) {
    // GAP (about 3 lines): get the result ready, and launch.
    CUDA_CHECK(cudaMemset(product, 0, sizeof(float))); // A float of all zero bytes is 0.
    multiply_and_sum<<<groups_for(count, THREADS), THREADS>>>(a, b, product, count);
    CUDA_CHECK(cudaGetLastError());
    // END OF GAP
}
