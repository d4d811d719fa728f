// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    int n = size.b;
    int k = size.c;
    Array *x = input("x", BFLOATS, size.a, k);
    Array *weights = input("weights", BFLOATS, n, k);
    Array *skip = input("skip", FLOATS, size.a, n);
    Array *out = output("out", FLOATS, size.a, n);
    name_product_sizes(size);
    if (run()) {
        for (int i = 0; i < size.a * n; i++) {
            Sum sum = dot_rows(x, i / n, weights, i % n);
            add(&sum, skip->floats[i]);
            expect(out, i, fmax(sum.value, 0), tensor_tolerance(sum));
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{16, 64, 16}, {16, 64, 48}},
                           .whole = {{32, 64, 32}, {64, 128, 64}},
                           .awkward = {{16, 16, 16}, {48, 32, 16}, {48, 80, 112}},
                           .tensor_cores = true,
                           .large = {{4112, 16, 16}, {16, 4112, 16}, {16, 16, 2064}}};
