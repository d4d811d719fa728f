// The simulated GPU while it runs a kernel.
//
// A launch runs blocks, a block is warps, and a warp is paths: groups of lanes that are at the
// same instruction. A step is one instruction carried out by one path.
#pragma once

#include "base/rules.h"
#include "check/copy_groups.h"
#include "check/order.h"
#include "check/signals.h"
#include "check/thread_order.h"
#include "machine/interleaving.h"
#include "memory/region.h"
#include "ptx/code.h"
#include "report/counters.h"
#include "report/findings.h"

#include <driver_types.h>

enum { MOST_THREADS = 1024, BARRIERS = 16 };

typedef struct Kernel {
    Function *function;
    const char *name;
    LIST(int) shared_variables; // Symbols, also those of the functions that it calls.
    uint64_t static_shared_bytes, most_dynamic_shared_bytes;
    bool has_loop; // Or a call, which may hold one.
    Tally *tally;
} Kernel;

// How long a launch may go without a block ending.
typedef struct Budget {
    uint64_t limit, used; // Warp instructions.
    int overtime;         // Loops seen since the limit was passed.
    int depth, rank;      // Of the outermost of those,
    Site site;            // and where it is.
    uint32_t block, thread;
} Budget;

typedef struct Launch {
    Kernel *kernel;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
    uint8_t *arguments;

    uint32_t work;
    const Clock *after;     // The work that is sure to be done before it starts.
    uint32_t settled_block; // Whatever a block with a lower number did, was done by then.
    uint32_t first_block;
    uint32_t now; // See check/thread_order.h.
    Signals signals;

    Schedule schedule;
    LateStores late_stores;
    uint64_t busiest_warp_bytes;

    Budget budget;
    uint64_t started_at; // On the made-up clock.
    bool traced;
    cudaError_t error; // Once set, nothing more runs.
} Launch;

// One call of a function, by some of a warp's lanes.
typedef struct Frame {
    Function *function;
    const Code *code;
    struct Frame *caller;
    const Instruction *call;
    int depth;
    Mask lanes; // Those that have yet to return.
    Lanes *registers;
    uint8_t *memory, *memory_state; // For each lane, what calls pass and then its arrays.

    // check/unset.c: which lanes of each register hold no real value, and why.
    bool any_unset;
    Mask *unset;
    struct LaneOrigins *origins;
} Frame;

typedef enum PathState {
    PATH_READY,
    PATH_RESTING,
    PATH_AT_BARRIER,
    PATH_AT_EXCHANGE,
    PATH_AT_MATRIX
} PathState;

typedef struct Path {
    Mask lanes; // None, if the entry is free.
    PathState state;
    Frame *frame;
    int at, rank;
} Path;

typedef struct Warp {
    struct Block *block;
    uint32_t first_thread;
    Mask alive;
    Path paths[WARP];
    int path_count;
    Frame *kernel_frame;
    bool polled;   // It has looked at memory that another thread may change, since it last looped.
    int turn_used; // Rounds of loops.
    int pause;     // Turns that it is to sit out; see interleaving.h.
    uint64_t bytes_moved; // By a lane that took part in all its plain accesses to global memory.
    WarpOrder order;
    CopyGroups copy_groups[WARP];
} Warp;

typedef struct Block {
    Launch *launch;
    uint32_t number; // Through the whole run.
    uint32_t index[3];
    Warp *warps;
    int warp_count;
    Region *shared; // The kernel's shared variables, then the dynamic and the reserved memory.
    size_t shared_count;
    int arrived[BARRIERS]; // Threads that have passed by a barrier with bar.arrive.
    bool spinning;         // A warp seems to be waiting for another thread.
    BlockOrder order;
    struct TracedBlock *traced; // NULL for most.
} Block;

typedef struct Step {
    Warp *warp;
    Frame *frame;
    const Instruction *in;
    Mask lanes;
} Step;

static inline Launch *step_launch(const Step *step) {
    return step->warp->block->launch;
}

static inline bool is_interleaved(const Launch *launch) {
    return launch->schedule.kind == SCHEDULE_INTERLEAVED;
}

