#pragma once

#include "course.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { THREADS = 256 };

// Each step starts product[i] = a[i] * b[i] on the GPU. The arrays come from cudaMalloc.
typedef void Multiply(const float *a, const float *b, float *product, size_t count);
Multiply multiply_per_element, multiply_fixed_grid, multiply_device_grid, multiply_float4;

#ifdef __cplusplus
}
#endif
