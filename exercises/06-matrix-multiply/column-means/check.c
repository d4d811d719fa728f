// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *matrix = input("matrix", FLOATS, size.a, size.b);
    Array *means = output("means", FLOATS, 1, size.b);
    number("rows", size.a);
    number("columns", size.b);
    if (run()) {
        const float share = 1.0f / (float)size.a;
        for (int column = 0; column < size.b; column++) {
            expect_sum(means, column,
                       dot_product(matrix->floats + column, size.b, &share, 0, size.a));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("sectors loaded for 32 floats", counts->global_load_sectors * 32 / (size.a * size.b),
            4.2);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           MATRIX_CASES,
                           .goals = goals,
                           .measured = {128, 1024},
                           .timed = {128, 1 << 17},
                           .large = {{70001, 2}, {2, 550003}},
                           .spread = true};
