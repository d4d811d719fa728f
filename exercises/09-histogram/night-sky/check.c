// The starter fails with: too-slow
#include "judge.h"

enum { LEVELS = 256 };

// A size is the count, and the percentage of pixels that are made black.
static void try_case(Size size) {
    Array *pixels = input("pixels", BYTES, 1, size.a);
    Array *levels = output("levels", INTS, 1, LEVELS);
    number("count", size.a);
    for (int i = 0; i < size.a; i++) {
        pixels->bytes[i] = uniform(0, 100) < size.b ? 0 : pixels->bytes[i];
        pixels->bytes[i] = size.data == DATA_EQUAL ? LEVELS - 1 : pixels->bytes[i];
    }
    if (run()) {
        int counts[LEVELS] = {0};
        for (int i = 0; i < size.a; i++) {
            counts[pixels->bytes[i]]++;
        }
        for (int level = 0; level < LEVELS; level++) {
            expect(levels, level, counts[level], 0);
        }
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("atomics", counts->atomics, size.a / 8.0);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5, 50}, {100, 95}},
                           .whole = {{1024, 100}, {4096, 95}},
                           .awkward = {{257}, {1025, 50}, {20011, .data = DATA_EQUAL}, {20011, 95}},
                           .goals = goals,
                           .measured = {32768, 95},
                           .timed = {1 << 22, 95},
                           .large = {{70001, .data = DATA_EQUAL}, {1100003, 95}},
                           .linear = true,
                           .spread = true};
