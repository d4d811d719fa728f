// clean: Each block waits for a volatile flag from the one before, then reads its plain sum.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__device__ volatile int ready[16];
__global__ void chain(int *v) {
    int before = 0;
    if (threadIdx.x == 0 && blockIdx.x > 0) {
        while (ready[blockIdx.x - 1] == 0) {
        }
        __threadfence();
    }
    __syncwarp();
    if (blockIdx.x > 0) {
        before = v[(blockIdx.x - 1) * 32 + 31 - threadIdx.x];
    }
    v[blockIdx.x * 32 + threadIdx.x] = before + 1;
    __threadfence();
    __syncwarp();
    if (threadIdx.x == 0) {
        ready[blockIdx.x] = 1;
    }
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    chain<<<16, 32>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[511] == 16 ? "ok" : "wrong");
}
