// The starter fails with: transposed
#include "judge.h"

static void try_case(Size size) {
    Array *down = input("down", FLOATS, 1, size.a);
    Array *across = input("across", FLOATS, 1, size.b);
    Array *table = output("table", FLOATS, size.a, size.b);
    number("rows", size.a);
    number("columns", size.b);
    if (run()) {
        for (int i = 0; i < size.a * size.b; i++) {
            double product = (double)down->floats[i / size.b] * across->floats[i % size.b];
            expect(table, i, product, rounding_error(1, product));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES, LARGE_PICTURES};
