// The starter fails with: never-written
#include "judge.h"

enum { LABELS = 10, MOST_K = 16 };

static int classify(const Array *known, const Array *labels, const float *query, int k) {
    double *distances = host_allocate(known->rows * sizeof(double));
    for (int row = 0; row < known->rows; row++) {
        distances[row] =
            squared_distance(known->floats + row * known->columns, query, known->columns).value;
    }
    int votes[LABELS] = {0};
    for (int round = 0; round < k; round++) {
        int nearest = 0;
        for (int row = 0; row < known->rows; row++) {
            nearest = distances[row] < distances[nearest] ? row : nearest;
        }
        votes[labels->ints[nearest]]++;
        distances[nearest] = INFINITY;
    }
    free(distances);
    int winner = 0;
    for (int label = 0; label < LABELS; label++) {
        winner = votes[label] > votes[winner] ? label : winner;
    }
    return winner;
}

// Few different coordinates make many ties. Random labels make every neighbour's vote matter.
static void make_whole(Array *array, float scale) {
    for (int i = 0; i < array->rows * array->columns; i++) {
        array->floats[i] = scale * floorf(4 * array->floats[i]);
    }
}

static void try_case(Size size) {
    Array *known = input("known", FLOATS, size.a, size.c);
    Array *labels = input("labels", INTS, 1, size.a);
    Array *unknown = input("unknown", FLOATS, size.b, size.c);
    Array *guesses = output("guesses", INTS, 1, size.b);
    number("count", size.a);
    number("queries", size.b);
    number("dim", size.c);
    int k = (int)number("k", size.a <= 4 ? 1 + size.a / 2 : 1 + (size.a - 1) % MOST_K);
    float scale = size.data == DATA_FAR_ABOVE ? 128 : 1;
    make_whole(known, scale);
    make_whole(unknown, scale);
    for (int i = 0; i < (size.a - k) * size.c && size.data == DATA_EXTREME; i++) {
        known->floats[i] += 100; // The nearest rows are the very last.
    }
    for (int row = 0; row < size.a; row++) {
        labels->ints[row] %= LABELS;
    }
    if (run()) {
        for (int query = 0; query < size.b; query++) {
            expect(guesses, query, classify(known, labels, unknown->floats + query * size.c, k), 0);
        }
    }
}

// One thread of a block may do the choosing: that is slow, but a fair first design.
const Exercise EXERCISE = {
    try_case,
    ON_DEVICE,
    .small = {{1, 1, 1}, {4, 2, 1}, {4, 3, 2}, {20, 9, 8, DATA_FAR_ABOVE}, {53, 20, 3}},
    .whole = {{128, 32, 2}, {256, 32, 4}},
    .awkward = {{17, 135, 2}, {131, 9, 37}, {1027, 7, 7}, {263, 41, 6}},
    .fewest_lanes = 1.1,
    .large = {{70002, 2, 1, DATA_EXTREME}, {2, 5003, 1}, {20, 3, 1100}}};
