// A test that cannot fail.
//
// README.md has the task. To try your work: ./course check test-squares
#include "test-squares.h"

constexpr int THREADS = 256;

// GAP (about 2 lines to change): mend the test, and then the kernel.
__global__ void square(float *values, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        // Doubling and squaring agree at 0, which is all that the test used to try.
        values[index] = values[index] * values[index];
    }
}

static void fill_randomly(float *inputs, int count) {
    for (int index = 0; index < count; index++) {
        // Without the cast this divides integers, and the quotient is 0.
        inputs[index] = (float)rand() / (float)RAND_MAX;
    }
}
// END OF GAP

// Both arrays are in host memory.
void test_squares(float *inputs, float *squares, int count) {
    fill_randomly(inputs, count);

    size_t bytes = count * sizeof(float);
    float *values = NULL;
    CUDA_CHECK(cudaMalloc(&values, bytes));
    CUDA_CHECK(cudaMemcpy(values, inputs, bytes, cudaMemcpyHostToDevice));
    square<<<groups_for(count, THREADS), THREADS>>>(values, count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(squares, values, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(values));
}
