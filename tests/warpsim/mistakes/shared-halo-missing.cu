// kind: out-of-bounds
// The last thread reads one past a shared array, where another array lies.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void difference(int *v) {
    __shared__ int tile[64], other[64];
    int t = threadIdx.x;
    tile[t] = other[t] = v[t];
    __syncthreads();
#ifdef FIXED
    v[t] = tile[min(t + 1, 63)] - other[t];
#else
    v[t] = tile[t + 1] - other[t]; /* BUG */
#endif
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    difference<<<1, 64>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[0] == 1 ? "ok" : "wrong");
}
