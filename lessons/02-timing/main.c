// Lesson 02: where the time goes.
//
// The work is an element-wise product, repeated 500 times. This file checks and times the three
// kernels. trip.c adds the cost of getting to the GPU and back, and traps.c shows how easily a
// measurement misleads.
//
// Build: nvcc -O2 -I../../common *.c *.cu ../../common/*.c -o timing
#include "timing.h"

static const Lesson LESSON = {
    .name = "02-timing",
    .summary = "where the time goes, and how to measure it",
    .steps = {"deleted-loop", "one-thread-blocks", "full-blocks"},
    .size = 30000,
    .simulated_size = 1000,
    .max_size = 1 << 22, // Beyond this, the CPU loop would keep you waiting.
    .counts = {"blocks", "instructions"},
};

static Product *const STEPS[] = {product_deleted_loop, product_one_thread_blocks,
                                 product_full_blocks};
enum { STEP_COUNT = sizeof STEPS / sizeof STEPS[0] };

// The product should be a × b × b × ... with `factors` b's, and each of them costs one rounding.
static Verdict check_products(Arrays host, int factors) {
    Verdict verdict = {0};
    for (int index = 0; index < host.count; index++) {
        double expected = host.a[index] * pow(host.b[index], factors);
        verify(&verdict, index, host.product[index], expected, rounding_error(factors, expected));
    }
    return verdict;
}

static void run_step(Report *report, int step, Arrays host, Arrays device) {
    poison(device.product, device.count * sizeof(float));
    STEPS[step](device, REPEATS);
    arrays_download(host, device);

    int factors = STEPS[step] == product_deleted_loop ? 1 : REPEATS;
    if (report_verdict(report, step, check_products(host, factors))) {
        Timer timer = time_with_events(report->options, STEPS[step], device, REPEATS);
        report_time(report, step, &timer);
    }
}

int main(int argc, char **argv) {
    Options options = options_parse(argc, argv, &LESSON);
    int count = (int)options.size;
    size_t bytes = options.size * sizeof(float);

    // The first CUDA calls of a program load the driver and set up the GPU.
    double start = host_clock_ms();
    device_open(3.0 * bytes, 3.0 * bytes);
    double start_up_ms = host_clock_ms() - start;

    uint64_t seed = options.seed;
    Arrays host = {.count = count};
    host.a = random_floats(count, -1, 1, &seed);
    host.b = random_floats(count, 0.999f, 1.001f, &seed); // Near 1, so that its powers stay finite.
    host.product = host_allocate(bytes);
    Arrays device = arrays_allocate(count);
    arrays_upload(device, host);

    Report report = report_new(&options, "%d elements, %d repeats", count, REPEATS);
    report.bytes = 3.0 * bytes;
    for (int step = 0; step < STEP_COUNT; step++) {
        if (report_wants(&report, step)) {
            run_step(&report, step, host, device);
        }
    }
    report_compare(&report, 2, 1, "instructions", "each instruction serves 32 threads");
    bool show_all = options.step < 0 && report_all_right(&report) && report_has_times();
    if (show_all) {
        show_traps(&report, device, start_up_ms);
    }
    arrays_free(device); // Or the allocations that are timed next would find room ready for them.
    if (show_all) {
        show_trip(&report, host);
        show_break_even(&report, host);
    }

    free(host.a);
    free(host.b);
    free(host.product);
    return report_finish(&report);
}
