// The starter fails with: imprecise
#include "judge.h"

static void try_case(Size size) {
    int n = size.b;
    int k = size.c;
    Array *a = input("a", FLOATS, size.a, k);
    Array *b = input("b", FLOATS, k, n);
    Array *c = output("c", FLOATS, size.a, n);
    name_product_sizes(size);
    if (run()) {
        double worst = 0;
        for (int i = 0; i < size.a * n; i++) {
            Sum sum = dot_product(a->floats + i / n * k, 1, b->floats + i % n, n, k);
            expect(c, i, sum.value, tensor_tolerance(sum));
            worst = fmax(worst, fabs(result(c, i) - sum.value) / tensor_tolerance(sum));
        }
        require(worst <= 1, "imprecise",
                "An element is off by %.0f times what floats would explain.", ceil(worst));
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{16, 16, 8}, {16, 16, 16}, {16, 16, 24}},
                           .whole = {{32, 32, 32}},
                           .awkward = {{16, 48, 8}, {48, 32, 104}},
                           .tensor_cores = true,
                           .large = {{4112, 16, 8}, {16, 4112, 8}}};
