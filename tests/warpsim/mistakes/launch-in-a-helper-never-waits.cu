// kind: missing-sync
// A helper that forgets to wait is called from two places. It is still one mistake.
#include <cuda_runtime.h>
#include <stdio.h>
__global__ void add_one(int *v) {
    ++*v;
}
static void advance(int *v) {
    add_one<<<1, 1>>>(v);
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
}
int main(void) {
    int *v;
    cudaMallocManaged(&v, sizeof *v);
    *v = 0;
    advance(v);
    int first = *v; /* BUG */
    advance(v);
    int second = *v;
    puts(first == 1 && second == 2 ? "ok" : "wrong");
}
