// Runs the cases named on the command line, and prints a line of JSON for each.
// `./course bench` adds PyTorch's times and makes the table.
#include "bench.h"

#include <string.h>

static const struct {
    const char *name;
    Result (*run)(void);
} CASES[] = {
    {"multiply", bench_multiply},   {"sum", bench_sum},     {"matmul", bench_matmul},
    {"distances", bench_distances}, {"knn-1", bench_knn_1}, {"knn-1024", bench_knn_1024},
};
enum { CASE_COUNT = sizeof CASES / sizeof CASES[0] };

Array array_random(size_t count, float low, float high, uint64_t *seed) {
    Array array = {random_floats(count, low, high, seed), NULL, count};
    CUDA_CHECK(cudaMalloc((void **)&array.device, count * sizeof(float)));
    CUDA_CHECK(cudaMemcpy(array.device, array.host, count * sizeof(float), cudaMemcpyHostToDevice));
    return array;
}

Array array_poisoned(size_t count) {
    Array array = {host_allocate(count * sizeof(float)), NULL, count};
    CUDA_CHECK(cudaMalloc((void **)&array.device, count * sizeof(float)));
    array_poison(array);
    return array;
}

void array_poison(Array array) {
    poison(array.device, array.count * sizeof(float));
}

void array_download(Array array) {
    CUDA_CHECK(
        cudaMemcpy(array.host, array.device, array.count * sizeof(float), cudaMemcpyDeviceToHost));
}

void array_free(Array array) {
    CUDA_CHECK(cudaFree(array.device));
    free(array.host);
}

bool is_right(const char *whose, Verdict verdict) {
    if (verdict.wrong > 0) {
        fprintf(stderr, "%s result is wrong:\n", whose);
        verdict_explain(&verdict);
    }
    return verdict.compared > 0 && verdict.wrong == 0;
}

static void print_number(const char *key, double value) {
    printf(isfinite(value) ? ", \"%s\": %.9g" : ", \"%s\": null", key, value);
}

int main(int argc, char **argv) {
    bool chosen[CASE_COUNT] = {0};
    for (int at = 1; at < argc; at++) {
        int found = 0;
        while (found < CASE_COUNT && strcmp(argv[at], CASES[found].name) != 0) {
            found++;
        }
        if (found == CASE_COUNT) {
            refuse("there is no case '%s'; docs/benchmarks.md lists them", argv[at]);
        }
        chosen[found] = true;
    }
    device_open(3.3e9, 3.5e9); // The largest case holds three arrays of 2^28 floats.

    bool all_right = true;
    for (int each = 0; each < CASE_COUNT; each++) {
        if (argc > 1 && !chosen[each]) {
            continue;
        }
        fprintf(stderr, "Timing %s\n", CASES[each].name);
        Result result = CASES[each].run();
        printf("{\"gpu\": \"%s\", \"case\": \"%s\", \"peer\": \"%s\", \"passed\": %s",
               device_name(), CASES[each].name, result.peer, result.passed ? "true" : "false");
        print_number("ms", result.ms);
        print_number("peer_ms", result.peer_ms);
        print_number("checksum", result.checksum);
        printf("}\n");
        all_right = all_right && result.passed;
    }
    return all_right ? EXIT_RIGHT : EXIT_WRONG;
}
