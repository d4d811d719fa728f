// Any sound machine compiles this. When other work fails to compile, it shows whose fault that is.
#include <math.h>
#include <stdio.h>

__global__ void take_roots(float *values) {
    values[threadIdx.x] = sqrtf(values[threadIdx.x]);
}

void launch(float *values) {
    take_roots<<<1, 32>>>(values);
}