static inline bool is_ordered(const Instruction *in) {
    return HAS(in, relaxed) || HAS(in, acquire) || HAS(in, release);
}

// Of an instruction that touches memory. See check/signals.h.
static inline bool is_signal(const Instruction *in) {
    return in->action == DO_ATOMIC || is_ordered(in) || HAS(in, volatile);
}

static inline const uint64_t *operand_lanes(const Frame *frame, Operand operand) {
    return operand >= 0 ? frame->registers[operand] : frame->code->constants.at[~operand];
}

static inline const uint64_t *step_source(const Step *step, int source) {
    return operand_lanes(step->frame, step->in->sources[source]);
}

// The user's line. For code in CUDA's headers, that is the line that called it.
static inline Site step_site(const Step *step) {
    const Statement *statement = step->in->statement;
    for (const Frame *frame = step->frame; statement->in_library && frame->call != NULL;
         frame = frame->caller) {
        statement = frame->call->statement;
    }
    return statement->site;
}

static inline Counts *step_counts(const Step *step) {
    return tally_line(step_launch(step)->kernel->tally, step_site(step));
}

static inline Phrase step_thread(const Step *step, int lane) {
    return describe_thread(step->warp->block->number, step->warp->first_thread + lane);
}

static inline Step path_step(Warp *warp, const Path *path) {
    return (Step){warp, path->frame, &path->frame->code->instructions[path->at], path->lanes};
}

// kernel.c
Kernel *kernel_new(Function *function);

// grid.c
void launch_run(Launch *launch);

// warp.c: runs until every path has ended, is waiting, or has had its turn. True if any ran.
bool warp_run(Warp *warp);
// A made-up time, in ticks: one for each warp's instruction, and what copies add.
uint64_t clock_now(void);
void clock_advance(uint64_t ticks);
void path_go_to(Path *path, int at);
void path_add(Warp *warp, Mask lanes, Frame *frame, int at);
void step_write(const Step *step, int result, const uint64_t *values);
Mask lanes_where(const uint64_t *predicate, bool negated);

// tracing.c
void trace_launch(Launch *launch);
void trace_block(Block *block, uint64_t index);
void trace_access(const Step *step, const char *verb, const Region *region,
                  const uint64_t *addresses, Mask reached, size_t bytes);
void trace_barrier(const Step *step);

// budget.c: called where a path goes back to instruction `target`. It may end the run.
void budget_check(const Step *step, int target);
// Called when a block has ended, with the ticks that the rest are likely to take. It may too.
void allowance_check(const Launch *launch, double still_to_come);

// frames.c
Frame *frame_new(Function *function);
void frame_enter(Frame *frame, const Warp *warp, Mask lanes);
void frame_free(Frame *frame);
void frame_leave(Frame *frame, Mask lanes); // For good: they exit.
void run_call(const Step *step, Path *path);
void run_return(const Step *step, Path *path);
uint64_t frame_bytes(const Frame *frame);

// access.c
void run_load(const Step *step);
void run_store(const Step *step);
void run_atomic(const Step *step);
bool read_for_lane(const Step *step, int lane, uint64_t address, void *bytes, size_t count);

// async_copy.c
void run_async_copy(const Step *step);

// matrix.c: a path waits at a matrix instruction until the rest of its warp has come.
void arrive_at_matrix(Warp *warp, Path *path);
bool give_up_at_matrix(Warp *warp); // For when nothing else can run. True if a path was waiting.

// barrier.c: lets go the threads at any barrier that all have reached. True if there were any.
bool release_barriers(Block *block);
void arrive_at_barrier(const Step *step);
void report_deadlock(Block *block);

// exchange.c: shuffles, votes and the like. Each is true if the path could go on.
bool exchange_alone(Warp *warp, Path *path);
bool exchange_among_paths(Warp *warp, bool last_chance);

// builtins.c: printf and assert. False if there is no such function.
bool run_builtin(const Step *step, const char *name, int lane, const uint64_t *arguments,
                 uint64_t *result);
bool device_output_waiting(void);
void device_output_flush(void);
