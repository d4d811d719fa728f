// The starter fails with: imprecise
#include "judge.h"

static void try_case(Size size) {
    int dim = size.b;
    Array *rows = input("rows", FLOATS, size.a, dim);
    Array *query = input("query", FLOATS, 1, dim);
    Array *distances = output("distances", FLOATS, 1, size.a);
    number("count", size.a);
    number("dim", dim);
    for (int i = 0; i < size.a * dim; i++) {
        rows->floats[i] += 10000;
        query->floats[i % dim] += i < dim ? 10000 : 0;
    }
    if (run()) {
        double worst = 0;
        for (int row = 0; row < size.a; row++) {
            Sum distance = squared_distance(rows->floats + row * dim, query->floats, dim);
            expect_sum(distances, row, distance);
            worst = fmax(worst,
                         fabs(result(distances, row) - distance.value) / sum_tolerance(distance));
        }
        require(worst <= 1, "imprecise", "A distance is off by far more than rounding need cost.");
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES, .large = {{2, 20011}, {300007, 2}}};
