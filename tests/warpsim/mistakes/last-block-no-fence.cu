// kind: race
// The last block reads the others' sums, but no fence puts those before the tickets.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__device__ unsigned tickets;
__global__ void total(int *v) {
    v[blockIdx.x] = 2; /* BUG */
#ifdef FIXED
    __threadfence();
#endif
    if (atomicAdd(&tickets, 1) == gridDim.x - 1) {
        for (int block = 0; block < gridDim.x; block++) {
            v[100] += v[block]; /* BUG */
        }
    }
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    total<<<8, 1>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[100] == 116 ? "ok" : "wrong");
}
