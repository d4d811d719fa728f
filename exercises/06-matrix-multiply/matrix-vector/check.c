// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *matrix = input("matrix", FLOATS, size.a, size.b);
    Array *vector = input("vector", FLOATS, size.b, 1);
    Array *product = output("product", FLOATS, size.a, 1);
    number("rows", size.a);
    number("columns", size.b);
    if (run()) {
        expect_product(product, matrix, vector);
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES,
                           .large = {{2, 70001}, {20011, 2}, {300007, 1}}};
