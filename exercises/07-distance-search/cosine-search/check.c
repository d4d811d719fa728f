// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    int dim = size.b;
    Array *rows = input("rows", FLOATS, size.a, dim);
    Array *query = input("query", FLOATS, 1, dim);
    Array *cosines = output("cosines", FLOATS, 1, size.a);
    Array *best = output("best", INTS, 1, 1);
    number("count", size.a);
    number("dim", dim);
    query->floats[0] += 2;
    for (int i = 0; i < size.a * dim && size.data == DATA_EXTREME; i++) {
        rows->floats[i] *= i / dim % 2 == 0 ? 1e6f : 1e-10f;
    }
    for (int column = 0; column < dim && size.a > 2; column++) {
        rows->floats[2 * dim + column] = 0;
    }
    if (run()) {
        int winner = 0;
        for (int row = 0; row < size.a; row++) {
            const float *values = rows->floats + row * dim;
            double lengths = sqrt(dot_product(values, 1, values, 1, dim).value *
                                  dot_product(query->floats, 1, query->floats, 1, dim).value);
            double dot = dot_product(values, 1, query->floats, 1, dim).value;
            expect(cosines, row, lengths > 0 ? dot / lengths : 0, rounding_error(2 * dim + 16, 1));
            winner = result(cosines, row) > result(cosines, winner) ? row : winner;
        }
        expect(best, 0, winner, 0);
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES,
                           .large = {{4, 5, .data = DATA_EXTREME}, {2, 20011}, {20011, 2}}};
