// kind: shuffle-mask
// needs: 8.0
// The usual guard keeps the lanes of rows past the edge out of a product that needs all 32.
#include <cuda_runtime.h>
#include <stdio.h>
__global__ void multiply(float *out, int rows) {
    bool inside = threadIdx.x / 4 < rows;
#ifndef FIXED
    if (!inside) {
        return;
    }
#endif
    unsigned a = __float_as_uint(inside ? 2.0f : 0.0f), b = __float_as_uint(3.0f);
    float d[4] = {0};
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 " /* BUG */
                 "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a), "r"(a), "r"(b)); /* BUG */
    if (inside) {
        out[threadIdx.x] = d[0];
    }
}
int main(void) {
    float out = 0, *dout;
    cudaMalloc(&dout, 512 * sizeof(float));
    multiply<<<1, 32>>>(dout, 5);
    cudaMemcpy(&out, dout, sizeof out, cudaMemcpyDeviceToHost);
    puts(out == 24 ? "ok" : "wrong");
}
