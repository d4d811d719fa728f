// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    int count = size.a + 1;
    Array *points = output("points", FLOATS, 1, 2 * count);
    Array *lengths = output("lengths", FLOATS, 1, count);
    number("count", count);
    if (run()) {
        require_variety(points);
        for (int i = 0; i < count; i++) {
            double length = hypot(result(points, 2 * i), result(points, 2 * i + 1));
            expect(points, 2 * i, 0.5, 0.5);
            expect(points, 2 * i + 1, 0.5, 0.5);
            expect(lengths, i, length, rounding_error(8, length));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, LONG_VECTOR};
