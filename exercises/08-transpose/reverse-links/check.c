// The starter fails with: race
#include "judge.h"

static void try_case(Size size) {
    int count = size.a;
    Array *links = in_place("links", FLOATS, count, count);
    number("count", count);
    if (run()) {
        for (int i = 0; i < count * count; i++) {
            expect(links, i, links->floats[i % count * count + i / count], 0);
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {3}, {20}},
                           .whole = {{32}, {64}},
                           .awkward = {{33}, {47}, {131}},
                           .device_room = 1024,
                           .large = {{601}}};
