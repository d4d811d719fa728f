// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    Array *sizes = input("sizes", INTS, 1, size.a);
    Array *offsets = output("offsets", INTS, 1, size.a);
    number("count", size.a);
    for (int i = 0; i < size.a && size.data == DATA_EXTREME; i++) {
        // Whole blocks of empty files, and then a total that needs all 31 bits.
        sizes->ints[i] = i < size.a / 2 ? 0 : INT32_MAX / (size.a / 2 + 1) - sizes->ints[i];
    }
    if (run()) {
        int offset = 0;
        for (int i = 0; i < size.a; i++) {
            expect(offsets, i, offset, 0);
            offset += sizes->ints[i];
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {100}},
                           .whole = {{1024}, {4096}},
                           .awkward = {{257}, {1000}, {2003, .data = DATA_EXTREME}, {5003}},
                           .large = {{300007}},
                           .linear = true,
                           .strict_fences = true};
