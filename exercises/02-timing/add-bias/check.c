// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *matrix = in_place("matrix", FLOATS, size.a, size.b);
    Array *biases = input("biases", FLOATS, 1, size.a);
    number("rows", size.a);
    number("columns", size.b);
    if (run()) {
        for (int i = 0; i < size.a * size.b; i++) {
            expect(matrix, i, (double)matrix->floats[i] + biases->floats[i / size.b],
                   rounding_error(1, 2));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    (void)size;
    at_most("launches", counts->launches, 1);
    at_least("lanes at work in an instruction", lanes_per_instruction(counts), 28);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           MATRIX_CASES,
                           .goals = goals,
                           .measured = {1000, 6},
                           .timed = {1000, 6},
                           .large = {{2, 550003}, {70001, 16}},
                           .spread = true};
