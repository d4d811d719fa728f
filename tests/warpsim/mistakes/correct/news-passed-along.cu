// clean: The last block waits only for the one before it, and yet comes after all the others.
#include <stdio.h>
#define BLOCKS 40
__device__ int parts[BLOCKS], ready[BLOCKS], total;
__global__ void relay() {
    if (threadIdx.x == 0 && blockIdx.x > 0) {
        while (atomicAdd(&ready[blockIdx.x - 1], 0) == 0) {
        }
        __threadfence();
    }
    __syncthreads();
    if (blockIdx.x == BLOCKS - 1 && threadIdx.x < BLOCKS - 1) {
        atomicAdd(&total, parts[threadIdx.x]);
    }
    if (threadIdx.x == 63) {
        parts[blockIdx.x] = blockIdx.x;
        __threadfence();
        atomicExch(&ready[blockIdx.x], 1);
    }
}
int main(void) {
    int result = 0;
    relay<<<BLOCKS, 64>>>();
    cudaMemcpyFromSymbol(&result, total, sizeof result);
    puts(result == (BLOCKS - 1) * (BLOCKS - 2) / 2 ? "ok" : "wrong");
}
