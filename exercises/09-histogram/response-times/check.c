// The starter fails with: uninitialized
#include "judge.h"

enum { BINS = 1000 };

static void try_case(Size size) {
    Array *times = input("times", INTS, 1, size.a);
    Array *bins = output("bins", INTS, 1, BINS);
    number("count", size.a);
    for (int i = 0; i < size.a; i++) {
        times->ints[i] = (int)(i % 2 == 0 ? uniform(256, 1100) : uniform(0, 256));
        times->ints[i] = size.data == DATA_EQUAL ? times->ints[0] : times->ints[i];
        times->ints[i] += size.data == DATA_FAR_ABOVE && i % 3 == 0 ? 1 << (10 + i % 21) : 0;
    }
    if (run()) {
        int counts[BINS] = {0};
        for (int i = 0; i < size.a; i++) {
            counts[times->ints[i] < BINS ? times->ints[i] : BINS - 1]++;
        }
        for (int bin = 0; bin < BINS; bin++) {
            expect(bins, bin, counts[bin], 0);
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {100}, {100, .data = DATA_FAR_ABOVE}},
                           .whole = {{1024}, {4096}},
                           .awkward = {{257}, {1000}, {1025, .data = DATA_EQUAL}, {20011}},
                           LONG_VECTOR};
