// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *rotated = output("rotated", FLOATS, 1, size.a);
    number("count", size.a);
    int shift = (int)number("shift", (int)uniform(1, size.a) % size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(rotated, i, values->floats[(i + shift) % size.a], 0);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES};
