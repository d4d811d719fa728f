// The five moves.
//
// README.md has the task. To try your work: ./course check areas
#include "areas.h"

constexpr int THREADS = 256;

__global__ void multiply_sides(const float *sides, float *result, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        result[index] = sides[2 * index] * sides[2 * index + 1];
    }
}

// `sides` and `result` are in host memory.
void areas(const float *sides, float *result, int count) {
    // GAP (about 12 lines): allocate, upload, launch, download, free.
    // The two arrays differ in size, so each gets a name for its own.
    size_t side_bytes = 2 * (size_t)count * sizeof(float);
    size_t area_bytes = count * sizeof(float);
    float *device_sides = NULL;
    float *device_areas = NULL;
    CUDA_CHECK(cudaMalloc(&device_sides, side_bytes));
    CUDA_CHECK(cudaMalloc(&device_areas, area_bytes));

    // Only the input goes up, and only the output comes down.
    CUDA_CHECK(cudaMemcpy(device_sides, sides, side_bytes, cudaMemcpyHostToDevice));
    multiply_sides<<<groups_for(count, THREADS), THREADS>>>(device_sides, device_areas, count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(result, device_areas, area_bytes, cudaMemcpyDeviceToHost));

    CUDA_CHECK(cudaFree(device_sides));
    CUDA_CHECK(cudaFree(device_areas));
    // END OF GAP
}
