// The starter fails with: never-written
#include "judge.h"

// A size is the count, and how long a line is on average: 0 if there is no line end.
static void try_case(Size size) {
    Array *text = input("text", BYTES, 1, size.a);
    Array *ends = output("ends", INTS, 1, size.a);
    Array *found = output("found", INTS, 1, 1);
    number("count", size.a);
    for (int i = 0; i < size.a; i++) {
        int other = size.data == DATA_EXTREME ? text->bytes[i] : 'a' + text->bytes[i] % 26;
        text->bytes[i] = size.b > 0 && uniform(0, size.b) < 1 ? '\n' : other;
    }
    if (run()) {
        int lines = 0;
        for (int i = 0; i < size.a; i++) {
            expect(ends, i, result(ends, i), 0); // Anything, unless a line end claims the place.
            if (text->bytes[i] == '\n') {
                expect(ends, lines++, i, 0);
            }
        }
        expect(found, 0, lines, 0);
    }
}

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1, 1}, {2, 1}, {5, 0}, {9, 2}, {200, 4}},
    .whole = {{1024, 1}, {4096, 9}},
    .awkward = {{257, 2}, {1000, 300}, {2003, 9, .data = DATA_EXTREME}, {5003, 30}, {20011, 6}},
    .large = {{300007, 30}},
    .linear = true};
