// Lost counts.
//
// README.md has the task. To try your work: ./course check count-above
#include "count-above.h"

constexpr int THREADS = 256;

// GAP (about 1 line to change): mend the mistake.
__global__ void tally(const float *values, float threshold, int *total, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count && values[index] > threshold) {
        // With +=, thousands of threads read the same old total, and all store that plus one.
        atomicAdd(total, 1);
    }
}

void count_above(const float *values, float threshold, int *total, int count) {
    CUDA_CHECK(cudaMemset(total, 0, sizeof(int)));
    tally<<<groups_for(count, THREADS), THREADS>>>(values, threshold, total, count);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
