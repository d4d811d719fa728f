// Five ways to measure the wrong thing, each beside the right way.
#include "timing.h"

#include <string.h>

// A kernel this long stands well clear of the few microseconds that any launch takes.
enum { MANY_REPEATS = 100 * REPEATS };

Timer time_with_events(const Options *options, Product *product, Arrays device, int repeats) {
    Timer timer = timer_new(options->repeat);
    while (timer_wants_more(&timer)) {
        timer_start(&timer);
        product(device, repeats);
        timer_stop(&timer);
    }
    return timer;
}

static double kernel_ms(const Options *options, Product *product, Arrays device, int repeats) {
    Timer timer = time_with_events(options, product, device, repeats);
    return timer_median_ms(&timer);
}

// Wrong on purpose: the clock stops when the launch is queued, not when the kernel ends.
static double unsynchronised_ms(const Options *options, Arrays device) {
    Timer timer = timer_new(options->repeat);
    while (timer_wants_more(&timer)) {
        double start = host_clock_ms();
        product_full_blocks(device, MANY_REPEATS);
        timer_add(&timer, host_clock_ms() - start);
        CUDA_CHECK(cudaDeviceSynchronize()); // Too late: this belongs before the clock is read.
    }
    return timer_median_ms(&timer);
}

static double upload_ms(const Options *options, void *device, void *host, size_t bytes) {
    memset(host, 1, bytes); // A copy takes as long whatever the bytes are.
    Timer timer = timer_new(options->repeat);
    while (timer_wants_more(&timer)) {
        timer_start(&timer);
        CUDA_CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
        timer_stop(&timer);
    }
    return timer_median_ms(&timer);
}

// The operating system may move malloc's pages at any moment, so the driver first copies them to
// a buffer of its own. Pinned pages stay put, and the GPU fetches them directly.
static void show_pinned(Report *report) {
    size_t bytes = 32000000;
    void *pageable = host_allocate(bytes);
    void *pinned = NULL;
    void *device = NULL;
    CUDA_CHECK(cudaMallocHost(&pinned, bytes));
    CUDA_CHECK(cudaMalloc(&device, bytes));

    double pageable_ms = upload_ms(report->options, device, pageable, bytes);
    double pinned_ms = upload_ms(report->options, device, pinned, bytes);
    report_note(report, "  Uploading 32 MB: %.3f from pageable memory, %.3f from pinned.\n",
                pageable_ms, pinned_ms);
    report_figure(report, -1, "pageable ms", pageable_ms);
    report_figure(report, -1, "pinned ms", pinned_ms);

    CUDA_CHECK(cudaFree(device));
    CUDA_CHECK(cudaFreeHost(pinned));
    free(pageable);
}

void show_traps(Report *report, Arrays device, double start_up_ms) {
    const Options *options = report->options;
    report_note(report, "\nThe traps (ms):");

    double start = host_clock_ms();
    CUDA_CHECK(cudaDeviceSynchronize());
    double later_ms = host_clock_ms() - start;
    report_note(report, "  Starting CUDA: %.1f for the first calls, %.4f for a later one.",
                start_up_ms, later_ms);
    report_figure(report, -1, "start up ms", start_up_ms);

    double full_ms = kernel_ms(options, product_full_blocks, device, MANY_REPEATS);
    double clock_ms = unsynchronised_ms(options, device);
    report_note(report, "  %d repeats: %.4f by a host clock that does not wait, %.4f by events.",
                MANY_REPEATS, clock_ms, full_ms);
    report_figure(report, -1, "unsynchronised ms", clock_ms);
    report_figure(report, -1, "events ms", full_ms);

    double once_ms = kernel_ms(options, product_deleted_loop, device, 1);
    double deleted_ms = kernel_ms(options, product_deleted_loop, device, MANY_REPEATS);
    report_note(report, "  The deleted loop: %.4f for 1 repeat, %.4f for %d.", once_ms, deleted_ms,
                MANY_REPEATS);
    report_figure(report, -1, "deleted loop ms", deleted_ms);

    double lonely_ms = kernel_ms(options, product_one_thread_blocks, device, MANY_REPEATS);
    report_note(report, "  %d repeats: %.4f with one thread a block, %.4f with %d.", MANY_REPEATS,
                lonely_ms, full_ms, THREADS);
    report_figure(report, -1, "one thread blocks ms", lonely_ms);

    show_pinned(report);
}
