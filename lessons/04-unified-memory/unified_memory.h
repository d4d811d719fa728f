#pragma once

#include "course.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Matrix {
    int width, height;
    float *elements; // Row after row.
} Matrix;

static inline size_t matrix_bytes(const Matrix *matrix) {
    return (size_t)matrix->width * matrix->height * sizeof(float);
}

// kernel.cu: starts c = a × b. The GPU must be able to reach the structs and their elements.
void launch_multiply(const Matrix *a, const Matrix *b, Matrix *c, int width, int height);

// Each step works out c = a × b, and returns when the host may read c.
typedef void Multiply(const Matrix *a, const Matrix *b, Matrix *c);
Multiply multiply_deep_copy, multiply_managed, multiply_prefetch;

// Step 1 takes matrices in host memory; steps 2 and 3 take managed ones.
Matrix *host_matrix_new(int width, int height);
void host_matrix_free(Matrix *matrix);
Matrix *managed_matrix_new(int width, int height);
void managed_matrix_free(Matrix *matrix);

bool prefetch_is_supported(void);

#ifdef __cplusplus
}
#endif
