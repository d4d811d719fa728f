// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *values = in_place("values", FLOATS, 1, size.a);
    Array *ms = output("ms", FLOATS, 1, 2);
    number("count", size.a);
    if (run()) {
        for (int i = 0; i < size.a; i++) {
            double decayed = values->floats[i] * pow(0.999f, 500);
            expect(values, i, decayed, rounding_error(500, decayed));
        }
        expect_launch_time(ms, 0, 100.0 * size.a);
        expect_launch_time(ms, 1, 400.0 * size.a);
        // Each launch has some work besides its rounds, so their times are not just 1 to 4.
        require(!last_reply()->simulated || !(1.5 * result(ms, 0) > result(ms, 1)), "wrong-time",
                "ms[0] is to be the time of 100 rounds, and ms[1] that of 400.");
    }
}

static void demands(Size size, const Reply *reply) {
    (void)size;
    demand(reply->counts.event_times >= 2, "The two times do not both come from CUDA's events.");
}

const Exercise EXERCISE = {try_case,       ON_HOST,           VECTOR_CASES, .large = {{100003}},
                           .linear = true, .demands = demands};
