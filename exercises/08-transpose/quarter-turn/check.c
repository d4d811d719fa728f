// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    int rows = size.a;
    int columns = size.b;
    Array *picture = input("picture", FLOATS, rows, columns);
    Array *turned = output("turned", FLOATS, size.b, size.a);
    number("rows", rows);
    number("columns", columns);
    if (run()) {
        for (int i = 0; i < rows * columns; i++) {
            expect(turned, i % columns * rows + rows - 1 - i / columns, picture->floats[i], 0);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES, LARGE_PICTURES};
