// kind: missing-sync
// The host overwrites a pinned buffer that is still being uploaded.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    int *pinned;
    cudaMallocHost(&pinned, sizeof(int));
    for (int round = 0; round < 2; round++) {
        *pinned = 70 + round; /* BUG */
        cudaMemcpyAsync(dv + round, pinned, sizeof(int), cudaMemcpyHostToDevice);
#ifdef FIXED
        cudaStreamSynchronize(0);
#endif
    }
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[0] == 70 ? "ok" : "wrong");
}
