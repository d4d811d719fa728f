// kind: out-of-bounds
// A thread's own array is indexed past its end.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void digits(int *v) {
#ifdef FIXED
    int seen[16] = {0};
#else
    int seen[10] = {0}; /* BUG */
#endif
    for (int i = 0; i < 16; i++) {
        seen[v[i]]++; /* BUG */
    }
    v[100] = seen[v[3]];
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    digits<<<1, 1>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[100] == 1 ? "ok" : "wrong");
}
