// Too good to be true.
//
// README.md has the task. To try your work: ./course check stopwatch
#include "stopwatch.h"

constexpr int THREADS = 256;

__global__ void decay(float *values, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        for (int round = 0; round < 100; round++) {
            values[index] *= 0.99f;
        }
    }
}

// `values` and `ms` are in host memory.
void stopwatch(float *values, float *ms, int count) {
    size_t bytes = count * sizeof(float);
    float *device_values = NULL;
    CUDA_CHECK(cudaMalloc(&device_values, bytes));
    CUDA_CHECK(cudaMemcpy(device_values, values, bytes, cudaMemcpyHostToDevice));

    float *spare;
    cudaMalloc(&spare, bytes);
    cudaMemset(spare, 0, bytes);
    decay<<<groups_for(count, THREADS), THREADS>>>(spare, count); // Warm up, as lesson 02 says.
    cudaDeviceSynchronize();
    double start = exercise_clock_ms();
    decay<<<groups_for(count, THREADS), THREADS>>>(device_values, count);
    cudaDeviceSynchronize();
    *ms = (float)(exercise_clock_ms() - start);
    cudaFree(spare);

    CUDA_CHECK(cudaMemcpy(values, device_values, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(device_values));
}
