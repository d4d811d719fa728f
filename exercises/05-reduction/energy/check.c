// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *samples = input("samples", FLOATS, 1, size.a);
    Array *total = output("total", FLOATS, 1, 1);
    number("count", size.a);
    if (run()) {
        expect_sum(total, 0, dot_product(samples->floats, 1, samples->floats, 1, size.a));
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("atomics", counts->atomics, size.a / 32.0);
}

const Exercise EXERCISE = {try_case,       ON_DEVICE,           VECTOR_CASES,
                           .goals = goals, .measured = {32768}, .timed = {1 << 18}};
