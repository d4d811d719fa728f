// The starter fails with: shuffle-mask
#include "judge.h"

static void try_case(Size size) {
    Array *rows = input("rows", FLOATS, size.a, size.b);
    Array *query = input("query", FLOATS, 1, size.b);
    Array *distances = output("distances", FLOATS, 1, size.a);
    number("count", size.a);
    number("dim", size.b);
    if (run()) {
        for (int row = 0; row < size.a; row++) {
            Sum sum = {0};
            for (int column = 0; column < size.b; column++) {
                add(&sum,
                    fabs((double)rows->floats[row * size.b + column] - query->floats[column]));
            }
            expect_sum(distances, row, sum);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES, .large = {{2, 70001}, {20011, 2}}};
