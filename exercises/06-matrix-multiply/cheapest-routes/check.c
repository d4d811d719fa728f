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
    shape_data(a, size.data);
    shape_data(b, size.data);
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

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1, 1, 1}, {2, 3, 2}, {2, 3, 2, DATA_FAR_ABOVE}, {3, 2, 4}, {7, 9, 8}},
    .whole = {{32, 32, 32}, {64, 32, 96}},
    .awkward = {{1, 70, 9},
                {70, 1, 9},
                {33, 35, 1},
                {17, 40, 33},
                {17, 40, 33, DATA_FAR_ABOVE},
                {67, 45, 71}},
    .large = {{5003, 2, 2}, {2, 5003, 2}, {2, 2, 5003}}};
