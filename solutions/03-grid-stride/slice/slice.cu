// Off the boundary.
//
// README.md has the task. To try your work: ./course check slice
#include "slice.h"

constexpr int THREADS = 256;

// GAP (about 2 lines to change): mend the mistake.
__global__ void copy_fours(const float *from, float *to, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int fours = count / 4;
    if (index < fours) {
        // A cast moves nothing onto a 16-byte boundary; it only promises that it is on one. `to`
        // keeps that promise, but `from` may not, so it is read a float at a time.
        const float *four = from + 4 * index;
        ((float4 *)to)[index] = make_float4(four[0], four[1], four[2], four[3]);
    }
    int tail = 4 * fours + index;
    if (tail < count) {
        to[tail] = from[tail];
    }
}

void slice(const float *values, float *part, int first, int count) {
    copy_fours<<<groups_for(count, 4 * THREADS), THREADS>>>(values + first, part, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
