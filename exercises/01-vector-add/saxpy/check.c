// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    double a = number("a", uniform(2, 4));
    Array *x = input("x", FLOATS, 1, size.a);
    Array *y = in_place("y", FLOATS, 1, size.a);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(y, i, a * x->floats[i] + y->floats[i], rounding_error(2, a + 1));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES, LONG_VECTOR};
