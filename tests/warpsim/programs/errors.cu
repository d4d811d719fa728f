// Prints what the runtime answers to misuse. errors.txt is what a GPU printed, with CUDA 13.
// With an argument, it makes a kernel fail in that way, and shows that the error sticks.
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))
#define LAUNCH(...)                                                                                \
    (__VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())))

__constant__ int table[4];

__global__ void nothing(void) {
}

__global__ void __launch_bounds__(64) bounded(void) {
}

__global__ void store(int *where) {
    *where = 1;
}

__global__ void fail(bool by_trap) {
    if (by_trap) {
        __trap();
    }
    assert(threadIdx.x != 0);
}

static void misuse_memory(char *device) {
    static char host[256], other[256];
    void *pointer = host;
    size_t pitch = 0;
    SHOW(cudaMalloc(&pointer, (size_t)1 << 50));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&pointer, 0));
    printf("null: %d\n", pointer == NULL);
    SHOW(cudaMalloc(NULL, 4));
    SHOW(cudaMallocPitch(&pointer, &pitch, 100, 3));
    printf("pitch: %zu\n", pitch);
    SHOW(cudaMemcpy2D(pointer, pitch, host, 10, 20, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(pointer, 10, 0, 20, 3));
    SHOW(cudaMemcpy(host, device, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, host, 256, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, device, 256, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(pointer, device, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pointer, device, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, other, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, other, 256, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, other, 256, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, device, 256, cudaMemcpyDefault));
    SHOW(cudaMemcpy(host, device, 256, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(device + 1, host, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(NULL, host, 256, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(NULL, NULL, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(device, 0, 257));
    SHOW(cudaMemset(host, 0, 256));
    SHOW(cudaMemcpyToSymbol(table, host, 17));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
    SHOW(cudaMemcpyToSymbol(table, host, 16, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(other, host, 16));
    SHOW(cudaFree(NULL));
    SHOW(cudaFree(host));
    SHOW(cudaFree(device + 8));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaMallocHost(&pointer, 64));
    SHOW(cudaFree(pointer));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaSetDevice(99));
    cudaGetLastError();
}

static void misuse_launches(void) {
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<1, 1024>>>());
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(bounded<<<1, 65>>>());
    LAUNCH(nothing<<<1, 1, 49152>>>());
    LAUNCH(nothing<<<1, 1, 49153>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 << 10));
    LAUNCH(nothing<<<1, 1, 227 << 10>>>());
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 228 << 10));
    for (int threads = 33; threads < 1024; threads *= 3) {
        int blocks[2];
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[0], nothing, threads, 0);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks[1], nothing, threads, 40000);
        printf("occupancy at %d: %d, %d\n", threads, blocks[0], blocks[1]);
    }

    cudaEvent_t never, untimed;
    float ms = 0;
    cudaEventCreate(&never);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(untimed);
    SHOW(cudaEventSynchronize(untimed));
    SHOW(cudaEventQuery(never));
    SHOW(cudaEventElapsedTime(&ms, never, never));
    SHOW(cudaEventElapsedTime(&ms, untimed, untimed));
    SHOW(cudaStreamDestroy(0));
}

static void make_a_kernel_fail(const char *how, char *device) {
    if (strcmp(how, "null") == 0 || strcmp(how, "misaligned") == 0) {
        store<<<1, 1>>>(*how == 'n' ? NULL : (int *)(device + 1));
    } else {
        fail<<<1, 1>>>(*how == 't');
    }
    int count = 0;
    cudaError_t error = cudaDeviceSynchronize();
    printf("%s: %s\n", cudaGetErrorName(error), cudaGetErrorString(error));
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&device, 4));
    SHOW(cudaGetDeviceCount(&count));
    LAUNCH(nothing<<<1, 1>>>());
    SHOW(cudaDeviceSynchronize());
}

int main(int argc, char **argv) {
    char *device = NULL;
    cudaMalloc(&device, 256);
    if (argc > 1) {
        make_a_kernel_fail(argv[1], device);
    } else {
        misuse_memory(device);
        misuse_launches();
    }
}
