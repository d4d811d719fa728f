// The interpreter: chooses one of a warp's paths, and carries out its instructions.
#include "check/unset.h"
#include "isa/isa.h"
#include "machine/machine.h"

// A path rests after this many rounds of a loop, so that whoever it may be waiting for gets a
// turn. A round in which it polled memory counts for more.
enum { TURN = 8192, POLLING_ROUND = 128 };

static uint64_t ticks; // What clock() and events read.

uint64_t clock_now(void) {
    return ticks;
}

void clock_advance(uint64_t more) {
    ticks += more;
}

void path_go_to(Path *path, int at) {
    const Instruction *instructions = path->frame->code->instructions;
    bool comes_round = instructions[at].rank <= instructions[path->at].rank;
    path->rank = comes_round ? instructions[at].loop_rank : instructions[at].rank;
    path->at = at;
    path->state = PATH_READY;
}

static Path *free_path(Warp *warp) {
    for (int at = 0; at < warp->path_count; at++) {
        if (warp->paths[at].lanes == 0) {
            return &warp->paths[at];
        }
    }
    return &warp->paths[warp->path_count++];
}

void path_add(Warp *warp, Mask lanes, Frame *frame, int at) {
    *free_path(warp) = (Path){lanes, PATH_READY, frame, at, frame->code->instructions[at].rank};
}

// Sends some of a path's lanes, but not all, another way.
static void path_split(Warp *warp, Path *path, Mask lanes, int at) {
    path->lanes &= ~lanes;
    Path *other = free_path(warp);
    *other = *path;
    other->lanes = lanes;
    path_go_to(other, at);
}

Mask lanes_where(const uint64_t *predicate, bool negated) {
    Mask lanes = 0;
    for (int lane = 0; lane < WARP; lane++) {
        lanes |= (Mask)(predicate[lane] & 1) << lane;
    }
    return negated ? ~lanes : lanes;
}

static bool all_are_equal(const uint64_t *values, Mask lanes) {
    if (lanes == ALL_LANES) {
        return values[0] == values[1] && memcmp(values, values + 1, sizeof(Lanes) - 8) == 0;
    }
    EACH_LANE(lane, lanes) {
        if (values[lane] != values[first_lane(lanes)]) {
            return false;
        }
    }
    return true;
}

void step_write(const Step *step, int result, const uint64_t *values) {
    bool is_condition = step->in->compute == isa_set_predicate || step->in->type.kind == 'p';
    if (result == 0 && !is_condition && !all_are_equal(values, step->lanes)) {
        step_counts(step)->of[COUNT_varying_lanes] += lane_count(step->lanes);
    }
    uint64_t *target = step->frame->registers[step->in->results[result]];
    if (step->lanes == step->warp->alive) { // What the other lanes hold no longer matters.
        memcpy(target, values, sizeof(Lanes));
        return;
    }
    EACH_LANE(lane, step->lanes) {
        target[lane] = values[lane];
    }
}

// Flips the first bit of the fraction, wherever floats are combined. A copy stays a copy.
static void spoil(const Instruction *in, uint64_t *values) {
    if (in->action == DO_COMPUTE && in->type.kind == 'f' && in->source_count > 1) {
        for (int lane = 0; lane < WARP; lane++) {
            values[lane] ^= (uint64_t)1 << (in->type.bits == 64 ? 51 : 22);
        }
    }
}

static void run_compute(const Step *step) {
    const uint64_t *sources[MOST_SOURCES];
    for (int source = 0; source < MOST_SOURCES; source++) {
        sources[source] = step_source(step, source);
    }
    if (step->frame->any_unset) {
        unset_follow(step);
    }
    Lanes results[MOST_RESULTS];
    step->in->compute(step->in, results, sources);
    if (rules.spoil_floats) {
        spoil(step->in, results[0]);
    }
    for (int result = 0; result < step->in->result_count; result++) {
        step_write(step, result, results[result]);
    }
}

static void run_constant(const Step *step, uint64_t value) {
    EACH_LANE(lane, step->lanes) {
        step->frame->registers[step->in->results[0]][lane] = value;
    }
    unset_clear_results(step);
}

