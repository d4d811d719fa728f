// kind: barrier
// Each half of the block has a __syncthreads of its own.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void swap_halves(int *v) {
    __shared__ int low[256], high[256];
    int t = threadIdx.x;
#ifdef FIXED
    (t < 256 ? low : high)[t % 256] = v[t];
    __syncthreads();
    v[t] = (t < 256 ? high : low)[t % 256];
#else
    if (t < 256) {
        low[t] = v[t];
        __syncthreads(); /* BUG */
        v[t] = high[t];
    } else {
        high[t - 256] = v[t];
        __syncthreads(); /* BUG */
        v[t] = low[t - 256];
    }
#endif
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    swap_halves<<<1, 512>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[0] == 256 ? "ok" : "wrong");
}
