// kind: bad-free
// Memory from cudaMalloc is given to free.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int *dv;
    cudaMalloc(&dv, 64);
#ifdef FIXED
    cudaFree(dv);
#else
    free(dv); /* BUG */
#endif
    puts("ok");
}
