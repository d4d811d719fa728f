#pragma once

#include "course.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { THREADS = 512, WARP = 32 };

// Each step starts adding up `count` values, and leaves the total in *sum. All three pointers
// come from cudaMalloc, and `scratch` has room for scratch_floats(count).
typedef void Sum(float *values, size_t count, float *scratch, float *sum);
Sum sum_global_tree, sum_shared_tree, sum_several_per_thread, sum_warp_shuffle, sum_one_launch;

// Enough for a sum from each block, then a sum from each block of those, and so on.
static inline size_t scratch_floats(size_t count) {
    return 2 * groups_for(count, THREADS);
}

// From step 3 on: as many blocks as the GPU holds at once, or fewer for a short input.
static inline unsigned blocks_to_fill_device(size_t count) {
    size_t resident = (size_t)device_attribute(cudaDevAttrMultiProcessorCount) *
                      device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / THREADS;
    size_t useful = groups_for(count, (size_t)16 * THREADS);
    return (unsigned)(useful < resident ? useful : resident);
}

#ifdef __cplusplus
}
#endif
