// A CPU's habit.
//
// README.md has the task. To try your work: ./course check clamp
#include "clamp.h"

__global__ void clamp_each(const float *values, float *clamped, float limit, int count) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x;

    // GAP (about 1 line to change): share out the elements differently.
    int slice = (count + threads - 1) / threads;
    int end = min((thread + 1) * slice, count);
    for (int index = thread * slice; index < end; index++) {
        clamped[index] = fminf(fmaxf(values[index], -limit), limit);
    }
    // END OF GAP
}

void clamp(const float *values, float *clamped, float limit, int count) {
    // About 16 elements for each thread.
    clamp_each<<<groups_for(count, 16 * 256), 256>>>(values, clamped, limit, count);
    CUDA_CHECK(cudaGetLastError());
}
