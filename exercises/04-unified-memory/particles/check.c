// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *positions = in_place("positions", FLOATS, 1, size.a);
    Array *speeds = input("speeds", FLOATS, 1, size.a);
    double seconds = number("seconds", uniform(1, 3));
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(positions, i, positions->floats[i] + speeds->floats[i] * seconds,
                   rounding_error(2, 1 + seconds));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES};
