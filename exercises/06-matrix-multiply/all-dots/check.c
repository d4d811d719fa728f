// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    int n = size.b;
    int k = size.c;
    Array *a = input("a", FLOATS, size.a, k);
    Array *b = input("b", FLOATS, n, k);
    Array *c = output("c", FLOATS, size.a, n);
    name_product_sizes(size);
    if (run()) {
        for (int i = 0; i < size.a * n; i++) {
            expect_sum(c, i, dot_product(a->floats + i / n * k, 1, b->floats + i % n * k, 1, k));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("passes for each shared access", passes_per_shared_access(counts), 1.05);
    // Two tiles of 128 sectors for each 32 × 32 × 32 of the work.
    at_most("sectors loaded", counts->global_load_sectors, size.a * size.b * size.c / 128.0);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           PRODUCT_CASES,
                           .goals = goals,
                           .measured = {64, 64, 64},
                           .timed = {512, 512, 512},
                           .large = {{5003, 2, 2}, {2, 5003, 2}, {2, 2, 5003}},
                           .spread = true};
