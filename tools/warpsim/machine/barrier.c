// __syncthreads and its relatives, and what can go wrong at them.
#include "check/unset.h"
#include "machine/machine.h"

typedef struct Gathering {
    int threads, true_votes;
    int expected; // 0 means the whole block.
    Step first;
    Step stranger; // Lanes at another line's barrier, if any.
} Gathering;

static int barrier_of(const Step *step) {
    return (int)(step_source(step, 0)[first_lane(step->lanes)] % BARRIERS);
}

// The sources are the barrier's number, perhaps a count of threads, and for bar.red a predicate.
static int expected_at(const Step *step) {
    bool has_count = step->in->source_count - step->in->result_count == 2;
    return has_count ? (int)(uint32_t)step_source(step, 1)[first_lane(step->lanes)] : 0;
}

void arrive_at_barrier(const Step *step) {
    step->warp->block->arrived[barrier_of(step)] += lane_count(step->lanes);
}

static void gather(Gathering *gathering, Step step) {
    if (gathering->threads == 0) {
        gathering->first = step;
        gathering->expected = expected_at(&step);
    } else if (step.in != gathering->first.in && gathering->stranger.lanes == 0) {
        gathering->stranger = step;
    }
    gathering->threads += lane_count(step.lanes);
    if (step.in->result_count > 0) {
        int last = step.in->source_count - 1;
        unset_require(&step, step.in->sources[last]);
        Mask votes = lanes_where(step_source(&step, last), step.in->negated >> last & 1);
        gathering->true_votes += lane_count(votes & step.lanes);
    }
}

static void report_strangers(const Gathering *gathering) {
    const Step *first = &gathering->first;
    const Step *stranger = &gathering->stranger;
    const Kernel *kernel = step_launch(first)->kernel;
    first_time("leavers in %p", (void *)kernel); // Any that follow have the same cause.
    if (first_time("strangers in %p", (void *)kernel)) {
        finding(KIND_BARRIER, step_site(first),
                "%s waits at this barrier while %s waits at another",
                step_thread(first, first_lane(first->lanes)).text,
                step_thread(stranger, first_lane(stranger->lanes)).text);
        note(step_site(stranger), "this is the other barrier");
        cure("every thread of a block must reach the same __syncthreads(): move it out of the if, "
             "or out of the loop whose count differs between threads");
    }
}

static void report_leavers(const Block *block, const Step *step, int missing) {
    int warp = 0;
    while (block->warps[warp].alive == ALL_LANES) {
        warp++;
    }
    if (first_time("leavers in %p", (void *)block->launch->kernel)) {
        warning(KIND_BARRIER, step_site(step),
                "%d %s of the block left the kernel without reaching this barrier", missing,
                missing == 1 ? "thread" : "threads");
        note(0, "the first is %s; today's GPUs let the rest go on, but CUDA does not promise that",
             describe_thread(block->number, warp * WARP + first_lane(~block->warps[warp].alive))
                 .text);
        cure("keep __syncthreads() outside every if, and do not return before it: put the if "
             "round the work instead");
    }
}

static void let_go(Warp *warp, Path *path, const Gathering *gathering) {
    Step step = path_step(warp, path);
    int votes = gathering->true_votes;
    uint64_t result = HAS(step.in, popc)  ? votes
                      : HAS(step.in, and) ? votes == gathering->threads
                                          : votes > 0;
    EACH_LANE(lane, step.in->result_count > 0 ? step.lanes : 0) {
        step.frame->registers[step.in->results[0]][lane] = result;
    }
    unset_clear_results(&step);
    path_go_to(path, path->at + 1);
}

#define EACH_WAITING_PATH(block, warp, path)                                                       \
    for (Warp *warp = (block)->warps; warp < (block)->warps + (block)->warp_count; warp++)         \
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)              \
            if (path->lanes != 0 && path->state == PATH_AT_BARRIER)

static bool release(Block *block, int barrier, const Gathering *gathering, int alive) {
    const Launch *launch = block->launch;
    bool whole_block = gathering->expected == 0;
    int arrived = block->arrived[barrier];
    int needed = whole_block ? alive : (int)smaller(gathering->expected, alive + arrived);
    if (gathering->threads == 0 || gathering->threads + arrived < needed) {
        return false;
    }
    int missing = (int)(launch->block[0] * launch->block[1] * launch->block[2]) - alive;
    if (whole_block && gathering->stranger.lanes != 0) {
        report_strangers(gathering);
    } else if (whole_block && missing > 0) {
        report_leavers(block, &gathering->first, missing);
    }
    step_counts(&gathering->first)->of[COUNT_barriers]++;
    trace_barrier(&gathering->first);
    block->arrived[barrier] = 0;
    order_barrier(block);
    EACH_WAITING_PATH(block, warp, path) {
        Step step = path_step(warp, path);
        if (barrier_of(&step) == barrier) {
            let_go(warp, path, gathering);
        }
    }
    return true;
}

// Threads that have left the kernel count as having arrived, as they do on a GPU.
bool release_barriers(Block *block) {
    Gathering gatherings[BARRIERS] = {0};
    EACH_WAITING_PATH(block, warp, path) {
        Step step = path_step(warp, path);
        gather(&gatherings[barrier_of(&step)], step);
    }
    int alive = 0;
    for (int warp = 0; warp < block->warp_count; warp++) {
        alive += lane_count(block->warps[warp].alive);
    }
    for (int barrier = 0; barrier < BARRIERS; barrier++) {
        if (release(block, barrier, &gatherings[barrier], alive)) {
            return true;
        }
    }
    return false;
}

void report_deadlock(Block *block) {
    EACH_WAITING_PATH(block, warp, path) {
        Step step = path_step(warp, path);
        if (!block->launch->error) {
            finding(KIND_BARRIER, step_site(&step),
                    "%s waits here for ever: the threads that it waits for are at other barriers",
                    step_thread(&step, first_lane(step.lanes)).text);
            cure("give every thread that a barrier counts the same barrier number");
        }
        block->launch->error = cudaErrorLaunchFailure;
    }
}
