// Lessons 03 and 05 beside CUB.
#include "bench.h"

// Both lessons call their block size THREADS, so their headers cannot be included together.
void multiply_float4(const float *a, const float *b, float *product, size_t count);
#include "../../lessons/05-reduction/reduction.h"

static const size_t COUNT = (size_t)1 << 28;

static Verdict check_products(Array a, Array b, Array product) {
    array_download(product);
    Verdict verdict = {0};
    for (size_t index = 0; index < COUNT; index++) {
        double expected = (double)a.host[index] * b.host[index];
        verify(&verdict, index, product.host[index], expected, rounding_error(1, expected));
    }
    return verdict;
}

Result bench_multiply(void) {
    Result result = {.peer = "cub::DeviceTransform", .peer_ms = NAN};
    uint64_t seed = BENCH_SEED;
    Array a = array_random(COUNT, -1, 1, &seed);
    Array b = array_random(COUNT, -1, 1, &seed);
    Array product = array_poisoned(COUNT);

    multiply_float4(a.device, b.device, product.device, COUNT);
    result.passed = is_right("Our", check_products(a, b, product));
    if (cub_has_transform()) {
        array_poison(product);
        cub_multiply(a.device, b.device, product.device, COUNT);
        result.passed &= is_right("CUB's", check_products(a, b, product));
        RACE(result, multiply_float4(a.device, b.device, product.device, COUNT),
             cub_multiply(a.device, b.device, product.device, COUNT));
    } else {
        TIME(result.ms, multiply_float4(a.device, b.device, product.device, COUNT));
    }
    array_free(a);
    array_free(b);
    array_free(product);
    return result;
}

static Verdict check_sum(Array values, Array sum) {
    array_download(sum);
    double expected = 0;
    for (size_t index = 0; index < COUNT; index++) {
        expected += values.host[index];
    }
    Verdict verdict = {0};
    verify(&verdict, 0, sum.host[0], expected, rounding_error(2 * log2((double)COUNT), expected));
    return verdict;
}

Result bench_sum(void) {
    Result result = {.peer = "cub::DeviceReduce"};
    uint64_t seed = BENCH_SEED;
    Array values = array_random(COUNT, 0, 1, &seed);
    Array sum = array_poisoned(1);
    size_t cub_bytes = 0;
    cub_sum(NULL, &cub_bytes, values.device, COUNT, sum.device);
    Array scratch = array_poisoned(scratch_floats(COUNT) + groups_for(cub_bytes, sizeof(float)));

    sum_one_launch(values.device, COUNT, scratch.device, sum.device);
    result.passed = is_right("Our", check_sum(values, sum));
    array_poison(sum);
    cub_sum(scratch.device, &cub_bytes, values.device, COUNT, sum.device);
    result.passed &= is_right("CUB's", check_sum(values, sum));
    RACE(result, sum_one_launch(values.device, COUNT, scratch.device, sum.device),
         cub_sum(scratch.device, &cub_bytes, values.device, COUNT, sum.device));

    array_free(values);
    array_free(sum);
    array_free(scratch);
    return result;
}
