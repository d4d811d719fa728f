// Step 2: managed memory.
//
// A managed pointer is good on the host and on the GPU alike. The driver moves each page to
// whichever side touches it, so there is nothing to copy and no pointer to patch.
#include "unified_memory.h"

// The struct and its elements must both be managed: the kernel reads both.
Matrix *managed_matrix_new(int width, int height) {
    Matrix *matrix = NULL;
    CUDA_CHECK(cudaMallocManaged(&matrix, sizeof(Matrix)));
    matrix->width = width;
    matrix->height = height;
    CUDA_CHECK(cudaMallocManaged(&matrix->elements, matrix_bytes(matrix)));
    return matrix;
}

void managed_matrix_free(Matrix *matrix) {
    CUDA_CHECK(cudaFree(matrix->elements));
    CUDA_CHECK(cudaFree(matrix));
}

void multiply_managed(const Matrix *a, const Matrix *b, Matrix *c) {
    launch_multiply(a, b, c, c->width, c->height);

    // In step 1 the download waited for the kernel. Now there is no download, so we must wait.
    // Without this the host would read c half written, or on some systems crash.
    CUDA_CHECK(cudaDeviceSynchronize());
}
