// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *temperatures = input("temperatures", FLOATS, size.a, size.b);
    Array *highs = output("highs", FLOATS, size.a, size.b);
    number("rows", size.a);
    number("columns", size.b);
    shape_data(temperatures, size.data);
    if (run()) {
        double high = 0;
        for (int i = 0; i < size.a * size.b; i++) {
            high = fmax(i % size.b == 0 ? -INFINITY : high, temperatures->floats[i]);
            expect(highs, i, high, 0);
        }
    }
}

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1, 1},
              {2, 3},
              {2, 3, .data = DATA_FAR_BELOW},
              {3, 2},
              {9, 13},
              {9, 13, .data = DATA_RISING}},
    .whole = {{32, 32}, {2, 4096, .data = DATA_FALLING}, {2, 4096, .data = DATA_RISING}, {256, 64}},
    .awkward = {{1, 131},
                {131, 1},
                {33, 47, .data = DATA_FAR_BELOW},
                {3, 1100},
                {3, 1100, .data = DATA_RISING},
                {3, 1100, .data = DATA_FALLING},
                {3, 1100, .data = DATA_FAR_BELOW},
                {1030, 3},
                {301, 67}},
    .large = {{1, 70001, .data = DATA_RISING}, {1, 70001}, {20011, 2}, {300007, 1}}};
