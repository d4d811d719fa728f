// kind: race
// A kernel in one stream reads what a kernel in another writes.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void twice(int *v) {
    v[threadIdx.x] *= 2; /* BUG */
}
__global__ void add_one(int *v) {
    v[threadIdx.x] += 1; /* BUG */
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&done);
    twice<<<1, 512, 0, first>>>(dv);
    cudaEventRecord(done, first);
#ifdef FIXED
    cudaStreamWaitEvent(second, done);
#endif
    add_one<<<1, 512, 0, second>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[5] == 11 ? "ok" : "wrong");
}