// The instructions after which a path always goes on to the next. False for any other.
static inline bool run_straight(const Step *step) {
    switch (step->in->action) {
    case DO_COMPUTE:
    case DO_COPY:
    case DO_SELECT:
        run_compute(step);
        return true;
    case DO_LOAD:
        run_load(step);
        return true;
    case DO_STORE:
        run_store(step);
        return true;
    case DO_ATOMIC:
        run_atomic(step);
        return true;
    case DO_FENCE:
        order_fence(step);
        return true;
    case DO_ACTIVE_MASK:
        run_constant(step, step->lanes);
        return true;
    case DO_CLOCK:
        run_constant(step, ticks += 100); // So that waiting on the clock is soon over.
        return true;
    case DO_CACHE_POLICY: // There is no cache here.
        run_constant(step, 0);
        return true;
    case DO_ASYNC_COPY:
        run_async_copy(step);
        return true;
    case DO_ASYNC_COMMIT:
        copy_groups_commit(step);
        return true;
    case DO_ASYNC_WAIT:
        copy_groups_wait(step, step_source(step, 0)[first_lane(step->lanes)]);
        return true;
    case DO_ASYNC_WAIT_ALL:
        copy_groups_commit(step);
        copy_groups_wait(step, 0);
        return true;
    case DO_SLEEP:
        step->warp->polled = true;
        return true;
    default:
        return step->in->action == DO_NOTHING;
    }
}

static int branch_target(const Step *step, int lane) {
    const Instruction *in = step->in;
    if (in->action == DO_BRANCH) {
        return in->target;
    }
    uint64_t entry = smaller((uint32_t)step_source(step, 0)[lane], in->target_count - 1);
    return step->frame->code->extras.at[in->target + entry];
}

static void run_branch(const Step *step, Path *path) {
    int target = branch_target(step, first_lane(step->lanes));
    if (step->in->action == DO_BRANCH_TABLE) {
        unset_require(step, step->in->sources[0]);
        Mask others = 0;
        EACH_LANE(lane, step->lanes) {
            others |= (Mask)(branch_target(step, lane) != target) << lane;
        }
        if (others != 0) { // They come back to the table, and take their own entries.
            path->lanes &= ~others;
            path_add(step->warp, others, step->frame, path->at);
            step_counts(step)->of[COUNT_divergent_branches]++;
        }
    }
    if (target <= path->at) {
        budget_check(step, target);
    }
    path_go_to(path, target);
}

static _Noreturn void stop_at_unsupported(const Step *step) {
    const Statement *statement = step->in->statement;
    Phrase special = phrase("%s", "");
    for (size_t at = 0; at < statement->terms.count; at++) {
        const char *name = statement->terms.at[at].name;
        special = phrase("%s %s", special.text, name != NULL ? name : "#");
    }
    stop_unsupported(step_site(step),
                     phrase("warpsim cannot run the instruction '%s%s' in the kernel %s",
                            statement->opcode, special.text, step_launch(step)->kernel->name),
                     rules.by_program
                         ? "write this line without that feature"
                         : "write this line without that feature, or run the program on a GPU");
}

// The instructions that decide where a path goes, or make it wait. All its lanes take part.
static void run_control(const Step *step, Path *path) {
    switch (step->in->action) {
    case DO_BRANCH:
    case DO_BRANCH_TABLE:
        run_branch(step, path);
        break;
    case DO_CALL:
        run_call(step, path);
        break;
    case DO_RETURN:
    case DO_EXIT:
        run_return(step, path);
        break;
    case DO_TRAP:
        fprintf(stderr, "%s: note: %s traps, which ends the kernel\n",
                site_text(step_site(step)).text, step_thread(step, first_lane(step->lanes)).text);
        step_launch(step)->error = cudaErrorLaunchFailure;
        break;
    case DO_BARRIER:
        if (HAS(step->in, arrive)) {
            arrive_at_barrier(step);
            path_go_to(path, path->at + 1);
        } else {
            path->state = PATH_AT_BARRIER;
        }
        break;
    case DO_LOAD_MATRICES:
    case DO_LOAD_FRAGMENT:
    case DO_STORE_FRAGMENT:
    case DO_MULTIPLY_FRAGMENTS:
        arrive_at_matrix(step->warp, path);
        break;
    case DO_UNSUPPORTED:
        stop_at_unsupported(step);
    default:
        path->state = exchange_alone(step->warp, path) ? PATH_READY : PATH_AT_EXCHANGE;
    }
}

