#include "energy.h"
__global__ void k(const float *s, float *t, int n) {
    __shared__ float b;
    if (!threadIdx.x) {
        b = 0;
    }
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = i < n ? s[i] * s[i] : 0;
    for (int h = 16; h; h /= 2) {
        v += __shfl_down_sync(~0u, v, h);
    }
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&b, v);
    }
    __syncthreads();
    if (!threadIdx.x) {
        atomicAdd(t, b);
    }
}
void energy(const float *samples, float *total, int count) {
    cudaMemset(total, 0, 4);
    k<<<groups_for(count, 256), 256>>>(samples, total, count);
}
