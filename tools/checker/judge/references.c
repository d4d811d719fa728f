// Sums with their tolerances, goals, and the reference answers that exercises share.
#include "trial.h"

void add(Sum *sum, double term) {
    sum->value += term;
    sum->magnitude += fabs(term);
    sum->terms++;
}

// A term takes up to three roundings to make, and then goes through at most one for each other
// term. Past a few hundred terms that bound would let a missing term hide; but errors of random
// sign grow as the square root, and eight times that is still beyond any order's reach.
double sum_tolerance(Sum sum) {
    return rounding_error(3 + fmin(sum.terms, 8 * sqrt(sum.terms)), sum.magnitude);
}

// Tensor cores cut their sums off, which loses twice what rounding does, and a float that is split
// into two tf32 numbers loses its last two bits as well.
double tensor_tolerance(Sum sum) {
    return 3 * sum_tolerance(sum);
}

void expect_sum(Array *array, size_t index, Sum sum) {
    expect(array, index, sum.value, sum_tolerance(sum));
}

Sum dot_product(const float *a, size_t a_step, const float *b, size_t b_step, int count) {
    Sum sum = {0};
    for (int at = 0; at < count; at++) {
        add(&sum, (double)a[at * a_step] * b[at * b_step]);
    }
    return sum;
}

Sum dot_rows(const Array *a, int a_row, const Array *b, int b_row) {
    Sum sum = {0};
    for (size_t at = 0, count = a->columns; at < count; at++) {
        add(&sum, element_of(a, a->bytes, a_row * count + at) *
                      element_of(b, b->bytes, b_row * count + at));
    }
    return sum;
}

Sum squared_distance(const float *a, const float *b, int dim) {
    Sum sum = {0};
    for (int at = 0; at < dim; at++) {
        double difference = (double)a[at] - b[at];
        add(&sum, difference * difference);
    }
    return sum;
}

void name_product_sizes(Size size) {
    number("m", size.a);
    number("n", size.b);
    number("k", size.c);
}

void expect_product(Array *c, const Array *a, const Array *b) {
    for (size_t row = 0; row < (size_t)c->rows; row++) {
        for (int column = 0; column < c->columns; column++) {
            expect_sum(c, row * c->columns + column,
                       dot_product(a->floats + row * a->columns, 1, b->floats + column, b->columns,
                                   a->columns));
        }
    }
}

void require_lowest_of_tie(const Array *indices, size_t index, int best, bool is_tie) {
    require(!is_tie || result(indices, index) == best, "tie",
            "Numbers %.0f and %d are equally good, and a tie must go to the lower index.",
            result(indices, index), best);
}

void expect_nearest(Array *nearest, const Array *rows, const Array *candidates) {
    int dim = rows->columns;
    bool all_right = true; // Only the first wrong one is explained.
    for (size_t row = 0; row < (size_t)rows->rows; row++) {
        Sum least = {.value = INFINITY};
        Sum chosen = {.value = INFINITY};
        int best = 0;
        for (int at = 0; at < candidates->rows; at++) {
            Sum distance = squared_distance(rows->floats + row * dim,
                                            candidates->floats + (size_t)at * dim, dim);
            chosen = at == result(nearest, row) ? distance : chosen;
            if (distance.value < least.value) {
                least = distance;
                best = at;
            }
        }
        double gap = chosen.value - least.value;
        bool as_good = gap > 0 && gap <= 2 * sum_tolerance(least);
        expect(nearest, row, as_good ? result(nearest, row) : best, 0);
        require_lowest_of_tie(nearest, row, best, all_right && gap == 0);
        all_right &= !is_wrong(nearest, row);
    }
}

void require_variety(const Array *inputs) {
    size_t count = element_count(inputs);
    size_t dull = 0;
    for (size_t index = 1; index < count; index++) {
        double value = result(inputs, index);
        dull += value == result(inputs, index - 1) || value == 0 || value == 1;
    }
    require(count < 5 || dull < count / 4 + 2, "dull-inputs",
            "%zu of the %zu elements of '%s' are 0, 1, or the same as the one before. A wrong "
            "kernel can pass on those.",
            dull + 1, count, inputs->name);
}

// On a GPU, all that is known is how long the whole call took.
void expect_time(Array *times, size_t index, double least, double most) {
    const Reply *reply = last_reply();
    double low = reply->simulated ? least * reply->counts.instructions / 1e6 * 0.95 : 0;
    double high =
        reply->simulated ? most * reply->counts.instructions / 1e6 * 1.05 + 4e-6 : reply->ms;
    double time = result(times, index);
    require(isnan(time) || (time >= low && time <= high), "wrong-time",
            "%s[%zu] is %.3g, but that work took between %.3g and %.3g ms%s.", times->name, index,
            time, low, high, reply->simulated ? " of warpsim's made-up time" : "");
    expect(times, index, (low + high) / 2, isnan(time) ? 0 : INFINITY);
}

void expect_launch_time(Array *times, size_t index, double least_work) {
    const Reply *reply = last_reply();
    double time = result(times, index);
    double nearest = INFINITY;
    for (int back = 0; back < WARPSIM_LAUNCHES_KEPT; back++) {
        double ms = reply->launches[back].ticks / 1e6;
        if (reply->launches[back].lane_instructions >= least_work &&
            (isinf(nearest) || fabs(ms - time) < fabs(nearest - time))) {
            nearest = ms;
        }
    }
    if (!reply->simulated || isnan(time)) {
        expect_time(times, index, 0, 1);
        return;
    }
    require(isfinite(nearest), "wrong-time", "No launch does the work that %s[%zu] is to time.",
            times->name, index);
    require(!(fabs(time - nearest) > 0.05 * nearest + 4e-6), "wrong-time",
            "%s[%zu] is %.3g, but the launch took %.3g ms of warpsim's made-up time. %s",
            times->name, index, time, nearest,
            time < nearest ? "Had it ended when the clock was stopped?"
                           : "Is a copy, or another launch, being timed with it?");
    expect(times, index, time, 0);
}

static void goal(bool met, const char *what, double value, const char *bound, double limit) {
    tell(met ? NULL : "too-slow", "%s: %s: %.*f, and the goal is %s %.*f", met ? "Met" : "Not yet",
         what, value == floor(value) ? 0 : 2, value, bound, limit == floor(limit) ? 0 : 2, limit);
}

void at_most(const char *what, double value, double limit) {
    goal(value <= limit, what, value, "at most", limit);
}

void at_least(const char *what, double value, double limit) {
    goal(value >= limit, what, value, "at least", limit);
}

double passes_per_shared_access(const Counts *counts) {
    return 1 + (counts->shared_load_conflicts + counts->shared_store_conflicts) /
                   fmax(counts->shared_load_requests + counts->shared_store_requests, 1);
}

double lanes_per_instruction(const Counts *counts) {
    return counts->lane_instructions / fmax(counts->instructions, 1);
}

double steps_per_turn(const Counts *counts) {
    return (counts->copies + counts->launches) / fmax(counts->turns_modelled, 1);
}
