// Step 3: the same loop, on a grid sized from the device.
//
// A block runs on one multiprocessor, and a GPU has dozens. Each can hold several blocks at once,
// and needs to: while some warps wait for memory, it runs others. So ask how many blocks fit.
#include "grid_stride.h"

static __global__ void multiply(const float *a, const float *b, float *product, size_t count) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t index = first; index < count; index += stride) {
        product[index] = a[index] * b[index];
    }
}

void multiply_device_grid(const float *a, const float *b, float *product, size_t count) {
    int multiprocessors = device_attribute(cudaDevAttrMultiProcessorCount);
    int blocks_on_each = 0;
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_on_each, multiply, THREADS, 0));

    multiply<<<multiprocessors * blocks_on_each, THREADS>>>(a, b, product, count);
    CUDA_CHECK(cudaGetLastError());
}
