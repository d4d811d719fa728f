// The starter fails with: missing-sync
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *cubed = output("cubed", FLOATS, 1, size.a);
    Array *last = output("last", FLOATS, 1, 1);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(cubed, i, pow(values->floats[i], 3), rounding_error(8, 1));
        }
        expect(last, 0, pow(values->floats[size.a - 1], 3), rounding_error(8, 1));
    }
}

const Exercise EXERCISE = {try_case, MANAGED, VECTOR_CASES, LONG_VECTOR};
