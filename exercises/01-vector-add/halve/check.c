// The starter fails with: uninitialized
#include "judge.h"

static void try_case(Size size) {
    int count = size.a < 4 ? 4 * size.a : size.a; // A quarter of it is a whole float at least.
    Array *values = in_place("values", FLOATS, 1, count);
    number("count", count);
    if (run()) {
        for (int i = 0; i < count; i++) {
            expect(values, i, values->floats[i] / 2.0, 0);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, LONG_VECTOR};
