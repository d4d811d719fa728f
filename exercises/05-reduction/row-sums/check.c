// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *matrix = input("matrix", FLOATS, size.a, size.b);
    Array *sums = output("sums", FLOATS, 1, size.a);
    number("rows", size.a);
    number("columns", size.b);
    if (run()) {
        const float one = 1;
        for (int row = 0; row < size.a; row++) {
            expect_sum(sums, row, dot_product(matrix->floats + row * size.b, 1, &one, 0, size.b));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES, .large = {{8209, 2}, {2, 70001}}};
