// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *values = in_place("values", FLOATS, 1, size.a);
    Array *ms = output("ms", FLOATS, 1, 2);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double decayed = values->floats[i] * pow(0.999f, 500);
            expect(values, i, decayed, rounding_error(500, decayed));
        }
        // Each launch has some work besides its rounds, so their shares are not just 1 to 4.
        expect_time(ms, 0, 0.19, 0.4);
        expect_time(ms, 1, 0.6, 0.81);
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES};
