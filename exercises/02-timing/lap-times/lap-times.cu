// Lap times.
//
// README.md has the task. To try your work: ./course check lap-times
#include "lap-times.h"

constexpr int THREADS = 256;

__global__ void decay(float *values, int count, int rounds) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        float value = values[index];
        for (int round = 0; round < rounds; round++) {
            value *= 0.999f;
        }
        values[index] = value;
    }
}

// `values` and `ms` are in host memory.
void lap_times(float *values, float *ms, int count) {
    size_t bytes = count * sizeof(float);
    float *device_values = NULL;
    CUDA_CHECK(cudaMalloc(&device_values, bytes));
    CUDA_CHECK(cudaMemcpy(device_values, values, bytes, cudaMemcpyHostToDevice));

    // GAP (about 16 lines): two launches, and the time of each.

    // END OF GAP

    CUDA_CHECK(cudaMemcpy(values, device_values, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(device_values));
}
