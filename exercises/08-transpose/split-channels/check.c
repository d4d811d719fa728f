// The starter fails with: too-slow
#include "judge.h"

enum { CHANNELS = 16 };

static void try_case(Size size) {
    Array *frames = input("frames", FLOATS, size.a, CHANNELS);
    Array *channels = output("channels", FLOATS, CHANNELS, size.a);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a * CHANNELS; i++) {
            expect(channels, i % CHANNELS * size.a + i / CHANNELS, frames->floats[i], 0);
        }
    }
}

static void goals(Size size, const Counts *counts) {
    double warps = size.a * CHANNELS / 32.0;
    at_most("sectors loaded for 32 samples", counts->global_load_sectors / warps, 4.2);
    at_most("sectors stored for 32 samples", counts->global_store_sectors / warps, 4.2);
    at_most("passes for each shared access", passes_per_shared_access(counts), 1.05);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {20}},
                           .whole = {{32}, {256}},
                           .awkward = {{33}, {257}, {1001}},
                           .goals = goals,
                           .measured = {1024},
                           .timed = {1 << 19},
                           .large = {{70001}},
                           .linear = true,
                           .spread = true};
