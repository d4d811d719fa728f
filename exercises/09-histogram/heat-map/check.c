// The starter fails with: never-written
#include "judge.h"

enum { CELL = 16, MARGIN = 20 };

static void try_case(Size size) {
    int rows = size.b;
    int columns = size.c;
    Array *clicks = input("clicks", INTS, size.a, 2);
    Array *map = output("map", INTS, rows, columns);
    number("count", size.a);
    number("rows", rows);
    number("columns", columns);
    for (int i = 0; i < size.a; i++) {
        int margin = i < 2 ? 0 : MARGIN;
        clicks->ints[2 * i] = (int)uniform(-margin, columns * CELL + margin);
        clicks->ints[2 * i + 1] = (int)uniform(-margin, rows * CELL + margin);
    }
    for (int i = 2; i < 2 * size.a && size.data == DATA_EQUAL; i++) {
        clicks->ints[i] = clicks->ints[i % 2];
    }
    // So far off the page that a product, or a narrower type, would bring them round onto it.
    for (int i = 4; i < 2 * size.a && size.data == DATA_EXTREME; i += 3) {
        clicks->ints[i] += (i % 2 == 0 ? 1 : -1) * (1 << (16 + i % 15));
    }
    if (run()) {
        for (int cell = 0; cell < rows * columns; cell++) {
            expect(map, cell, 0, 0);
        }
        for (int i = 0; i < size.a; i++) {
            int x = clicks->ints[2 * i];
            int y = clicks->ints[2 * i + 1];
            if (x >= 0 && x < columns * CELL && y >= 0 && y < rows * CELL) {
                map->expected[y / CELL * columns + x / CELL]++;
            }
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1, 1, 1}, {2, 1, 2}, {6, 3, 2}, {100, 2, 3}},
                           .whole = {{1024, 4, 4}, {4096, 8, 16}},
                           .awkward = {{257, 1, 9},
                                       {1000, 7, 3},
                                       {1000, 7, 16, DATA_EXTREME},
                                       {1000, 7, 3, DATA_EQUAL},
                                       {5003, 37, 61}},
                           .large = {{1100003, 150, 200}}};
