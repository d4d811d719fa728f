// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *reversed = output("reversed", FLOATS, 1, size.a);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(reversed, i, values->floats[size.a - 1 - i], 0);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES, LONG_VECTOR};
