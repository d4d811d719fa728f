// Ending an endless loop, and naming it.
#include "machine/machine.h"

#include <inttypes.h>

// The loop that happens to be running may be a harmless one inside the culprit. So it watches a
// little longer, and names the outermost that goes round.
enum { OVERTIME = 20000 };

void budget_check(const Step *step, int target) {
    Launch *launch = step_launch(step);
    Budget *budget = &launch->budget;
    if (budget->used < budget->limit) {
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
    if (budget->overtime == OVERTIME || budget->used / 2 >= budget->limit) {
        stop_at_budget(
            budget->site,
            phrase("%s is still going round here, and no block of %s has ended in %" PRIu64
                   " instructions",
                   describe_thread(budget->block, budget->thread).text, launch->kernel->name,
                   budget->limit),
            "see that the loop's condition can become false (is its step 0, its counter "
            "unsigned, or its flag never set?); if it is just long, raise --budget");
    }
}
