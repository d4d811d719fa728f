// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *a = input("a", FLOATS, 1, size.a);
    Array *b = input("b", FLOATS, 1, size.a);
    Array *mixed = output("mixed", FLOATS, 1, size.a);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(mixed, i, 0.75 * a->floats[i] + 0.25 * b->floats[i], rounding_error(4, 1));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    (void)size;
    at_most("pages that the kernel found on the host", counts->managed_pages_modelled, 0);
}

// It is not timed: after the first of the timer's runs, every page would be on the GPU anyway.
const Exercise EXERCISE = {
    try_case,    MANAGED,       VECTOR_CASES, .goals = goals, .measured = {32768},
    LONG_VECTOR, .spread = true};
