// The starter fails with: missing-sync
#include "judge.h"

static void try_case(Size size) {
    int n = size.b;
    Array *users = input("users", BFLOATS, size.a, size.c);
    Array *films = input("films", BFLOATS, n, size.c);
    Array *scores = output("scores", FLOATS, size.a, n);
    name_product_sizes(size);
    if (run()) {
        for (int i = 0; i < size.a * n; i++) {
            Sum sum = dot_rows(users, i / n, films, i % n);
            expect(scores, i, sum.value, tensor_tolerance(sum));
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{16, 8, 16}, {16, 8, 32}, {16, 8, 48}},
                           .whole = {{32, 32, 64}},
                           .awkward = {{16, 24, 16}, {48, 40, 112}},
                           .tensor_cores = true,
                           .large = {{4112, 8, 16}, {16, 2056, 16}, {16, 8, 2064}}};
