// The starter fails with: leak
#include "judge.h"

static void try_case(Size size) {
    Array *samples = in_place("samples", FLOATS, 1, size.a);
    double gain = number("gain", uniform(2, 4));
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(samples, i, gain * samples->floats[i], rounding_error(1, gain));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, LONG_VECTOR};
