#include "dot-product.h"
__global__ void k(const float *a, const float *b, float *p, int n) {
    __shared__ float s[256];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) {
        atomicExch(p, 0.0f); // Another block may have added already.
    }
    s[t] = i < n ? a[i] * b[i] : 0;
    __syncthreads();
    for (int h = 128; h; h >>= 1) {
        if (t < h) {
            s[t] += s[t + h];
        }
        __syncthreads();
    }
    if (t == 0) {
        atomicAdd(p, s[0]);
    }
}
void dot_product(const float *a, const float *b, float *product, int count) {
    k<<<groups_for(count, 256), 256>>>(a, b, product, count);
}
