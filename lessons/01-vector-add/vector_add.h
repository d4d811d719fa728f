#pragma once

#include "course.h"

enum { THREADS = 256 }; // In each block.

// nvcc compiles a .cu file as C++. This lets main.c, which is C, call a function in one.
#ifdef __cplusplus
extern "C" {
#endif

// Starts sum[i] = a[i] + b[i] on the GPU. All three pointers must be to device memory.
void vector_add(const float *a, const float *b, float *sum, int count);

#ifdef __cplusplus
}
#endif
