// What a CUDA course writes. Each part prints what it computed; features.txt is what a GPU printed.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdio.h>

namespace cg = cooperative_groups;

enum { N = 1024 };
static int *numbers; // N of them, on the device.

static void show(const char *name) {
    static int host[N];
    cudaError_t status = cudaMemcpy(host, numbers, sizeof host, cudaMemcpyDeviceToHost);
    unsigned hash = 0;
    for (int value : host) {
        hash = hash * 31 + value;
    }
    printf("%s: %s, %d %d ... %08x\n", name, cudaGetErrorName(status), host[0], host[1], hash);
    cudaMemset(numbers, 0, sizeof host);
}

static __device__ int scrambled(int index) {
    return index * 7919 % 1009 - 300;
}

__global__ void in_three_dimensions(int *out) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[block * 42 + thread] =
        threadIdx.x + 10 * threadIdx.y + 100 * threadIdx.z + 1000 * blockIdx.z + blockIdx.y;
}

__constant__ float weights[3] = {0.5f, 2, -1};
__device__ int table[2][3] = {{1, 2}, {4, 5, 6}};
__device__ int *into_table = &table[1][1];
__device__ const char *names[] = {"first", "second"};

struct Odd {
    char letter;
    double real;
    short small[3];
};

__global__ void variables(int *out, Odd odd) {
    int own[20];
    for (int at = 0; at < 20; at++) {
        own[at] = scrambled(at + threadIdx.x);
    }
    out[threadIdx.x] = own[threadIdx.x % 20] * weights[threadIdx.x % 3] +
                       table[1][threadIdx.x % 3] + *into_table + names[threadIdx.x % 2][1] +
                       odd.letter + odd.small[threadIdx.x % 3] * odd.real;
}

__device__ __noinline__ int fibonacci(int n, int *calls) {
    ++*calls;
    return n < 2 ? n : fibonacci(n - 1, calls) + fibonacci(n - 2, calls);
}

__device__ __noinline__ Odd changed(Odd odd, int by) {
    odd.small[by % 3] += by;
    return odd;
}

struct Shape {
    __device__ virtual int area(int side) = 0;
};
struct Square : Shape {
    __device__ int area(int side) override {
        return side * side;
    }
};
struct Line : Shape {
    __device__ int area(int) override {
        return 1;
    }
};

__global__ void calls(int *out, Odd odd) {
    int count = 0;
    Square square;
    Line line;
    Shape *volatile shape = threadIdx.x % 3 ? (Shape *)&square : &line;
    int value = fibonacci(threadIdx.x % 11, &count) + changed(odd, threadIdx.x).small[1] +
                shape->area(threadIdx.x);
    switch (threadIdx.x % 7) {
    case 0:
        value += 3;
        break;
    case 1:
        value *= 5;
        break;
    case 2:
        value ^= 77;
        break;
    case 4:
        return;
    default:
        value = -value;
    }
    out[threadIdx.x] = value + 1000 * count;
}

// Rounded to four digits, since the approximate instructions differ in the last.
__global__ void mathematics(void) {
    float x = 0.3f + threadIdx.x * 250;
    double y = x;
    printf("%.4g %.4g %.4g %.4g %.4g %.4g %.4g %.4g %.4g %.4g %.4g %.4g\n", sinf(x * 1e4f), tanf(x),
           expf(-x / 99), logf(x), powf(x, 1.7f), atan2f(x, 3), erff(x), tgammaf(x / 40), cbrtf(x),
           fmodf(x, 0.7f), rsqrtf(x), tanhf(x));
    printf("%.12g %.12g %.12g %.12g %.12g %.12g %.12g %lld\n", cos(y * 1e9), exp(y / 50), log1p(y),
           pow(y, -2.5), sqrt(y), lgamma(y), asinh(y) / hypot(y, 2.0), llrint(y * 1e10));
    __half half = __float2half(x);
    __half2 pair =
        __hfma2(__halves2half2(half, half), __float2half2_rn(0.25f), __floats2half2_rn(1, 2));
    printf("%.3g %g %g %g\n", __half2float(half / hsqrt(half)), __low2float(pair),
           __high2float(pair), __bfloat162float(__float2bfloat16(x) * __float2bfloat16(3)));
    printf("[%5d|%-6s|%c|%#x|%lu|%8.3e|%%|%hd]\n", -(int)threadIdx.x, names[threadIdx.x], 'q', 255u,
           1ul << 40, y, (short)-3);
}

