// The starter fails with: never-written
#include "judge.h"

static int nearest_inside(int at, int count) {
    return at < 0 ? 0 : at < count ? at : count - 1;
}

static void try_case(Size size) {
    int rows = size.a;
    int columns = size.b;
    Array *picture = input("picture", FLOATS, rows, columns);
    Array *edges = output("edges", FLOATS, rows, columns);
    number("rows", rows);
    number("columns", columns);
    if (run()) {
        static const double ACROSS[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
        for (int i = 0; i < rows * columns; i++) {
            Sum across = {0};
            Sum down = {0};
            for (int tap = 0; tap < 9; tap++) {
                int y = nearest_inside(i / columns + tap / 3 - 1, rows);
                int x = nearest_inside(i % columns + tap % 3 - 1, columns);
                add(&across, ACROSS[tap / 3][tap % 3] * picture->floats[y * columns + x]);
                add(&down, ACROSS[tap % 3][tap / 3] * picture->floats[y * columns + x]);
            }
            expect(edges, i, fabs(across.value) + fabs(down.value),
                   sum_tolerance(across) + sum_tolerance(down));
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES,
                           .large = {{20011, 3}, {3, 20011}, {531, 547}}};
