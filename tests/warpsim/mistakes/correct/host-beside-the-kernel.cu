// clean: The host uses, and reads a file into, managed memory that the running kernel leaves alone.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void fill(int *v) {
    v[threadIdx.x] = 7;
}
int main(void) {
    int *v, *other;
    cudaMallocManaged(&v, 512 * sizeof(int));
    cudaMallocManaged(&other, 1 << 20);
    fill<<<1, 256>>>(v);
    for (int i = 256; i < 512; i++) {
        v[i] = 1;
    }
    size_t got = fread(other, 1, 1 << 20, fopen("/dev/zero", "rb"));
    cudaDeviceSynchronize();
    puts(v[0] + v[511] == 8 && got == 1 << 20 ? "ok" : "wrong");
}
