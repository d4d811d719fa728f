// Stay on the GPU.
//
// README.md has the task. To try your work: ./course check interest
#include "interest.h"

constexpr int THREADS = 256;

__global__ void add_interest(float *balances, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        balances[index] *= 1.05f;
    }
}

// `balances` is in host memory.
void interest(float *balances, int count, int years) {
    size_t bytes = count * sizeof(float);
    float *device_balances = NULL;
    CUDA_CHECK(cudaMalloc(&device_balances, bytes));

    // GAP (about 2 lines to change): copy less.
    // Device memory keeps its contents between launches, and each launch waits for the one before.
    CUDA_CHECK(cudaMemcpy(device_balances, balances, bytes, cudaMemcpyHostToDevice));
    for (int year = 0; year < years; year++) {
        add_interest<<<groups_for(count, THREADS), THREADS>>>(device_balances, count);
        CUDA_CHECK(cudaGetLastError());
    }
    CUDA_CHECK(cudaMemcpy(balances, device_balances, bytes, cudaMemcpyDeviceToHost));
    // END OF GAP

    CUDA_CHECK(cudaFree(device_balances));
}
