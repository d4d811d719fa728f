// The starter fails with: never-written
#include "judge.h"

// size.b chooses the data: 0 for any, 1 for negative with many ties, 2 with the largest last.
static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *position = output("position", INTS, 1, 1);
    number("count", size.a);
    for (int i = 0; i < size.a && size.b == 1; i++) {
        values->floats[i] = floorf(values->floats[i] * (float)(1 + size.a / 40.0)) - 1000;
    }
    if (size.b == 2) {
        values->floats[size.a - 1] = 2;
    }
    if (run()) {
        int best = 0;
        for (int i = 0; i < size.a; i++) {
            best = values->floats[i] > values->floats[best] ? i : best;
        }
        expect(position, 0, best, 0);
    }
}

const Exercise EXERCISE = {
    try_case, ON_DEVICE, .small = {{1}, {2, 2}, {5, 1}, {100}, {200, 1}},
    .whole = {{1024, 1}, {1024, 2}, {4096}},
    .awkward = {{257}, {257, 2}, {1000, 1}, {1025, 1}, {3001, 1}, {20011}, {20011, 2}}};
