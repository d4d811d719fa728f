// kind: shuffle-mask
// Half a warp shuffles with a full mask while the rest wait at a barrier.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void spread(int *v) {
    int value = v[threadIdx.x];
    if (threadIdx.x < 16) {
#ifdef FIXED
        value = __shfl_sync(0xffff, value, 3);
#else
        value = __shfl_sync(0xffffffff, value, 3); /* BUG */
#endif
    }
    __syncthreads();
    v[threadIdx.x] = value;
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    spread<<<1, 32>>>(dv);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[0] == 3 ? "ok" : "wrong");
}
