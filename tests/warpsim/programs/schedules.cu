// Prints the order in which blocks, warps and lanes took tickets; or, with an argument, makes a
// mistake in one block.
#include <stdio.h>

constexpr int BLOCKS = 13;
constexpr int THREADS = 96;

__device__ int taken;
__device__ int takers[BLOCKS * THREADS];

__global__ void take_tickets() {
    takers[atomicAdd(&taken, 1)] = blockIdx.x * THREADS + threadIdx.x;
}

__global__ void overrun() {
    if (blockIdx.x == 3 && blockIdx.y == 1 && threadIdx.x == 40) {
        takers[BLOCKS * THREADS + taken] = 1;
    }
}

int main(int argc, char **) {
    if (argc > 1) {
        overrun<<<dim3(5, 3), THREADS>>>();
        return cudaDeviceSynchronize();
    }
    take_tickets<<<BLOCKS, THREADS>>>();
    int order[BLOCKS * THREADS];
    cudaMemcpyFromSymbol(order, takers, sizeof order);
    for (int thread : order) {
        printf("%d ", thread);
    }
}
