// A deep copy, there and back.
//
// README.md has the task. To try your work: ./course check particles
#include "particles.h"

constexpr int THREADS = 256;

struct Particles {
    int count;
    float *positions;
    float *speeds;
};

__global__ void move(Particles *particles, float seconds) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < particles->count) {
        particles->positions[index] += particles->speeds[index] * seconds;
    }
}

void move_on_gpu(Particles *host, float seconds) {
    // GAP (about 15 lines): copy it all, launch, and bring the positions back.
    // This struct lives on the host but points to the device. It is what the kernel must see, and
    // it is also how the host remembers the two addresses.
    Particles patched = {host->count, NULL, NULL};
    size_t bytes = host->count * sizeof(float);
    CUDA_CHECK(cudaMalloc(&patched.positions, bytes));
    CUDA_CHECK(cudaMalloc(&patched.speeds, bytes));
    CUDA_CHECK(cudaMemcpy(patched.positions, host->positions, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(patched.speeds, host->speeds, bytes, cudaMemcpyHostToDevice));

    Particles *device = NULL;
    CUDA_CHECK(cudaMalloc(&device, sizeof(Particles)));
    CUDA_CHECK(cudaMemcpy(device, &patched, sizeof(Particles), cudaMemcpyHostToDevice));

    move<<<groups_for(host->count, THREADS), THREADS>>>(device, seconds);
    CUDA_CHECK(cudaGetLastError());

    // Not device->positions: the host cannot read through `device`.
    CUDA_CHECK(cudaMemcpy(host->positions, patched.positions, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(patched.positions));
    CUDA_CHECK(cudaFree(patched.speeds));
    CUDA_CHECK(cudaFree(device));
    // END OF GAP
}

// Both arrays are in host memory.
void particles(float *positions, float *speeds, float seconds, int count) {
    Particles host = {count, positions, speeds};
    move_on_gpu(&host, seconds);
}
