// Too short a stride.
//
// README.md has the task. To try your work: ./course check scale
#include "scale.h"

// GAP (about 1 line to change): mend the mistake.
__global__ void scale_each(float *values, float factor, int count) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x;
    for (int index = first; index < count; index += stride) {
        values[index] *= factor;
    }
}

void scale(float *values, float factor, int count) {
    scale_each<<<8, 256>>>(values, factor, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
