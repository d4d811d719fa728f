// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    shape_data(values, size.data);
    double threshold = number("threshold", values->floats[size.a / 2]); // Equal is not above.
    Array *total = output("total", INTS, 1, 1);
    number("count", size.a);
    if (run()) {
        int above = 0;
        for (int i = 0; i < size.a; i++) {
            above += values->floats[i] > threshold;
        }
        expect(total, 0, above, 0);
    }
}

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1}, {2}, {5}, {9, .data = DATA_FAR_BELOW}, {100}},
    .whole = {{1024}, {1024, .data = DATA_RISING}, {4096}},
    .awkward = {{257}, {1000}, {1000, .data = DATA_FAR_BELOW}, {1025, .data = DATA_CLOSE}, {20011}},
    LONG_VECTOR};
