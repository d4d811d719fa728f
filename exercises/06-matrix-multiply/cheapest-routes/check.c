// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    int m = size.a;
    int n = size.b;
    int k = size.c;
    Array *a = input("a", FLOATS, m, k);
    Array *b = input("b", FLOATS, k, n);
    Array *c = output("c", FLOATS, m, n);
    name_product_sizes(size);
    for (int i = 0; i < m * k; i++) {
        a->floats[i] += 2;
    }
    for (int i = 0; i < k * n; i++) {
        b->floats[i] += 2;
    }
    if (run()) {
        for (int i = 0; i < m * n; i++) {
            double cheapest = INFINITY;
            for (int hub = 0; hub < k; hub++) {
                cheapest =
                    fmin(cheapest, (double)a->floats[i / n * k + hub] + b->floats[hub * n + i % n]);
            }
            expect(c, i, cheapest, rounding_error(1, cheapest));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, PRODUCT_CASES};
