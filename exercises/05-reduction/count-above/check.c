// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    double threshold = number("threshold", uniform(-0.5, 0.5));
    Array *total = output("total", INTS, 1, 1);
    number("count", size.a);
    values->floats[size.a / 2] = (float)threshold; // Equal is not above.
    if (run()) {
        int above = 0;
        for (int i = 0; i < size.a; i++) {
            above += values->floats[i] > threshold;
        }
        expect(total, 0, above, 0);
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES};
