// Lesson 04: unified memory.
//
// Multiply two matrices, each a struct with a pointer in it. The kernel never changes; the three
// steps are three ways to let it reach the structs. The time is for the whole trip, from inputs
// on the host to a result on the host.
//
// Build: nvcc -O2 -I../../common *.c *.cu ../../common/*.c -o unified-memory
#include "unified_memory.h"

#include <string.h>

static const Lesson LESSON = {
    .name = "04-unified-memory",
    .summary = "pass a struct with a pointer in it to a kernel",
    .steps = {"deep-copy", "managed", "prefetch"},
    .size = 1024,
    .simulated_size = 128,
    .max_size = 65535 * (size_t)16, // A grid is at most 65,535 blocks high.
    .counts = {"bytes copied", "modelled faults"},
    .matrices = true,
};

static Multiply *const STEPS[] = {multiply_deep_copy, multiply_managed, multiply_prefetch};
enum { STEP_COUNT = sizeof STEPS / sizeof STEPS[0] };

static bool uses_managed(int step) {
    return STEPS[step] != multiply_deep_copy;
}

// The driver will promise more managed memory than the GPU has. A program that takes it up on
// that crawls, and can hang a GPU that others share.
static void require_room_for_managed(double bytes) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (bytes > free_bytes / 2.0) {
        refuse("%.4g GB of managed memory is more than half of the %.4g GB free on the device; "
               "use a smaller --size, or --skip-managed",
               bytes / 1e9, free_bytes / 1e9);
    }
}

// Ordinary host code, for managed matrices too. Touching them also brings their pages to the
// host, so every run starts alike.
static void fill(Matrix *a, Matrix *b, Matrix *c, const float *a_values, const float *b_values) {
    memcpy(a->elements, a_values, matrix_bytes(a));
    memcpy(b->elements, b_values, matrix_bytes(b));
    memset(c->elements, 0xff, matrix_bytes(c)); // Poison: NaN until the kernel writes it.
}

static void run_step(Report *report, int step, const float *a_values, const float *b_values,
                     float *result) {
    const Options *options = report->options;
    Matrix *(*matrix_new)(int, int) = uses_managed(step) ? managed_matrix_new : host_matrix_new;
    void (*matrix_free)(Matrix *) = uses_managed(step) ? managed_matrix_free : host_matrix_free;
    Matrix *a = matrix_new((int)options->k, (int)options->m);
    Matrix *b = matrix_new((int)options->n, (int)options->k);
    Matrix *c = matrix_new((int)options->n, (int)options->m);

    fill(a, b, c, a_values, b_values);
    STEPS[step](a, b, c);
    Verdict verdict =
        verify_product(a_values, b_values, c->elements, options->m, options->n, options->k);

    if (report_verdict(report, step, verdict)) {
        Timer timer = timer_new(options->repeat);
        while (timer_wants_more(&timer)) {
            fill(a, b, c, a_values, b_values);
            timer_start(&timer);
            // Some systems forbid the host to touch managed memory while the GPU does anything.
            CUDA_CHECK(cudaDeviceSynchronize());
            STEPS[step](a, b, c);
            memcpy(result, c->elements, matrix_bytes(c)); // Managed pages come home when read.
            timer_stop(&timer);
        }
        report_time(report, step, &timer);
    }
    matrix_free(a);
    matrix_free(b);
    matrix_free(c);
}

int main(int argc, char **argv) {
    Options options = options_parse(argc, argv, &LESSON);
    size_t m = options.m;
    size_t n = options.n;
    size_t k = options.k;
    double bytes = (double)(m * k + k * n + m * n) * sizeof(float);
    device_open(2 * bytes, bytes);

    Report report = report_new(&options, "%zu x %zu times %zu x %zu", m, k, k, n);
    report.flops = 2.0 * m * n * k;
    const char *no_managed = options.skip_managed ? "--skip-managed was given" : NULL;
    if (!device_attribute(cudaDevAttrManagedMemory)) {
        no_managed = "this device has no managed memory";
    }
    if (no_managed == NULL && (report_wants(&report, 1) || report_wants(&report, 2))) {
        require_room_for_managed(bytes);
    }

    uint64_t seed = options.seed;
    float *a_values = random_floats(m * k, -1, 1, &seed);
    float *b_values = random_floats(k * n, -1, 1, &seed);
    float *result = host_allocate(m * n * sizeof(float));
    for (int step = 0; step < STEP_COUNT; step++) {
        if (report_wants(&report, step) && uses_managed(step) && no_managed != NULL) {
            report_skip(&report, step, no_managed);
        } else if (report_wants(&report, step)) {
            run_step(&report, step, a_values, b_values, result);
        }
    }
    if (prefetch_is_supported()) {
        report_compare(&report, 2, 1, "modelled faults",
                       "the pages move in bulk, ahead of the kernel");
    } else if (report.steps[2].ran) {
        report_note(&report, "Notice: this system cannot prefetch, so that step ran without it.");
    }

    free(a_values);
    free(b_values);
    free(result);
    return report_finish(&report);
}
