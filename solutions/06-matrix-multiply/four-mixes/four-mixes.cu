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
    // A register tile of 4 × 1. The loops over it have a fixed count, so the compiler unrolls them
    // and the array never reaches memory.
    float sums[MIXES] = {};
    for (int track = 0; track < tracks; track++) {
        float sample = samples[(size_t)track * length + time];
        for (int which = 0; which < MIXES; which++) {
            sums[which] += weights[which * tracks + track] * sample;
        }
    }
    for (int which = 0; which < MIXES; which++) {
        mixes[(size_t)which * length + time] = sums[which];
    }
}

void four_mixes(const float *weights, const float *samples, float *mixes, int tracks, int length) {
    dim3 grid(groups_for(length, THREADS));
    mix<<<grid, THREADS>>>(weights, samples, mixes, tracks, length);
    CUDA_CHECK(cudaGetLastError());
}
// END OF GAP
