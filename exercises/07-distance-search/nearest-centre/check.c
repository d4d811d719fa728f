// The starter fails with: never-written
#include "judge.h"

// Far from each other; or close to each other and far from the origin.
static void move_away(Array *array, Data data) {
    for (int i = 0; i < array->rows * array->columns; i++) {
        array->floats[i] *= data == DATA_FAR_ABOVE ? 0x1p30f : 1;
        array->floats[i] -= data == DATA_FAR_BELOW ? 10000 : 0;
    }
}

static void try_case(Size size) {
    int k = size.b;
    int dim = size.c;
    Array *points = input("points", FLOATS, size.a, dim);
    Array *centres = input("centres", FLOATS, k, dim);
    Array *nearest = output("nearest", INTS, 1, size.a);
    number("count", size.a);
    number("k", k);
    number("dim", dim);
    for (int column = 0; column < dim && k > 3; column++) {
        centres->floats[2 * dim + column] = centres->floats[column]; // A tie.
    }
    move_away(points, size.data);
    move_away(centres, size.data);
    if (run()) {
        expect_nearest(nearest, points, centres);
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1, 1, 1},
                                     {3, 2, 2},
                                     {4, 3, 1},
                                     {9, 3, 4, DATA_FAR_ABOVE},
                                     {30, 5, 3, DATA_FAR_BELOW},
                                     {100, 5, 3}},
                           .whole = {{256, 4, 8}, {1024, 8, 4}},
                           .awkward = {{129, 1, 5}, {257, 37, 2}, {50, 7, 70}, {1031, 9, 7}},
                           .large = {{40, 5003, 3}, {9, 4, 4001}, {300007, 2, 1}}};
