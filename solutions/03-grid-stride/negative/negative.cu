// Four bytes at a time.
//
// README.md has the task. To try your work: ./course check negative
#include "negative.h"

constexpr int THREADS = 256;

// GAP (about 9 lines to change): move more at a time.
__global__ void invert(const uint8_t *pixels, uint8_t *inverted, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int fours = count / 4;
    if (index < fours) {
        // One instruction now moves 128 bytes for the warp.
        uchar4 p = ((const uchar4 *)pixels)[index];
        ((uchar4 *)inverted)[index] = make_uchar4(255 - p.x, 255 - p.y, 255 - p.z, 255 - p.w);
    }

    // A uchar4 over the last few pixels would reach past the end, so they go one by one.
    int tail = 4 * fours + index;
    if (tail < count) {
        inverted[tail] = 255 - pixels[tail];
    }
}

void negative(const uint8_t *pixels, uint8_t *inverted, int count) {
    invert<<<groups_for(count, 4 * THREADS), THREADS>>>(pixels, inverted, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
