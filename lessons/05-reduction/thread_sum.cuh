// The idea of step 3, in a header because steps 4 and 5 keep it.
#pragma once

#include "reduction.h"

constexpr int LOADS = 4; // float4s that a thread asks for before it adds the first.

// This thread's share of the sum. It is lesson 03's grid-stride loop, with a longer stretch for
// each block at each stride. __device__ marks a function that kernels call.
static __device__ float thread_sum(const float *values, size_t count) {
    size_t fours = count / 4;
    size_t stretch = LOADS * THREADS;

    float sum = 0;
    for (size_t first = blockIdx.x * stretch; first < fours; first += gridDim.x * stretch) {
        // A load holds a thread up only when its value is used, so these all travel together.
        float4 loaded[LOADS];
        for (int i = 0; i < LOADS; i++) {
            size_t index = first + i * THREADS + threadIdx.x;
            loaded[i] = index < fours ? ((const float4 *)values)[index] : make_float4(0, 0, 0, 0);
        }
        for (int i = 0; i < LOADS; i++) {
            sum += (loaded[i].x + loaded[i].y) + (loaded[i].z + loaded[i].w);
        }
    }
    size_t tail = 4 * fours + (size_t)blockIdx.x * THREADS + threadIdx.x;
    return tail < count ? sum + values[tail] : sum;
}
