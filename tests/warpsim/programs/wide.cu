// Accesses of 8 and 16 bytes. wide.tsv has Nsight Compute's sectors and conflicts for each kernel.
template <typename Wide> static __device__ void touch(Wide *out, int index) {
    __shared__ Wide staged[1024];
    staged[index] = out[index];
    __syncthreads();
    out[1024 + index] = staged[out[0].x == 0 ? index : 0];
}

#define PATTERN(name, index)                                                                       \
    __global__ void name##_8(void *out) {                                                          \
        int t = threadIdx.x;                                                                       \
        touch((int2 *)out, index);                                                                 \
    }                                                                                              \
    __global__ void name##_16(void *out) {                                                         \
        int t = threadIdx.x;                                                                       \
        touch((int4 *)out, index);                                                                 \
    }

// clang-format off
#define PATTERNS(X) \
    X(next, t) X(stride2, 2 * t) X(stride3, 3 * t) X(stride16, 16 * t) X(pairs, t / 2) \
    X(pairs_stride2, t / 2 * 2) X(pairs_stride16, t / 2 * 16) X(eights, t / 8) \
    X(eights_far, t / 8 * 16) X(cycle4, t % 4) X(cycle8, t % 8) X(cycle8_stride2, t % 8 * 2) \
    X(cycle2_far, t % 2 * 16 + t / 16 * 32)
// clang-format on

PATTERNS(PATTERN)

int main(void) {
    void *out = NULL;
    cudaMalloc(&out, 32768);
    cudaMemset(out, 0, 32768);
#define RUN(name, index) name##_8<<<1, 32>>>(out), name##_16<<<1, 32>>>(out);
    PATTERNS(RUN)
    return cudaDeviceSynchronize() != cudaSuccess;
}
