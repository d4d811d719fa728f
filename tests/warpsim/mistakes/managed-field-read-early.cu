// kind: missing-sync
// The host reads a field that the kernel leaves alone, and then one that it writes.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
struct Job {
    int input, output;
};
__global__ void work(Job *job) {
    job->output = 2 * job->input;
}
int main(void) {
    Job *job;
    cudaMallocManaged(&job, sizeof *job);
    job->input = 21;
    work<<<1, 1>>>(job);
    int expected = 2 * job->input;
#ifdef FIXED
    cudaDeviceSynchronize();
#endif
    bool right = job->output == expected; /* BUG */
    puts(right ? "ok" : "wrong");
}
