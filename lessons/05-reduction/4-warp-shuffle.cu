// Step 4: warp shuffles.
//
// The 32 threads of a warp can read each other's registers directly (see block_sum.cuh). The tree
// then needs one barrier instead of ten, and 16 floats of shared memory instead of 512.
#include "block_sum.cuh"
#include "thread_sum.cuh"

static __global__ void sum_blocks(const float *values, size_t count, float *block_sums) {
    float sum = block_sum(thread_sum(values, count));
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = sum;
    }
}

void sum_warp_shuffle(float *values, size_t count, float *scratch, float *sum) {
    unsigned blocks = blocks_to_fill_device(count);
    sum_blocks<<<blocks, THREADS>>>(values, count, scratch);
    CUDA_CHECK(cudaGetLastError());
    sum_blocks<<<1, THREADS>>>(scratch, blocks, sum);
    CUDA_CHECK(cudaGetLastError());
}
