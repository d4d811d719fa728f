// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *pixels = input("pixels", BYTES, 1, size.a);
    Array *inverted = output("inverted", BYTES, 1, size.a);
    number("count", size.a);
    pixels->bytes[size.a - 1] |= 1; // A last pixel of 0 would let the poison pass for its answer.
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(inverted, i, 255 - pixels->bytes[i], 0);
        }
    }
}

static void goals(Size size, const Counts *counts) {
    at_least("pixels for each load", size.a / counts->global_load_requests, 120);
    at_least("pixels for each store", size.a / counts->global_store_requests, 120);
}

const Exercise EXERCISE = {try_case,       ON_DEVICE,           VECTOR_CASES,
                           .goals = goals, .measured = {65539}, .timed = {1 << 24},
                           LONG_VECTOR,    .spread = true};
