// The starter fails with: wrong-time
#include "judge.h"

static void try_case(Size size) {
    Array *values = in_place("values", FLOATS, 1, size.a);
    Array *ms = output("ms", FLOATS, 1, 1);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double decayed = values->floats[i] * pow(0.99f, 100);
            expect(values, i, decayed, rounding_error(100, decayed));
        }
        expect_launch_time(ms, 0, 100.0 * size.a);
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, .large = {{300007}}, .linear = true};
