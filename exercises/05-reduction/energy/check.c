// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *samples = input("samples", FLOATS, 1, size.a);
    Array *total = output("total", FLOATS, 1, 1);
    number("count", size.a);
    shape_data(samples, size.data);
    if (run()) {
        Sum sum = dot_product(samples->floats, 1, samples->floats, 1, size.a);
        expect(total, 0, sum.value, size.data == DATA_WHOLE ? 0 : sum_tolerance(sum));
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("atomics on global memory", counts->global_atomics, size.a / 32.0);
    at_most("atomics on shared memory", counts->atomics - counts->global_atomics, size.a / 32.0);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {100}},
                           .whole = {{1024}, {4096}},
                           .awkward = {{257}, {1000}, {1025}, {20011, .data = DATA_WHOLE}, {20011}},
                           .large = {{1100003, .data = DATA_WHOLE}},
                           .linear = true,
                           .goals = goals,
                           .measured = {32768},
                           .timed = {1 << 18},
                           .spread = true};
