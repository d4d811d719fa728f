// warpsim's speed, with all checks on: a naive multiply beside the same triple loop on the host.
//
//     ./course sim tools/bench/simulator.cu -O2 [-- EDGE]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { RUNS = 5 };

static __host__ __device__ float dot(const float *a, const float *b, int row, int column,
                                     int edge) {
    float sum = 0;
    for (int k = 0; k < edge; k++) {
        sum += a[row * edge + k] * b[k * edge + column];
    }
    return sum;
}

static __global__ void multiply(const float *a, const float *b, float *c, int edge) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < edge && column < edge) {
        c[row * edge + column] = dot(a, b, row, column, edge);
    }
}

static double seconds(void) {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    int edge = argc > 1 ? atoi(argv[1]) : 256;
    if (edge < 1 || edge > 4096) {
        fprintf(stderr, "error: give an edge from 1 to 4096\n");
        return 2;
    }
    size_t count = (size_t)edge * edge;
    float *a = (float *)malloc(4 * count * sizeof(float));
    float *b = a + count;
    float *expected = b + count;
    float *c = expected + count;
    for (size_t at = 0; at < 2 * count; at++) {
        a[at] = (float)rand() / RAND_MAX;
    }
    float *device = NULL;
    cudaMalloc(&device, 3 * count * sizeof(float));
    cudaMemcpy(device, a, 2 * count * sizeof(float), cudaMemcpyHostToDevice);

    double host_seconds = INFINITY;
    double simulated_seconds = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double start = seconds();
        for (int row = 0; row < edge; row++) {
            for (int column = 0; column < edge; column++) {
                expected[row * edge + column] = dot(a, b, row, column, edge);
            }
        }
        double middle = seconds();
        multiply<<<dim3((edge + 15) / 16, (edge + 15) / 16), dim3(16, 16)>>>(
            device, device + count, device + 2 * count, edge);
        cudaDeviceSynchronize();
        host_seconds = fmin(host_seconds, middle - start);
        simulated_seconds = fmin(simulated_seconds, seconds() - middle);
    }
    bool right = cudaMemcpy(c, device + 2 * count, count * sizeof(float), cudaMemcpyDeviceToHost) ==
                 cudaSuccess;
    for (size_t at = 0; at < count; at++) {
        right = right && fabs(c[at] - expected[at]) <= 1e-4 * expected[at];
    }
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%d^3: %s; host %.1f ms, warpsim %.1f ms, %.1f times as long; %ld MB at most\n", edge,
           right ? "ok" : "WRONG", 1e3 * host_seconds, 1e3 * simulated_seconds,
           simulated_seconds / host_seconds, usage.ru_maxrss / 1024);
    free(a);
    return !right;
}
