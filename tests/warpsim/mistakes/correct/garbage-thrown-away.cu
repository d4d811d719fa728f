// clean: Values that are not real are computed with, but a condition throws them away.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
__global__ void total(int *v, int n) {
    __shared__ int staged[32];
    int t = threadIdx.x;
    if (t < n) {
        staged[t] = v[t];
    }
    __syncwarp();
    int tripled = staged[t] * 3;
    int sum = t < n ? tripled : 0;
    unsigned mask = __ballot_sync(0xffffffff, t < n);
    if (t >= n) {
        return;
    }
    for (int step = 16; step > 0; step /= 2) {
        int other = __shfl_down_sync(mask, sum, step);
        sum += t + step < n ? other : 0;
    }
    v[t] = sum;
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    total<<<1, 32>>>(dv, 21);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[0] == 630 ? "ok" : "wrong");
}
