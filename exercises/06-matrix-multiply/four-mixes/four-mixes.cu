// Load once, use four times.
//
// README.md has the task. To try your work: ./course check four-mixes
#include "four-mixes.h"

constexpr int THREADS = 256;
constexpr int MIXES = 4;

// GAP (about 9 lines to change): let each load feed all four mixes.
__global__ void mix(const float *weights, const float *samples, float *mixes, int tracks,
                    int length) {
    int time = blockIdx.x * blockDim.x + threadIdx.x;
    if (time >= length) {
        return;
    }
    int which = blockIdx.y;
    float sum = 0;
    for (int track = 0; track < tracks; track++) {
        sum += weights[which * tracks + track] * samples[(size_t)track * length + time];
    }
    mixes[(size_t)which * length + time] = sum;
}

void four_mixes(const float *weights, const float *samples, float *mixes, int tracks, int length) {
    dim3 grid(groups_for(length, THREADS), MIXES);
    mix<<<grid, THREADS>>>(weights, samples, mixes, tracks, length);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