__global__ void groups(int *out) {
    cg::thread_block block = cg::this_thread_block();
    auto tile = cg::tiled_partition<8>(block);
    cg::thread_group four = cg::tiled_partition(block, 4);
    __shared__ int staged[128];
    int rank = block.thread_rank();
    staged[rank] = scrambled(rank);
    four.sync();
    int value = staged[rank ^ 3];
    block.sync();
    value += cg::reduce(tile, staged[127 - rank], cg::plus<int>()) + tile.shfl_up(rank, 1) +
             tile.ballot(rank % 3) + cg::inclusive_scan(tile, rank) +
             (int)cg::reduce(cg::tiled_partition<32>(block), rank * 1.0f, cg::greater<float>());
    if (rank % 5 == 1) {
        cg::coalesced_group active = cg::coalesced_threads();
        value += active.shfl(rank, 0) + active.size();
    }
    out[rank] = value + __syncthreads_count(rank % 3 == 0) + __reduce_max_sync(~0u, rank);
}

__global__ void primitives(int *out) {
    using Reduce = cub::BlockReduce<int, 128>;
    using Raking = cub::BlockReduce<float, 128, cub::BLOCK_REDUCE_RAKING>;
    using Scan = cub::BlockScan<int, 128>;
    using Sort = cub::BlockRadixSort<int, 128, 3>;
    using Load = cub::BlockLoad<int, 128, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    __shared__ union {
        Reduce::TempStorage reduce;
        Raking::TempStorage raking;
        Scan::TempStorage scan;
        Sort::TempStorage sort;
        Load::TempStorage load;
    } room;
    __shared__ cub::WarpReduce<int, 16>::TempStorage halves[8];
    __shared__ cub::WarpScan<int>::TempStorage warps[4];
    int thread = threadIdx.x;
    int keys[3];
    for (int at = 0; at < 3; at++) {
        out[at * 128 + thread] = scrambled(at * 128 + thread);
    }
    __syncthreads();
    Load(room.load).Load(out, keys, 380, 9999);
    __syncthreads();
    Sort(room.sort).Sort(keys);
    __syncthreads();
    Scan(room.scan).ExclusiveSum(keys, keys);
    __syncthreads();
    int sum = Reduce(room.reduce).Sum(keys[1], 100);
    __syncthreads();
    float raked = Raking(room.raking).Sum((float)thread, 77);
    int half = cub::WarpReduce<int, 16>(halves[thread / 16]).Sum(thread);
    cub::WarpScan<int>(warps[thread / 32]).InclusiveSum(keys[2], out[512 + thread]);
    out[thread] = (thread == 0 ? sum + (int)raked : 0) + (thread % 16 == 0 ? half : keys[0]);
}

// Lanes part ways and meet again, and in between meet at different instructions.
__global__ void divergence(int *out) {
    int value = threadIdx.x;
    for (int round = 0; round < threadIdx.x % 5; round++) {
        if (scrambled(value + round) % 3 == 0) {
            continue;
        }
        value += round * round + 1;
    }
    if (threadIdx.x % 2) {
        value += __shfl_xor_sync(~0u, value * 3, 1);
    } else {
        value -= __shfl_xor_sync(~0u, value + 7, 1);
    }
    out[threadIdx.x] = value + __popc(__match_any_sync(~0u, value % 4));
}

// Every thread takes one lock, the lanes of a warp too.
__global__ void locked(int *out) {
    while (atomicCAS(&out[2], 0, 1) != 0) {
    }
    __threadfence();
    volatile int *sum = out;
    *sum = *sum + threadIdx.x;
    __threadfence();
    atomicExch(&out[2], 0);
}

