// Half a test.
//
// README.md has the task. To try your work: ./course check test-lengths
#include "test-lengths.h"

constexpr int THREADS = 256;

__global__ void measure(const float *points, float *lengths, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        lengths[index] = hypotf(points[2 * index], points[2 * index + 1]);
    }
}

// Both arrays are in host memory.
void test_lengths(float *points, float *lengths, int count) {
    // GAP (about 1 line to change): mend the mistake.
    for (int index = 0; index < count; index++) {
        points[index] = (float)rand() / (float)RAND_MAX;
    }

    size_t bytes = count * sizeof(float);
    float *device_points = NULL;
    float *device_lengths = NULL;
    CUDA_CHECK(cudaMalloc(&device_points, 2 * bytes));
    CUDA_CHECK(cudaMalloc(&device_lengths, bytes));
    CUDA_CHECK(cudaMemcpy(device_points, points, 2 * bytes, cudaMemcpyHostToDevice));
    measure<<<groups_for(count, THREADS), THREADS>>>(device_points, device_lengths, count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(lengths, device_lengths, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(device_points));
    CUDA_CHECK(cudaFree(device_lengths));
    // END OF GAP
}
