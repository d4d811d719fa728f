// The starter fails with: too-slow
#include "judge.h"

// The scores are as misleading as they may be: the nearest row's is too high, and most are too low.
static void make_scores(float *scores, const Array *rows, const float *query, double error,
                        bool lowered) {
    int dim = rows->columns;
    double constant = lowered ? dot_product(query, 1, query, 1, dim).value : 0;
    int nearest = 0;
    for (int row = 0; row < rows->rows; row++) {
        scores[row] =
            (float)(squared_distance(rows->floats + row * dim, query, dim).value - constant);
        nearest = scores[row] < scores[nearest] ? row : nearest;
    }
    for (int row = 0; row < rows->rows; row++) {
        scores[row] += (float)(error * (row == nearest ? 0.99 : uniform(-0.99, -0.8)));
    }
}

static void try_case(Size size) {
    int count = size.a;
    int dim = size.c;
    Array *rows = input("rows", FLOATS, count, dim);
    Array *queries = input("queries", FLOATS, size.b, dim);
    Array *scores = input("scores", FLOATS, size.b, count);
    Array *nearest = output("nearest", INTS, 1, size.b);
    number("count", count);
    number("m", size.b);
    number("dim", dim);
    float scale = size.data == DATA_USUAL ? 1 : 0x1p28f; // Scores are then far from 0 too.
    double error = number("error", dim / 128.0 * scale * scale);
    for (int i = 0; i < count * dim; i++) {
        rows->floats[i] *= scale;
    }
    for (int i = 0; i < size.b * dim; i++) {
        queries->floats[i] *= scale;
    }
    for (int i = (count - count / 4) * dim; i < count * dim; i++) { // A quarter are duplicates.
        rows->floats[i] = rows->floats[i - count / 2 * dim];
    }
    for (int query = 0; query < size.b; query++) {
        make_scores(scores->floats + (size_t)query * count, rows, queries->floats + query * dim,
                    error, size.data != DATA_FAR_ABOVE);
    }
    if (run()) {
        expect_nearest(nearest, queries, rows);
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("sectors loaded for 32 scores", counts->global_load_sectors * 32 / (size.a * size.b),
            30);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1, 1, 1},
                                     {3, 1, 2},
                                     {4, 2, 2},
                                     {9, 4, 3, DATA_FAR_ABOVE},
                                     {9, 4, 3, DATA_FAR_BELOW},
                                     {20, 4, 3}},
                           .whole = {{32, 8, 4}, {256, 16, 8}},
                           .awkward = {{33, 5, 1}, {100, 3, 33}, {203, 61, 5}},
                           .goals = goals,
                           .measured = {1024, 64, 16},
                           .timed = {4096, 512, 32},
                           .large = {{70001, 1, 8}, {2, 5003, 1}},
                           .spread = true};
