// Lesson 03: grid-stride loops.
//
// An element-wise product does almost no arithmetic, so its speed is the speed of memory. The
// four steps differ only in how the elements are shared out among the threads.
//
// Build: nvcc -O2 -I../../common *.c *.cu ../../common/*.c -o grid-stride
#include "grid_stride.h"

static const Lesson LESSON = {
    .name = "03-grid-stride",
    .summary = "share any number of elements among any number of threads",
    .steps = {"per-element", "fixed-grid", "device-grid", "float4"},
    .size = 1 << 26,
    .simulated_size = 1 << 18,
    .max_size = (size_t)1 << 38, // A grid has fewer than 2^31 blocks.
    .counts = {"blocks", "requests", "sectors"},
};

static Multiply *const STEPS[] = {multiply_per_element, multiply_fixed_grid, multiply_device_grid,
                                  multiply_float4};
enum { STEP_COUNT = sizeof STEPS / sizeof STEPS[0] };

typedef struct Arrays {
    float *a, *b, *product;
} Arrays;

static Verdict check_products(Arrays host, size_t count) {
    Verdict verdict = {0};
    for (size_t index = 0; index < count; index++) {
        double expected = (double)host.a[index] * host.b[index];
        verify(&verdict, index, host.product[index], expected, rounding_error(1, expected));
    }
    return verdict;
}

static void run_step(Report *report, int step, Arrays host, Arrays device, size_t count) {
    size_t bytes = count * sizeof(float);
    poison(device.product, bytes);
    STEPS[step](device.a, device.b, device.product, count);
    CUDA_CHECK(cudaMemcpy(host.product, device.product, bytes, cudaMemcpyDeviceToHost));
    if (!report_verdict(report, step, check_products(host, count))) {
        return;
    }

    Timer timer = timer_new(report->options->repeat);
    while (timer_wants_more(&timer)) {
        timer_start(&timer);
        STEPS[step](device.a, device.b, device.product, count);
        timer_stop(&timer);
    }
    report_time(report, step, &timer);
}

int main(int argc, char **argv) {
    Options options = options_parse(argc, argv, &LESSON);
    size_t count = options.size;
    size_t bytes = count * sizeof(float);
    device_open(3.0 * bytes, 3.0 * bytes);

    uint64_t seed = options.seed;
    Arrays host = {0};
    host.a = random_floats(count, -1, 1, &seed);
    host.b = random_floats(count, -1, 1, &seed);
    host.product = host_allocate(bytes);

    Arrays device = {0};
    CUDA_CHECK(cudaMalloc((void **)&device.a, bytes));
    CUDA_CHECK(cudaMalloc((void **)&device.b, bytes));
    CUDA_CHECK(cudaMalloc((void **)&device.product, bytes));
    CUDA_CHECK(cudaMemcpy(device.a, host.a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(device.b, host.b, bytes, cudaMemcpyHostToDevice));

    Report report = report_new(&options, "%zu elements", count);
    report.bytes = 3.0 * bytes;
    for (int step = 0; step < STEP_COUNT; step++) {
        if (report_wants(&report, step)) {
            run_step(&report, step, host, device, count);
        }
    }
    report_compare(&report, 2, 1, "blocks",
                   "the same kernel, with blocks for every multiprocessor");

    CUDA_CHECK(cudaFree(device.a));
    CUDA_CHECK(cudaFree(device.b));
    CUDA_CHECK(cudaFree(device.product));
    free(host.a);
    free(host.b);
    free(host.product);
    return report_finish(&report);
}
