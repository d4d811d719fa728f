// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *celsius = input("celsius", FLOATS, 1, size.a);
    Array *fahrenheit = output("result", FLOATS, 1, size.a);
    number("count", size.a);
    for (int i = 0; i < size.a; i++) {
        celsius->floats[i] *= 100;
    }
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(fahrenheit, i, celsius->floats[i] * 1.8 + 32, rounding_error(6, 212));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, VECTOR_CASES, LONG_VECTOR};
