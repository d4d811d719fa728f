// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *a = input("a", FLOATS, 1, size.a);
    Array *b = input("b", FLOATS, 1, size.a);
    Array *product = output("product", FLOATS, 1, 1);
    number("count", size.a);
    shape_data(a, size.data);
    shape_data(b, size.data);
    if (run()) {
        Sum sum = dot_product(a->floats, 1, b->floats, 1, size.a);
        expect(product, 0, sum.value, size.data == DATA_WHOLE ? 0 : sum_tolerance(sum));
    }
}

static void demands(Size size, const Reply *reply) {
    const Counts *counts = &reply->counts;
    demand(counts->shared_load_requests > 0, "No sum is read from shared memory.");
    demand(counts->global_atomics <= 2 * fmax(counts->blocks, size.a / 128.0) + 2,
           "%.0f blocks make %.0f atomics on global memory. Sum within each block first.",
           counts->blocks, counts->global_atomics);
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {100}},
                           .whole = {{1024}, {4096}},
                           .awkward = {{257}, {1000}, {1025}, {20011, .data = DATA_WHOLE}, {20011}},
                           .large = {{1100003, .data = DATA_WHOLE}},
                           .linear = true,
                           .demands = demands};
