// Step 5: one launch.
//
// No block may wait for another, but a block can find out that it is the last: each takes a
// numbered ticket when it is done. The last adds up all the blocks' sums, always in the same
// order, so the result is the same on every run. Adding them with atomicAdd would not be.
#include "block_sum.cuh"
#include "thread_sum.cuh"

// One counter for the whole program, so two of these sums must not run at the same time.
static __device__ unsigned tickets_taken = 0;

// Publishes this block's sum, and tells all its threads whether every other block has done so.
static __device__ bool publish_and_ask_if_last(float sum, float *block_sums) {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = sum;
        __threadfence(); // Whoever sees our ticket must also see our sum.

        // An atomic is indivisible, so no two blocks get the same ticket. This one wraps to 0
        // after the last, ready for the next launch.
        last = atomicInc(&tickets_taken, gridDim.x - 1) == gridDim.x - 1;
        __threadfence(); // And we must not read the others' sums before we have seen the ticket.
    }
    __syncthreads(); // The other threads read `last`.
    return last;
}

static __global__ void sum_all(const float *values, size_t count, float *block_sums, float *total) {
    float sum = block_sum(thread_sum(values, count));
    if (!publish_and_ask_if_last(sum, block_sums)) {
        return;
    }

    sum = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
        sum += block_sums[block];
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) {
        *total = sum;
    }
}

void sum_one_launch(float *values, size_t count, float *scratch, float *sum) {
    sum_all<<<blocks_to_fill_device(count), THREADS>>>(values, count, scratch, sum);
    CUDA_CHECK(cudaGetLastError());
}
