// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *clamped = output("clamped", FLOATS, 1, size.a);
    double limit = number("limit", uniform(0.4, 0.8));
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(clamped, i, fmin(fmax(values->floats[i], -limit), limit), 0);
        }
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("sectors loaded for 32 floats", counts->global_load_sectors * 32 / size.a, 4);
    at_most("sectors stored for 32 floats", counts->global_store_sectors * 32 / size.a, 4);
    at_least("lanes at work in an instruction", lanes_per_instruction(counts), 28);
}

const Exercise EXERCISE = {try_case,       ON_DEVICE,           VECTOR_CASES,
                           .goals = goals, .measured = {32768}, .timed = {1 << 24},
                           LONG_VECTOR,    .spread = true};
