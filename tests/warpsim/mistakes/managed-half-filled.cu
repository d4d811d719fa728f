// kind: uninitialized
// The host fills only half of a managed array.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void twice(float *v) {
    v[threadIdx.x] *= 2; /* BUG */
}
int main(void) {
    float *v;
    int filled = 128;
    cudaMallocManaged(&v, 256 * sizeof(float));
#ifdef FIXED
    filled = 256;
#endif
    for (int i = 0; i < filled; i++) {
        v[i] = i;
    }
    twice<<<1, 256>>>(v);
    cudaDeviceSynchronize();
    puts(v[200] == 400 ? "ok" : "wrong");
}
