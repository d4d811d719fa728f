// The starter fails with: wrong
#include "judge.h"

// A size is the count, the dimension, and how far the data lie from the origin.
static void try_case(Size size) {
    int dim = size.b;
    Array *rows = input("rows", FLOATS, size.a, dim);
    Array *query = input("query", FLOATS, 1, dim);
    Array *squares = input("squares", FLOATS, 1, size.a);
    Array *products = input("products", FLOATS, 1, size.a);
    Array *inside = output("inside", INTS, 1, size.a);
    number("count", size.a);
    number("dim", dim);
    for (int i = 0; i < size.a * dim; i++) {
        rows->floats[i] += (float)size.c;
        query->floats[i % dim] += i < dim ? (float)size.c : 0;
    }
    const float *q = query->floats;
    double query_square = number("query_square", (float)dot_product(q, 1, q, 1, dim).value);
    double limit = number("limit", dim / 2.0);
    for (int row = 0; row < size.a; row++) {
        const float *b = rows->floats + row * dim;
        squares->floats[row] = (float)dot_product(b, 1, b, 1, dim).value;
        // Each product errs by nearly all that it may, and in the direction that misleads.
        double error = 0.0079 * sqrt(query_square * squares->floats[row]);
        error *= squared_distance(b, q, dim).value <= limit ? -1 : 1;
        products->floats[row] = (float)(dot_product(b, 1, q, 1, dim).value + error);
    }
    if (run()) {
        int mistaken = 0;
        for (int row = 0; row < size.a; row++) {
            Sum distance = squared_distance(rows->floats + row * dim, q, dim);
            bool is_inside = distance.value <= limit;
            if (fabs(distance.value - limit) <= sum_tolerance(distance)) {
                is_inside = result(inside, row) == 1; // Rounding may take it either way.
            }
            expect(inside, row, is_inside, 0);
            mistaken += result(inside, row) == !is_inside;
        }
        require(mistaken == 0, "wrong", "Rows on the wrong side of the limit: %d.", mistaken);
    }
}

static void goals(Size size, const Counts *counts) {
    at_most("sectors loaded for each row", counts->global_load_sectors / size.a, 5);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1, 1}, {2, 1, 1000}, {4, 2, 1000}, {100, 3}},
                           .whole = {{256, 8, 3}, {1024, 16}},
                           .awkward = {{257, 33, 1}, {1000, 2, 100000}, {2003, 5, 30}},
                           .goals = goals,
                           .measured = {4096, 16},
                           .large = {{300007, 2, 3}},
                           .spread = true};
