// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *sides = input("sides", FLOATS, size.a, 2);
    Array *areas = output("result", FLOATS, 1, size.a);
    number("count", size.a);
    for (int i = 0; i < 2 * size.a; i++) {
        sides->floats[i] = (float)uniform(1, 10);
    }
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double area = (double)sides->floats[2 * i] * sides->floats[2 * i + 1];
            expect(areas, i, area, rounding_error(1, area));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, LONG_VECTOR};
