// The starter fails with: never-written
#include "judge.h"

static bool comes_before(const float *scores, int a, int b) {
    return scores[a] < scores[b] || (scores[a] == scores[b] && a < b);
}

// The best that comes after `last`, which is -1 at first.
static int next_best(const float *scores, int count, int last) {
    int best = -1;
    for (int at = 0; at < count; at++) {
        if ((last < 0 || comes_before(scores, last, at)) &&
            (best < 0 || comes_before(scores, at, best))) {
            best = at;
        }
    }
    return best;
}

static void try_case(Size size) {
    int columns = size.b;
    int k = size.c;
    Array *scores = input("scores", FLOATS, size.a, columns);
    Array *best = output("best", INTS, size.a, k);
    number("rows", size.a);
    number("columns", columns);
    number("k", k);
    shape_data(scores, size.data);
    for (int i = 0; i < size.a * columns && size.data == DATA_USUAL; i++) { // Many are equal.
        scores->floats[i] = floorf(scores->floats[i] * (float)columns / 4) / 8;
    }
    for (int i = 0; i < size.a * columns && size.data == DATA_EXTREME; i += 256) {
        scores->floats[i] -= 2; // One thread of a warp, or of a block, meets all of the best.
    }
    if (run()) {
        bool all_right = true; // Only the first wrong one is explained.
        for (int row = 0; row < size.a; row++) {
            const float *own = scores->floats + row * columns;
            for (int place = row * k, wanted = -1; place < (row + 1) * k; place++) {
                wanted = next_best(own, columns, wanted);
                expect(best, place, wanted, 0);
                int chosen = (int)result(best, place);
                bool is_tie = chosen > wanted && chosen < columns && own[chosen] == own[wanted];
                require_lowest_of_tie(best, place, wanted, all_right && is_tie);
                all_right &= chosen == wanted;
            }
        }
    }
}

const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1, 1, 1},
              {1, 5, 3},
              {1, 5, 3, DATA_FAR_ABOVE},
              {1, 5, 3, DATA_FAR_BELOW},
              {2, 6, 6},
              {4, 30, 8}},
    .whole = {{4, 32, 32},
              {2, 256, 32, DATA_EQUAL},
              {2, 256, 32, DATA_FALLING},
              {2, 256, 32, DATA_RISING},
              {8, 256, 16}},
    .awkward = {{5, 33, 1},
                {3, 100, 31},
                {3, 100, 31, DATA_FAR_ABOVE},
                {3, 100, 31, DATA_CLOSE},
                {33, 300, 10}},
    .large = {{1, 9001, 32, DATA_EXTREME}, {1, 70001, 5, DATA_FALLING}, {5003, 2, 1}}};
