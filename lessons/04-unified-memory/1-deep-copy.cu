// Step 1: a deep copy, by hand.
//
// Copying a struct copies the pointer in it, not what it points to. A plain copy of a Matrix
// would send the GPU an address in host memory. So each matrix takes two allocations, and the
// struct that is uploaded is one made for the purpose.
#include "unified_memory.h"

Matrix *host_matrix_new(int width, int height) {
    Matrix *matrix = (Matrix *)host_allocate(sizeof(Matrix));
    matrix->width = width;
    matrix->height = height;
    matrix->elements = (float *)host_allocate(matrix_bytes(matrix));
    return matrix;
}

void host_matrix_free(Matrix *matrix) {
    free(matrix->elements);
    free(matrix);
}

typedef struct DeviceMatrix {
    Matrix *matrix;
    float *elements; // The host cannot read matrix->elements, so it remembers the address here.
} DeviceMatrix;

static DeviceMatrix upload(const Matrix *host) {
    DeviceMatrix device;
    size_t bytes = matrix_bytes(host);
    CUDA_CHECK(cudaMalloc(&device.elements, bytes));
    CUDA_CHECK(cudaMemcpy(device.elements, host->elements, bytes, cudaMemcpyHostToDevice));

    Matrix patched = {host->width, host->height, device.elements};
    CUDA_CHECK(cudaMalloc(&device.matrix, sizeof(Matrix)));
    CUDA_CHECK(cudaMemcpy(device.matrix, &patched, sizeof(Matrix), cudaMemcpyHostToDevice));
    return device;
}

static void release(DeviceMatrix device) {
    CUDA_CHECK(cudaFree(device.elements)); // Freeing the struct alone would leak these.
    CUDA_CHECK(cudaFree(device.matrix));
}

void multiply_deep_copy(const Matrix *a, const Matrix *b, Matrix *c) {
    DeviceMatrix device_a = upload(a);
    DeviceMatrix device_b = upload(b);
    DeviceMatrix device_c = upload(c);

    launch_multiply(device_a.matrix, device_b.matrix, device_c.matrix, c->width, c->height);
    CUDA_CHECK(cudaMemcpy(c->elements, device_c.elements, matrix_bytes(c), cudaMemcpyDeviceToHost));

    release(device_a);
    release(device_b);
    release(device_c);
}
