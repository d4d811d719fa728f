// The starter fails with: zero
#include "judge.h"

enum { CHUNK = 2048, ROOM = 2 * CHUNK * 4 + 512 }; // The sum's 4 bytes take up 512.

static void try_case(Size size) {
    Array *speeds = input("speeds", FLOATS, 1, size.a);
    Array *total = output("total", FLOATS, 1, 1);
    number("count", size.a);
    shape_data(speeds, size.data);
    for (int i = 0; i < size.a; i++) {
        speeds->floats[i] += size.data == DATA_WHOLE ? 0 : 2;
    }
    if (run()) {
        Sum sum = {0};
        for (int i = 0; i < size.a; i++) {
            add(&sum, pow(speeds->floats[i], 3));
        }
        expect(total, 0, sum.value, size.data == DATA_WHOLE ? 0 : sum_tolerance(sum));
        const Counts *counts = &last_reply()->counts;
        if (size.a >= 8 * CHUNK && last_reply()->simulated) {
            require(counts->bytes_staged < CHUNK, "no-overlap",
                    "%.0f bytes are copied from or to memory that is not pinned.",
                    counts->bytes_staged);
            require(steps_per_turn(counts) >= 1.5, "no-overlap",
                    "There are only %.2f copies and kernels for each turn.",
                    steps_per_turn(counts));
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_HOST,
                           .small = {{1}, {2}, {5}, {100}},
                           .whole = {{2048}, {16384}},
                           .awkward = {{257}, {2049}, {5000}, {20011}},
                           .device_room = ROOM,
                           .large = {{300007, .data = DATA_WHOLE}},
                           .linear = true};
