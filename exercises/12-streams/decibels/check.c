// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *powers = input("powers", FLOATS, 1, size.a);
    Array *levels = output("levels", FLOATS, 1, size.a);
    number("count", size.a);
    for (int i = 0; i < size.a; i++) {
        powers->floats[i] = (float)uniform(0.01, 100);
    }
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double level = 10 * log10((double)powers->floats[i]);
            expect(levels, i, level, rounding_error(8, fabs(level) + 1));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    (void)size;
    at_least("copies and kernels for each turn", steps_per_turn(counts), 1.5);
}

const Exercise EXERCISE = {
    try_case,           PINNED,      VECTOR_CASES,  .goals = goals, .measured = {65536},
    .timed = {1 << 23}, LONG_VECTOR, .spread = true};
