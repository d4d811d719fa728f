// The starter fails with: misaligned
#include "judge.h"

static void try_case(Size size) {
    int first = size.a % 7;
    Array *values = input("values", FLOATS, 1, first + size.a);
    Array *part = output("part", FLOATS, 1, size.a);
    number("first", first);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(part, i, values->floats[first + i], 0);
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {7}, {11}, {100}},
                           .whole = {{1024}, {4096}},
                           .awkward = {{257}, {1000}, {1001}, {1025}, {1026}, {20011}},
                           LONG_VECTOR};
