// kind: race
// The copy does not wait for a kernel in a non-blocking stream.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void twice(int *v) {
    v[threadIdx.x] *= 2;
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    twice<<<1, 512, 0, stream>>>(dv);
#ifdef FIXED
    cudaStreamSynchronize(stream);
#endif
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost); /* BUG */
    puts(v[5] == 10 ? "ok" : "wrong");
}
