// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *rotated = output("rotated", FLOATS, 1, size.a);
    number("count", size.a);
    int shift = (int)number("shift", size.data == DATA_EXTREME ? size.a % 2 * (size.a - 1)
                                                               : (int)uniform(1, size.a) % size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(rotated, i, values->floats[(i + shift) % size.a], 0);
        }
    }
}

static void demands(Size size, const Reply *reply) {
    (void)size;
    const uint32_t *block = reply->launches[0].block;
    demand(reply->counts.blocks == 4 && block[0] * block[1] * block[2] == 128,
           "The launch must stay at 4 blocks of 128 threads.");
}

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1}, {2}, {5}, {6, .data = DATA_EXTREME}, {7, .data = DATA_EXTREME}, {100}},
    .whole = {{1024}, {4096}},
    .awkward = {{257}, {1000}, {1025}, {20011}},
    LONG_VECTOR,
    .demands = demands};
