// Four bytes at a time.
//
// README.md has the task. To try your work: ./course check negative
#include "negative.h"

constexpr int THREADS = 256;

// GAP (about 9 lines to change): move more at a time.
__global__ void invert(const uint8_t *pixels, uint8_t *inverted, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        inverted[index] = 255 - pixels[index];
    }
}

void negative(const uint8_t *pixels, uint8_t *inverted, int count) {
    invert<<<groups_for(count, THREADS), THREADS>>>(pixels, inverted, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
