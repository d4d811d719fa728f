// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    Array *photos = input("photos", FLOATS, size.a, size.b);
    Array *dark = input("dark", FLOATS, 1, size.b);
    Array *cleaned = output("cleaned", FLOATS, size.a, size.b);
    number("rows", size.a);
    number("columns", size.b);
    if (run()) {
        for (int i = 0; i < size.a * size.b; i++) {
            double pixel = (double)photos->floats[i] - dark->floats[i % size.b];
            expect(cleaned, i, pixel, rounding_error(1, fabs(pixel)));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    (void)size;
    at_least("copies and kernels for each turn", steps_per_turn(counts), 1.5);
}

const Exercise EXERCISE = {try_case,
                           PINNED,
                           .small = {{1, 1}, {2, 3}, {3, 2}, {4, 100}},
                           .whole = {{2, 256}, {8, 1024}},
                           .awkward = {{1, 257}, {5, 1000}, {7, 1025}},
                           .goals = goals,
                           .measured = {8, 1024},
                           .large = {{301, 5}, {2, 300007}},
                           .spread = true};
