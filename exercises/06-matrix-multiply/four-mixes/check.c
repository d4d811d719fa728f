// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *weights = input("weights", FLOATS, 4, size.a);
    Array *samples = input("samples", FLOATS, size.a, size.b);
    Array *mixes = output("mixes", FLOATS, 4, size.b);
    number("tracks", size.a);
    number("length", size.b);
    if (run()) {
        expect_product(mixes, weights, samples);
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("sectors loaded for 32 samples", counts->global_load_sectors * 32 / (size.a * size.b),
            8.5);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           MATRIX_CASES,
                           .goals = goals,
                           .measured = {32, 4096},
                           .timed = {32, 1 << 19},
                           .large = {{20011, 2}, {1, 300007}},
                           .spread = true};
