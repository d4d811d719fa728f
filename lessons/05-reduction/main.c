// Lesson 05: reduction.
//
// Add up an array. Until now each thread had an output of its own; here they all have to
// co-operate on one.
//
// Build: nvcc -O2 -I../../common *.c *.cu ../../common/*.c -o reduction
#include "reduction.h"

static const Lesson LESSON = {
    .name = "05-reduction",
    .summary = "add up an array",
    .steps = {"global-tree", "shared-tree", "several-per-thread", "warp-shuffle", "one-launch"},
    .size = 1 << 26,
    .simulated_size = 1 << 18,
    .max_size = (size_t)1 << 38, // A grid has fewer than 2^31 blocks.
    .counts = {"launches", "sectors", "barriers", "shared requests"},
};

static Sum *const STEPS[] = {sum_global_tree, sum_shared_tree, sum_several_per_thread,
                             sum_warp_shuffle, sum_one_launch};
enum { STEP_COUNT = sizeof STEPS / sizeof STEPS[0] };

typedef struct Input {
    float *values; // On the device.
    double sum;    // From the CPU, in double precision.
} Input;

typedef struct Problem {
    size_t count;
    Input fractions, whole_numbers;
    float *copy, *scratch, *sum; // On the device.
} Problem;

static Input upload(const float *values, size_t count) {
    Input input = {0};
    for (size_t index = 0; index < count; index++) {
        input.sum += values[index];
    }
    CUDA_CHECK(cudaMalloc((void **)&input.values, count * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(input.values, values, count * sizeof(float), cudaMemcpyHostToDevice));
    return input;
}

// Step 1 destroys its input, so every run gets a fresh copy.
static void prepare(const Problem *problem, Input input) {
    size_t bytes = problem->count * sizeof(float);
    CUDA_CHECK(cudaMemcpy(problem->copy, input.values, bytes, cudaMemcpyDeviceToDevice));
    poison(problem->scratch, scratch_floats(problem->count) * sizeof(float));
    poison(problem->sum, sizeof(float));
}

static float sum_on_gpu(const Problem *problem, int step, Input input) {
    float sum = 0;
    prepare(problem, input);
    STEPS[step](problem->copy, problem->count, problem->scratch, problem->sum);
    CUDA_CHECK(cudaMemcpy(&sum, problem->sum, sizeof sum, cudaMemcpyDeviceToHost));
    return sum;
}

static void run_step(Report *report, int step, const Problem *problem) {
    // A value is rounded at each level of the tree, and along its own thread's run before that.
    double expected = problem->fractions.sum;
    double run = (double)problem->count / blocks_to_fill_device(problem->count) / THREADS / 4;
    double tolerance = rounding_error(log2((double)problem->count) + run + 8, expected);
    float sum = sum_on_gpu(problem, step, problem->fractions);
    Verdict verdict = {0};
    verify(&verdict, 0, sum, expected, tolerance);

    // One lost element could hide in that tolerance. Small whole numbers add up exactly.
    verify(&verdict, 0, sum_on_gpu(problem, step, problem->whole_numbers),
           problem->whole_numbers.sum, 0);
    if (!report_verdict(report, step, verdict)) {
        return;
    }

    Timer timer = timer_new(report->options->repeat);
    while (timer_wants_more(&timer)) {
        prepare(problem, problem->fractions);
        timer_start(&timer);
        STEPS[step](problem->copy, problem->count, problem->scratch, problem->sum);
        timer_stop(&timer);
    }
    report_time(report, step, &timer);
    report_figure(report, step, "relative error", fabs(sum - expected) / expected);
}

// The obvious loop. Once the total is large, each small value added to it loses most of its digits.
static void show_serial_error(Report *report, const float *values, size_t count, double expected) {
    float sum = 0;
    for (size_t index = 0; index < count; index++) {
        sum += values[index];
    }
    double error = fabs(sum - expected) / expected;
    report_note(report, "A serial float loop gives %.9g for %.9g: a relative error of %.2g.", sum,
                expected, error);
    report_figure(report, -1, "serial relative error", error);
}

int main(int argc, char **argv) {
    Options options = options_parse(argc, argv, &LESSON);
    size_t count = options.size;
    size_t bytes = count * sizeof(float);
    size_t scratch_bytes = scratch_floats(count) * sizeof(float);
    device_open((double)bytes, 3.0 * bytes + scratch_bytes);
    Report report = report_new(&options, "%zu elements", count);
    report.bytes = (double)bytes;

    Problem problem = {.count = count};
    uint64_t seed = options.seed;
    float *values = random_floats(count, 0, 1, &seed);
    problem.fractions = upload(values, count);
    show_serial_error(&report, values, count, problem.fractions.sum);
    for (size_t index = 0; index < count; index++) {
        int eighth = (int)(values[index] * 8);
        values[index] = (float)(eighth < 4 ? eighth - 4 : eighth - 3); // -4 to 4, but never 0.
    }
    problem.whole_numbers = upload(values, count);
    free(values);
    CUDA_CHECK(cudaMalloc((void **)&problem.copy, bytes));
    CUDA_CHECK(cudaMalloc((void **)&problem.scratch, scratch_bytes));
    CUDA_CHECK(cudaMalloc((void **)&problem.sum, sizeof(float)));

    for (int step = 0; step < STEP_COUNT; step++) {
        if (report_wants(&report, step)) {
            run_step(&report, step, &problem);
        }
    }
    report_compare(&report, 2, 1, "barriers", "the same tree, with more loads for each barrier");

    CUDA_CHECK(cudaFree(problem.fractions.values));
    CUDA_CHECK(cudaFree(problem.whole_numbers.values));
    CUDA_CHECK(cudaFree(problem.copy));
    CUDA_CHECK(cudaFree(problem.scratch));
    CUDA_CHECK(cudaFree(problem.sum));
    return report_finish(&report);
}
