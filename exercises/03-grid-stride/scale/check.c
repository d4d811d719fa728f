// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    Array *values = in_place("values", FLOATS, 1, size.a);
    double factor = number("factor", uniform(2, 4));
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(values, i, values->floats[i] * factor, rounding_error(1, factor));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES, LONG_VECTOR};
