// Your first kernel.
//
// README.md has the task. To try your work: ./course check fahrenheit
#include "fahrenheit.h"

constexpr int THREADS = 256;

__global__ void convert(const float *celsius, float *result, int count) {
    // GAP (about 4 lines): find this thread's temperature, and convert it.
    // Skip the threads of all earlier blocks, then count along this one.
    int index = blockIdx.x * blockDim.x + threadIdx.x;

    // The grid is rounded up to whole blocks, so the last threads may have no element.
    if (index < count) {
        result[index] = celsius[index] * 1.8f + 32.0f;
    }
    // END OF GAP
}

// Both arrays are in device memory already.
void fahrenheit(const float *celsius, float *result, int count) {
    int blocks = (count + THREADS - 1) / THREADS;
    convert<<<blocks, THREADS>>>(celsius, result, count);
    CUDA_CHECK(cudaGetLastError());
}
