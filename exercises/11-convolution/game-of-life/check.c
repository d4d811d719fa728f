// The starter fails with: uninitialized
#include "judge.h"

static void try_case(Size size) {
    int rows = size.a;
    int columns = size.b;
    Array *board = input("board", INTS, rows, columns);
    Array *next = output("next", INTS, rows, columns);
    number("rows", rows);
    number("columns", columns);
    for (int i = 0; i < rows * columns; i++) {
        board->ints[i] = board->ints[i] < 400;
    }
    if (run()) {
        for (int i = 0; i < rows * columns; i++) {
            int neighbours = -board->ints[i];
            for (int at = 0; at < 9; at++) {
                int y = i / columns + at / 3 - 1;
                int x = i % columns + at % 3 - 1;
                neighbours +=
                    y >= 0 && y < rows && x >= 0 && x < columns && board->ints[y * columns + x];
            }
            expect(next, i, neighbours == 3 || (neighbours == 2 && board->ints[i]), 0);
        }
    }
}

const Exercise EXERCISE = {try_case, ON_DEVICE, MATRIX_CASES,
                           .large = {{20011, 3}, {3, 20011}, {531, 547}}};