// Each block waits for the one after it, so they must all be running at once.
__global__ void relay(int *out) {
    __shared__ int received;
    int *flags = out + 512;
    if (threadIdx.x == 0) {
        cuda::atomic_ref<int, cuda::thread_scope_device> next(flags[blockIdx.x + 1]);
        while (blockIdx.x + 1 < gridDim.x && next.load(cuda::memory_order_acquire) == 0) {
        }
        received = out[(blockIdx.x + 1) * 40 + 39];
    }
    __syncthreads();
    out[blockIdx.x * 40 + threadIdx.x] = received + threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        *(volatile int *)&flags[blockIdx.x] = 1;
    }
}

__global__ void add_one(int *out, const int *in) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    out[index] = in[index] + 1;
}

static void streams(void) {
    int *pinned = NULL;
    int *staging = NULL;
    cudaMallocHost(&pinned, N * sizeof(int));
    cudaMalloc(&staging, N * sizeof(int));
    cudaDeviceSynchronize();
    cudaStream_t upload, work;
    cudaEvent_t uploaded;
    cudaStreamCreateWithFlags(&upload, cudaStreamNonBlocking);
    cudaStreamCreate(&work);
    cudaEventCreate(&uploaded);
    for (int first = 0; first < N; first += 256) { // The host fills a chunk while others travel.
        for (int at = first; at < first + 256; at++) {
            pinned[at] = at * at;
        }
        cudaMemcpyAsync(staging + first, pinned + first, 256 * sizeof(int), cudaMemcpyHostToDevice,
                        upload);
        cudaEventRecord(uploaded, upload);
        cudaStreamWaitEvent(work, uploaded);
        add_one<<<2, 128, 0, work>>>(numbers + first, staging + first);
    }
    cudaLaunchHostFunc(work, [](void *) { puts("host function"); }, NULL);
    while (cudaStreamQuery(work) == cudaErrorNotReady) {
    }
    show("streams");
    add_one<<<4, 256>>>(numbers, pinned);
    show("mapped");
    cudaFreeHost(pinned);
    cudaFree(staging);
}

static void pitched(void) {
    int host[2][5][7];
    for (int at = 0; at < 70; at++) {
        (&host[0][0][0])[at] = at;
    }
    cudaMemcpy3DParms how = {};
    how.extent = make_cudaExtent(sizeof host[0][0], 5, 2);
    how.srcPtr = make_cudaPitchedPtr(host, sizeof host[0][0], 7, 5);
    how.kind = cudaMemcpyHostToDevice;
    cudaMalloc3D(&how.dstPtr, how.extent);
    cudaMemcpy3D(&how);
    cudaMemset2D(how.dstPtr.ptr, how.dstPtr.pitch, 1, 4, 6);
    cudaMemcpy2D(numbers, 40, how.dstPtr.ptr, how.dstPtr.pitch, 24, 10, cudaMemcpyDeviceToDevice);
    show("pitched");
}

int main(void) {
    cudaMalloc(&numbers, N * sizeof(int));
    cudaMemset(numbers, 0, N * sizeof(int));
    Odd odd = {'a', 1.5, {10, -20, 30}};
    in_three_dimensions<<<dim3(2, 3, 4), dim3(7, 3, 2)>>>(numbers);
    show("three dimensions");
    float weight = 8;
    cudaMemcpyToSymbol(weights, &weight, sizeof weight, sizeof weight);
    variables<<<1, 50>>>(numbers, odd);
    show("variables");
    cudaDeviceSetLimit(cudaLimitStackSize, 8192);
    calls<<<1, 70>>>(numbers, odd);
    show("calls");
    mathematics<<<1, 2>>>();
    puts("the host prints first");
    cudaDeviceSynchronize();
    groups<<<1, dim3(32, 4)>>>(numbers);
    show("groups");
    primitives<<<1, 128>>>(numbers);
    show("primitives");
    divergence<<<1, 64>>>(numbers);
    show("divergence");
    locked<<<3, 70>>>(numbers);
    show("locked");
    relay<<<8, 40>>>(numbers);
    show("relay");
    streams();
    pitched();
}
