// How much was copied?
//
// README.md has the task. To try your work: ./course check halve
#include "halve.h"

constexpr int THREADS = 256;

// GAP (about 2 lines to change): mend the mistake.
__global__ void halve_each(float *values, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        values[index] *= 0.5f;
    }
}

// `values` is in host memory.
void halve(float *values, int count) {
    size_t bytes = count * sizeof(float);
    float *device_values = NULL;
    CUDA_CHECK(cudaMalloc(&device_values, bytes));
    // cudaMemcpy takes void pointers, so it cannot know how large an element is. It counts bytes.
    CUDA_CHECK(cudaMemcpy(device_values, values, bytes, cudaMemcpyHostToDevice));

    halve_each<<<groups_for(count, THREADS), THREADS>>>(device_values, count);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(values, device_values, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(device_values));
}
// END OF GAP
