// Send the pages ahead.
//
// README.md has the task. To try your work: ./course check blend
#include "blend.h"

constexpr int THREADS = 256;

__global__ void mix(const float *a, const float *b, float *mixed, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        mixed[index] = 0.75f * a[index] + 0.25f * b[index];
    }
}

// Starts moving managed memory to the GPU, where the system can do that.
void prefetch(const void *memory, size_t bytes) {
    int supported = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrConcurrentManagedAccess, 0));
    if (supported) {
#if CUDART_VERSION >= 13000
        CUDA_CHECK(cudaMemPrefetchAsync(memory, bytes, {cudaMemLocationTypeDevice, 0}, 0));
#else
        CUDA_CHECK(cudaMemPrefetchAsync(memory, bytes, 0));
#endif
    }
}

// All three are in managed memory.
void blend(const float *a, const float *b, float *mixed, int count) {
    // GAP (about 4 lines to change): prefetch all that the kernel needs.
    prefetch(a, count);
    // END OF GAP
    mix<<<groups_for(count, THREADS), THREADS>>>(a, b, mixed, count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}
