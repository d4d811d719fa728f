// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *colour = input("colour", BYTES, size.a, 3 * size.b);
    Array *grey = output("grey", BYTES, size.a, size.b);
    number("width", size.b);
    number("height", size.a);
    if (run()) {
        for (int i = 0; i < size.a * size.b; i++) {
            const uint8_t *rgb = colour->bytes + 3 * i;
            expect(grey, i, (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8, 0);
        }
    }
}

static void demands(Size size, const Reply *reply) {
    (void)size;
    bool has_rows = false;
    for (int back = 0; back < WARPSIM_LAUNCHES_KEPT; back++) {
        has_rows |= reply->launches[back].grid[1] > 1 || reply->launches[back].block[1] > 1;
    }
    demand(has_rows, "The launch has only one dimension. Use a 2-D grid.");
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES, LARGE_PICTURES, .demands = demands};
