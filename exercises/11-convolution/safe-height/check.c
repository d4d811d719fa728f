// The starter fails with: too-slow
#include "judge.h"

enum { REACH = 5 };

static void try_case(Size size) {
    int rows = size.a;
    int columns = size.b;
    Array *heights = input("heights", FLOATS, rows, columns);
    Array *floors = output("floors", FLOATS, rows, columns);
    scratch("scratch", FLOATS, rows, columns);
    number("rows", rows);
    number("columns", columns);
    shape_data(heights, size.data);
    for (int i = 0; i < rows * columns; i++) {
        heights->floats[i] -= 1; // Below the sea, where 0 is no place to start a maximum.
    }
    if (run()) {
        for (int i = 0; i < rows * columns; i++) {
            float most = -INFINITY;
            for (int y = i / columns - REACH; y <= i / columns + REACH; y++) {
                for (int x = i % columns - REACH; x <= i % columns + REACH; x++) {
                    if (y >= 0 && y < rows && x >= 0 && x < columns) {
                        most = fmaxf(most, heights->floats[y * columns + x]);
                    }
                }
            }
            expect(floors, i, most, 0);
        }
    }
}

static void goals(Size size, const Counts *counts) {
    double requests = counts->global_load_requests + counts->shared_load_requests;
    at_most("loads for each cell", requests * 32 / (size.a * size.b), 40);
}

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1, 1}, {2, 3}, {1, 12}, {2, 6, .data = DATA_FAR_BELOW}, {8, 13}},
    .whole = {{32, 32}, {16, 64, .data = DATA_RISING}, {16, 64, .data = DATA_FALLING}, {16, 64}},
    .awkward = {{1, 131}, {131, 1}, {33, 47}, {33, 47, .data = DATA_FAR_BELOW}, {21, 101}},
    .goals = goals,
    .measured = {32, 512},
    .timed = {1024, 1024},
    .large = {{8209, 2}, {2, 40001}},
    .spread = true};
