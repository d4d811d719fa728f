// Freed, but not all of it.
//
// README.md has the task. To try your work: ./course check amplify
#include "amplify.h"

constexpr int THREADS = 256;

struct Signal {
    int count;
    float *samples;
};

__global__ void multiply(Signal *signal, float gain) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < signal->count) {
        signal->samples[index] *= gain;
    }
}

// `samples` is in host memory.
void amplify(float *samples, float gain, int count) {
    // GAP (about 1 line to change): mend the mistake.
    size_t bytes = count * sizeof(float);
    Signal patched = {count, NULL};
    Signal *device = NULL;
    CUDA_CHECK(cudaMalloc(&patched.samples, bytes));
    CUDA_CHECK(cudaMalloc(&device, sizeof(Signal)));
    CUDA_CHECK(cudaMemcpy(patched.samples, samples, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(device, &patched, sizeof(Signal), cudaMemcpyHostToDevice));

    multiply<<<groups_for(count, THREADS), THREADS>>>(device, gain);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(samples, patched.samples, bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFree(device));
    // END OF GAP
}
