// The idea of step 3, in a header because steps 4 and 5 keep it.
#pragma once

#include "reduction.h"

// This thread's share of the sum: lesson 03's grid-stride loop, four floats at a time.
// __device__ marks a function that kernels call.
static __device__ float thread_sum(const float *values, size_t count) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t stride = (size_t)gridDim.x * blockDim.x;
    size_t fours = count / 4;

    float sum = 0;
#pragma unroll 4 // Four rounds' loads set out together, instead of each waiting for the last.
    for (size_t index = first; index < fours; index += stride) {
        float4 four = ((const float4 *)values)[index];
        sum += (four.x + four.y) + (four.z + four.w);
    }
    size_t tail = 4 * fours + first;
    return tail < count ? sum + values[tail] : sum;
}
