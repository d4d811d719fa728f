// clean: A __managed__ variable is shared between the host and two kernels.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__managed__ int total = 5;
__global__ void add(void) {
    atomicAdd(&total, 1);
}
int main(void) {
    total += 1;
    add<<<2, 32>>>();
    add<<<1, 30>>>();
    cudaDeviceSynchronize();
    puts(total == 100 ? "ok" : "wrong");
}
