// kind: uninitialized
// An atomic adds to memory fresh from cudaMalloc.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void count(int *found) {
    atomicAdd(found, 1); /* BUG */
}
int main(void) {
    int found, *dfound;
    cudaMalloc(&dfound, sizeof found);
#ifdef FIXED
    cudaMemset(dfound, 0, sizeof found);
#endif
    count<<<2, 64>>>(dfound);
    cudaMemcpy(&found, dfound, sizeof found, cudaMemcpyDeviceToHost);
    puts(found == 128 ? "ok" : "wrong");
}
