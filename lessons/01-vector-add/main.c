// Lesson 01: add two vectors on the GPU.
//
// The GPU (the "device") has memory of its own, apart from the CPU's (the "host's"). So every
// CUDA program makes the same five moves: allocate, upload, launch, download, free.
//
// Build: nvcc -O2 -I../../common *.c *.cu ../../common/*.c -o vector-add
#include "vector_add.h"

static const Lesson LESSON = {
    .name = "01-vector-add",
    .summary = "add two vectors on the GPU",
    .steps = {"add"},
    .size = 1 << 20,
    .simulated_size = 1 << 16,
    .max_size = 1 << 30, // The index is an int. Lesson 03 lifts this limit.
    .counts = {"blocks", "requests", "sectors"},
};

// Compares every sum with the CPU's, worked out in double precision.
static Verdict check_sums(const float *a, const float *b, const float *sum, int count) {
    Verdict verdict = {0};
    for (int index = 0; index < count; index++) {
        double expected = (double)a[index] + b[index];
        verify(&verdict, index, sum[index], expected, rounding_error(1, expected));
    }
    return verdict;
}

// Runs the kernel a few more times against the clock. Lesson 02 explains how.
static void time_kernel(Report *report, const float *a, const float *b, float *sum, int count) {
    Timer timer = timer_new(report->options->repeat);
    while (timer_wants_more(&timer)) {
        timer_start(&timer);
        vector_add(a, b, sum, count);
        timer_stop(&timer);
    }
    report->bytes = 3.0 * count * sizeof(float); // Two reads and a write for each element.
    report_time(report, 0, &timer);

    int blocks = (count + THREADS - 1) / THREADS;
    int spare = blocks * THREADS - count;
    report_note(report, "Notice: %d blocks of %d threads ran, with %d spare threads%s", blocks,
                THREADS, spare, spare > 0 ? " for the guard to stop." : "; now try --size 1000.");
}

int main(int argc, char **argv) {
    Options options = options_parse(argc, argv, &LESSON);
    int count = (int)options.size;
    size_t bytes = options.size * sizeof(float);
    device_open(3.0 * bytes, 3.0 * bytes); // Is there a GPU, and room on both sides?

    uint64_t seed = options.seed;
    float *a = random_floats(count, -1, 1, &seed);
    float *b = random_floats(count, -1, 1, &seed);
    float *sum = host_allocate(bytes);

    // 1. Allocate. The host may pass these pointers around, but must never read through them.
    float *device_a = NULL;
    float *device_b = NULL;
    float *device_sum = NULL;
    CUDA_CHECK(cudaMalloc((void **)&device_a, bytes));
    CUDA_CHECK(cudaMalloc((void **)&device_b, bytes));
    CUDA_CHECK(cudaMalloc((void **)&device_sum, bytes));
    poison(device_sum, bytes); // Fill it with NaN, so that an element left out will show.

    // 2. Upload. As in memcpy, the destination comes first and the size is in bytes.
    CUDA_CHECK(cudaMemcpy(device_a, a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(device_b, b, bytes, cudaMemcpyHostToDevice));

    // 3. Launch: see 1-add.cu. This returns at once, while the GPU is still at work.
    vector_add(device_a, device_b, device_sum, count);

    // 4. Download. The copy waits for the kernel to finish.
    CUDA_CHECK(cudaMemcpy(sum, device_sum, bytes, cudaMemcpyDeviceToHost));

    // Only a right answer is worth timing.
    Report report = report_new(&options, "%d elements", count);
    if (report_verdict(&report, 0, check_sums(a, b, sum, count))) {
        time_kernel(&report, device_a, device_b, device_sum, count);
    }

    // 5. Free.
    CUDA_CHECK(cudaFree(device_a));
    CUDA_CHECK(cudaFree(device_b));
    CUDA_CHECK(cudaFree(device_sum));
    free(a);
    free(b);
    free(sum);
    return report_finish(&report);
}
