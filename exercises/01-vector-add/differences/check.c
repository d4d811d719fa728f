// The starter fails with: out-of-bounds
#include "judge.h"

static void try_case(Size size) {
    Array *readings = input("readings", FLOATS, 1, size.a + 1);
    Array *changes = output("changes", FLOATS, 1, size.a);
    number("count", size.a + 1);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double change = (double)readings->floats[i + 1] - readings->floats[i];
            expect(changes, i, change, rounding_error(1, change));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES, LONG_VECTOR};