// Runs a path up to the next place where it might meet, or give way to, another.
static void run_stretch(Warp *warp, Path *path) {
    Launch *launch = warp->block->launch;
    Step step = path_step(warp, path);
    int lanes = lane_count(path->lanes);
    for (; !launch->error; step.in++, path->at++) {
        step.lanes = path->lanes;
        Counts *counts = step_counts(&step);
        counts->of[COUNT_instructions]++;
        counts->of[COUNT_lane_instructions] += lanes;
        launch->budget.used++;
        ticks++;

        if (step.in->guarded) {
            unset_require(&step, step.in->guard);
            step.lanes &=
                lanes_where(operand_lanes(step.frame, step.in->guard), step.in->guard_negated);
            counts->of[COUNT_branches] += step.in->action == DO_BRANCH;
        }
        if (step.lanes != 0 && !run_straight(&step)) {
            if (step.lanes != path->lanes) {
                counts->of[COUNT_divergent_branches] += step.in->action == DO_BRANCH;
                path_split(warp, path, path->lanes & ~step.lanes, path->at + 1);
            }
            run_control(&step, path);
            return;
        }
        if (step.in[1].starts_block || warp->pause > 0) {
            path_go_to(path, path->at + 1);
            return;
        }
    }
}

static bool runs_before(const Path *path, const Path *other) {
    return path->frame->depth != other->frame->depth ? path->frame->depth > other->frame->depth
                                                     : path->rank < other->rank;
}

// The ready path that is least far along. Any others at the same place join it.
static Path *choose_path(Warp *warp) {
    Path *chosen = NULL;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->lanes != 0 && path->state == PATH_READY &&
            (!chosen || runs_before(path, chosen))) {
            chosen = path;
        }
    }
    for (Path *path = warp->paths; chosen && path < warp->paths + warp->path_count; path++) {
        if (path != chosen && path->frame == chosen->frame && path->at == chosen->at) {
            chosen->lanes |= path->lanes;
            path->lanes = 0;
        }
    }
    while (warp->path_count > 0 && warp->paths[warp->path_count - 1].lanes == 0) {
        warp->path_count--;
    }
    return chosen;
}

static bool has_come_round(const Path *path) {
    return path->lanes != 0 && path->state == PATH_READY &&
           path->rank != path->frame->code->instructions[path->at].rank;
}

// Between its turns a path keeps the rest of its warp waiting, as on a GPU, unless it is polling:
// then the lanes that it waits for may be among them.
bool warp_run(Warp *warp) {
    Launch *launch = warp->block->launch;
    warp->pause -= warp->pause > 0;
    if (warp->pause > 0) {
        return true;
    }
    for (int at = 0; at < warp->path_count; at++) {
        PathState *state = &warp->paths[at].state;
        *state = *state == PATH_RESTING ? PATH_READY : *state;
    }
    bool moved = false;
    bool resting = false;
    for (; !launch->error && warp->pause == 0; moved = true) {
        Path *path = choose_path(warp);
        if (path == NULL) {
            if (exchange_among_paths(warp, !resting) || (!resting && give_up_at_matrix(warp))) {
                continue;
            }
            break;
        }
        run_stretch(warp, path);
        if (!has_come_round(path)) {
            continue;
        }
        bool polled = warp->polled;
        warp->polled = false;
        warp->turn_used += polled ? POLLING_ROUND : 1;
        if (warp->turn_used < TURN) {
            continue;
        }
        warp->turn_used = 0;
        if (!polled) {
            return true;
        }
        path->state = PATH_RESTING;
        warp->block->spinning = resting = true;
    }
    warp->turn_used = warp->pause > 0 ? warp->turn_used : 0; // A pause does not end its turn.
    return moved;
}
