// kind: uninitialized
// needs: 8.0
// Past the last k only B is filled with zeros. The garbage in A may be a NaN, and 0 * NaN is NaN.
#include <cuda_runtime.h>
#include <stdio.h>
__global__ void multiply(float *out, int depth) {
    __shared__ float left[32];
    bool inside = threadIdx.x % 4 < depth;
    if (inside) {
        left[threadIdx.x] = 2;
    }
#ifdef FIXED
    if (!inside) {
        left[threadIdx.x] = 0;
    }
#endif
    __syncthreads();
    unsigned a = __float_as_uint(left[threadIdx.x]), b = __float_as_uint(inside ? 3.0f : 0.0f);
    float d[4] = {0};
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 " /* BUG */
                 "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(a), "r"(a), "r"(b)); /* BUG */
    out[threadIdx.x] = d[0];
}
int main(void) {
    float out = 0, *dout;
    cudaMalloc(&dout, 512 * sizeof(float));
    multiply<<<1, 32>>>(dout, 3);
    cudaMemcpy(&out, dout, sizeof out, cudaMemcpyDeviceToHost);
    puts(out == 18 ? "ok" : "wrong");
}
