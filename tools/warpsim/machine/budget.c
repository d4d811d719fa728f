// Ending an endless loop, and naming it; and giving up on work that is too long.
#include "machine/machine.h"

#include <inttypes.h>

// The loop that happens to be running may be a harmless one inside the culprit. So it watches a
// little longer, and names the outermost that goes round.
enum { OVERTIME = 20000 };

#define LOOP_CURE                                                                                  \
    "see that the loop's condition can become false (is its step 0, its counter unsigned, or its " \
    "flag never set?); if it is just long, "

void allowance_check(const Launch *launch, double still_to_come) {
    if ((double)(clock_now() - launch->started_at) + still_to_come > rules.allowance) {
        stop_at_allowance(phrase("%s takes too long to simulate", launch->kernel->name));
    }
}

void budget_check(const Step *step, int target) {
    Launch *launch = step_launch(step);
    Budget *budget = &launch->budget;
    allowance_check(launch, 0);
    uint64_t used = budget->used / (is_interleaved(launch) ? INTERLEAVED_BLOCKS : 1);
    if (used < budget->limit) {
        return;
    }
    int depth = step->frame->depth;
    int rank = step->frame->code->instructions[target].rank;
    if (budget->overtime++ == 0 || depth < budget->depth ||
        (depth == budget->depth && rank < budget->rank)) {
        budget->depth = depth;
        budget->rank = rank;
        budget->site = step_site(step);
        budget->block = step->warp->block->number;
        budget->thread = step->warp->first_thread + first_lane(step->lanes);
    }
    if (budget->overtime == OVERTIME || used / 2 >= budget->limit) {
        stop_at_budget(
            budget->site,
            phrase("%s is still going round here, and no block of %s has ended in %" PRIu64
                   " instructions",
                   describe_thread(budget->block, budget->thread).text, launch->kernel->name,
                   budget->limit),
            rules.by_program ? LOOP_CURE "share its work among more blocks"
                             : LOOP_CURE "raise --budget");
    }
}
