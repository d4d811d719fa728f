#include "saxpy.h"
__global__ void k(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}
void saxpy(float a, const float *x, float *y, int count) {
    k<<<256, 256>>>(a, x, y, count);
}
