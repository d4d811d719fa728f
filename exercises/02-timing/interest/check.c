// The starter fails with: too-slow
#include "judge.h"

static void try_case(Size size) {
    Array *balances = in_place("balances", FLOATS, 1, size.a);
    number("count", size.a);
    double years = number("years", size.a == 5 ? 1 : size.a > 1e6 ? 2 : 2 + size.a % 11);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double grown = balances->floats[i] * pow(1.05f, years);
            expect(balances, i, grown, rounding_error(2 * years, grown));
        }
    }
}

static void goals(Size size, const Counts *counts) {
    // Pinned and managed memory cross the same bus as copies do.
    at_most("bytes moved between host and device",
            counts->bytes_to_device + counts->bytes_to_host + counts->bytes_stored_to_host,
            8.0 * size.a);
}

const Exercise EXERCISE = {
    try_case,           ON_HOST,     VECTOR_CASES,  .goals = goals, .measured = {8192},
    .timed = {1 << 22}, LONG_VECTOR, .spread = true};
