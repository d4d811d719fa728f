// kind: misaligned
// needs: 8.0
// One float of padding cures the bank conflicts of plain loads, but puts ldmatrix's rows askew.
#include <cuda_runtime.h>
#include <stdio.h>
#ifdef FIXED
#define PADDING 4
#else
#define PADDING 1
#endif
__global__ void load(float *out) {
    __shared__ __align__(16) float tile[8][32 + PADDING];
    for (int row = 0; row < 8; row++) {
        tile[row][threadIdx.x] = 7;
    }
    __syncthreads();
    unsigned address = __cvta_generic_to_shared(tile[threadIdx.x % 8]), bits;
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" /* BUG */
                 : "=r"(bits)
                 : "r"(address) /* BUG */
                 : "memory");
    out[threadIdx.x] = __uint_as_float(bits);
}
int main(void) {
    float out = 0, *dout;
    cudaMalloc(&dout, 512 * sizeof(float));
    load<<<1, 32>>>(dout);
    cudaMemcpy(&out, dout, sizeof out, cudaMemcpyDeviceToHost);
    puts(out == 7 ? "ok" : "wrong");
}
