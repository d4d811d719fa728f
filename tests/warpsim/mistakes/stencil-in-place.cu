// kind: race
// Each block reads an element that its neighbour overwrites; a barrier does not reach that far.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void shift(const int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int next = in[(i + 1) % 512]; /* BUG */
    __syncthreads();
    out[i] = next; /* BUG */
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    int *old = dv;
#ifdef FIXED
    cudaMalloc(&dv, sizeof v);
#endif
    shift<<<4, 128>>>(old, dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[511] == 0 ? "ok" : "wrong");
}
