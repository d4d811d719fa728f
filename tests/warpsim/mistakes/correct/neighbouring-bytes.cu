// clean: Threads and blocks write neighbouring bytes of one word, and then read the words.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void fill(char *bytes) {
    bytes[threadIdx.x * gridDim.x + blockIdx.x] = 1;
}
__global__ void add_one(int *v) {
    v[threadIdx.x]++;
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    fill<<<4, 512>>>((char *)dv);
    add_one<<<1, 512>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[511] == 0x01010102 ? "ok" : "wrong");
}
