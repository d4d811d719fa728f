// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *positions = in_place("positions", FLOATS, 1, size.a);
    Array *speeds = input("speeds", FLOATS, 1, size.a);
    double seconds = number("seconds", uniform(1, 3));
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            expect(positions, i, positions->floats[i] + speeds->floats[i] * seconds,
                   rounding_error(2, 1 + seconds));
        }
    }
}

static void demands(Size size, const Reply *reply) {
    (void)size;
    demand(reply->counts.managed_pages_modelled + reply->counts.bytes_stored_to_host == 0,
           "The kernel works on managed or pinned memory. Use cudaMalloc.");
}

const Exercise EXERCISE = {try_case, ON_HOST, VECTOR_CASES, LONG_VECTOR, .demands = demands};
