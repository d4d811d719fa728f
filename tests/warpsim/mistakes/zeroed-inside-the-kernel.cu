// kind: race
// One thread zeroes the total while other blocks are adding to it.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void total(int *v) {
#ifndef FIXED
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        v[0] = 0; /* BUG */
    }
    __syncthreads();
#endif
    atomicAdd(v, 1); /* BUG */
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    total<<<4, 64>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[0] == 256 ? "ok" : "wrong");
}
