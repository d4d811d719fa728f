// The starter fails with: barrier
#include "judge.h"

enum { STRETCH = 256 };

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *maxima = output("maxima", FLOATS, 1, (int)groups_for(size.a, STRETCH));
    number("count", size.a);
    for (int i = 0; i < size.a && size.a % 2 == 1; i++) {
        values->floats[i] -= 2; // All negative.
    }
    if (run()) {
        double largest = 0;
        for (int i = 0; i < size.a; i++) {
            largest = i % STRETCH == 0 ? values->floats[i] : fmax(largest, values->floats[i]);
            expect(maxima, i / STRETCH, largest, 0);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES};
