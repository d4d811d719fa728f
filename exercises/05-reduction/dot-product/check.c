// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *a = input("a", FLOATS, 1, size.a);
    Array *b = input("b", FLOATS, 1, size.a);
    Array *product = output("product", FLOATS, 1, 1);
    number("count", size.a);
    if (run()) {
        expect_sum(product, 0, dot_product(a->floats, 1, b->floats, 1, size.a));
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES};
