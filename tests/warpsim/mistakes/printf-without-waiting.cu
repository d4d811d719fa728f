// kind: missing-sync
// The program ends before its kernel has printed.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void greet(void) {
    printf("ok\n");
}
int main(void) {
    greet<<<1, 1>>>(); /* BUG */
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
}
