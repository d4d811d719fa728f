// Runs a launch's blocks in the order of its schedule, and more of them at once whenever all those
// that are running seem to be waiting for another.
// Races do not depend on this order to be found; see check/race.c.
#include "base/settings.h"
#include "check/race.h"
#include "machine/machine.h"

enum { MOST_RESIDENT = 1024 };
enum { FAIR_SAMPLE = 32 }; // Blocks, from which to tell how long the rest will take.

static Region shared_region(uint64_t base, uint64_t size, const char *name) {
    return (Region){.kind = REGION_SHARED,
                    .base = SHARED_WINDOW + base,
                    .size = size,
                    .name = name,
                    .data = allocate(size, 1),
                    .state = allocate(size, 1)};
}

static uint32_t thread_count(const Launch *launch) {
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static Block *block_new(Launch *launch) {
    const Kernel *kernel = launch->kernel;
    Block *block = allocate(1, sizeof(Block));
    block->launch = launch;
    block->warp_count = (int)(round_up(thread_count(launch), WARP) / WARP);
    block->warps = allocate(block->warp_count, sizeof(Warp));
    for (int at = 0; at < block->warp_count; at++) {
        block->warps[at].kernel_frame = frame_new(kernel->function);
    }
    size_t count = kernel->shared_variables.count;
    block->shared_count = count + 2;
    block->shared = allocate(block->shared_count, sizeof(Region));
    for (size_t at = 0; at < count; at++) {
        const Symbol *symbol =
            &kernel->function->module->symbols.at[kernel->shared_variables.at[at]];
        block->shared[at] = shared_region(symbol->address, symbol->size, symbol->readable_name);
    }
    block->shared[count] =
        shared_region(shared_slot_address(DYNAMIC_SHARED_SLOT), launch->dynamic_shared_bytes, NULL);
    block->shared[count + 1] = shared_region(shared_slot_address(RESERVED_SHARED_SLOT),
                                             RESERVED_SHARED, "reserved by CUDA");
    return block;
}

static void block_free(Block *block) {
    for (int at = 0; at < block->warp_count; at++) {
        Warp *warp = &block->warps[at];
        for (int path = 0; path < warp->path_count; path++) { // Only after an error are any left.
            if (warp->paths[path].lanes != 0) {
                frame_leave(warp->paths[path].frame, warp->paths[path].lanes);
            }
        }
        frame_free(warp->kernel_frame);
        free(warp->order.pairs);
        copy_groups_forget(warp);
    }
    for (size_t at = 0; at < block->shared_count; at++) {
        history_free(&block->shared[at]);
        free(block->shared[at].data);
        free(block->shared[at].state);
    }
    free(block->shared);
    free(block->warps);
    free(block);
}

// A Block is used again and again, for one block of the grid after another.
static void block_start(Block *block, uint64_t index) {
    Launch *launch = block->launch;
    block->number = order_new_block();
    trace_block(block, index);
    for (int axis = 0; axis < 3; axis++) {
        block->index[axis] = (uint32_t)(index % launch->grid[axis]);
        index /= launch->grid[axis];
    }
    block->order = (BlockOrder){0};
    block->spinning = false;
    memset(block->arrived, 0, sizeof block->arrived);
    for (size_t at = 0; at < block->shared_count; at++) {
        bool reserved = at + 1 == block->shared_count; // CUDA's own code may find anything there.
        memset(block->shared[at].state, reserved ? BYTE_SET : BYTE_UNSET, block->shared[at].size);
    }
    for (int at = 0; at < block->warp_count; at++) {
        Warp *warp = &block->warps[at];
        warp->block = block;
        warp->first_thread = at * WARP;
        warp->alive =
            ALL_LANES >> (WARP - smaller(thread_count(launch) - warp->first_thread, WARP));
        warp->path_count = warp->pause = warp->turn_used = 0;
        warp->bytes_moved = 0;
        free(warp->order.pairs);
        warp->order = (WarpOrder){0};
        copy_groups_forget(warp);
        frame_enter(warp->kernel_frame, warp, warp->alive);
        path_add(warp, warp->alive, warp->kernel_frame, 0);
    }
    launch->kernel->tally->whole.of[COUNT_blocks]++;
}

// Gives each warp a turn. False once the block has ended.
static bool block_run(Block *block) {
    Launch *launch = block->launch;
    bool moved = false;
    bool alive = false;
    // Where warps pause, one that spins does not show it in every round.
    block->spinning &= is_interleaved(launch);
    schedule_draw(&launch->schedule, 1);
    Schedule round = launch->schedule;
    for (int at = 0; at < block->warp_count && !launch->error; at++) {
        Warp *warp = &block->warps[schedule_pick(round, at, block->warp_count)];
        moved |= warp_run(warp);
        alive |= warp->alive != 0;
        launch->busiest_warp_bytes = larger(launch->busiest_warp_bytes, warp->bytes_moved);
    }
    if (alive && !launch->error && release_barriers(block)) {
        block->spinning &= !is_interleaved(launch);
    } else if (alive && !launch->error && !moved) {
        report_deadlock(block);
    }
    return alive;
}

static void launch_start(Launch *launch) {
    launch->first_block = order_record(launch->work)->first_block;
    launch->settled_block =
        (uint32_t)smaller(order_first_unfinished_block(launch->after), launch->first_block);
    launch->schedule = order_record(launch->work)->schedule;
    launch->budget = (Budget){.limit = setting(BUDGET_VARIABLE, DEFAULT_BUDGET)};
    launch->started_at = clock_now();
    launch->kernel->tally->whole.of[COUNT_launches]++;
    trace_launch(launch);
}

void launch_run(Launch *launch) {
    launch_start(launch);
    Schedule order = launch->schedule; // Its seed moves on, but the order of blocks must stand.
    uint64_t total = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    uint64_t started = 0;

    LIST(Block *) blocks = {0}; // The first `running` are running, and the rest are spare.
    size_t running = 0;
    for (bool all_spinning = true; (started < total || running > 0) && !launch->error;) {
        bool has_room = is_interleaved(launch) && running < INTERLEAVED_BLOCKS;
        if ((all_spinning || has_room) && started < total && running < MOST_RESIDENT) {
            if (running == blocks.count) {
                *APPEND(blocks) = block_new(launch);
            }
            block_start(blocks.at[running++], schedule_pick(order, started++, total));
        }
        all_spinning = true;
        for (size_t at = 0; at < running && !launch->error;) {
            Block *block = blocks.at[at];
            if (block_run(block)) {
                all_spinning &= block->spinning;
                at++;
            } else {
                blocks.at[at] = blocks.at[--running];
                blocks.at[running] = block;
                launch->budget = (Budget){.limit = launch->budget.limit};
                double each = (double)(clock_now() - launch->started_at) / (double)started;
                allowance_check(launch,
                                started < FAIR_SAMPLE ? 0 : each * (double)(total - started));
            }
        }
    }
    for (size_t at = 0; at < blocks.count; at++) {
        block_free(blocks.at[at]);
    }
    free(blocks.at);
    launch->kernel->tally->whole.of[COUNT_busiest_warp_bytes] += launch->busiest_warp_bytes;
    rules.allowance -= (double)(clock_now() - launch->started_at);
    signals_free(&launch->signals);
    late_stores_free(&launch->late_stores);
}
