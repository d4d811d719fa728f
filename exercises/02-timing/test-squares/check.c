// The starter fails with: dull-inputs
#include "judge.h"

static void try_case(Size size) {
    Array *inputs = output("inputs", FLOATS, 1, size.a);
    Array *squares = output("squares", FLOATS, 1, size.a);
    number("count", size.a);
    if (run()) {
        require_variety(inputs);
        for (int i = 0; i < size.a; i++) {
            double square = result(inputs, i) * result(inputs, i);
            expect(inputs, i, 0.5, 0.5);
            expect(squares, i, square, rounding_error(1, square));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, LONG_VECTOR};
