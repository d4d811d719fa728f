// Holds a kernel's access against the history of the memory that it touches.
#include "check/race.h"

#include "machine/machine.h"

typedef struct Check {
    const Step *step;
    Region *region;
    Touch touch;            // The one being made.
    uint32_t settled_block; // Touches by blocks before this one can be ignored.
    uint32_t first_block, barrier;
} Check;

static bool writes(TouchKind kind) {
    return kind >= TOUCH_ATOMIC;
}

static inline bool is_before(const Check *check, Touch touch) {
    if (touch.block < check->settled_block ||
        (touch.block == check->touch.block &&
         (touch.time < check->barrier || touch.thread == check->touch.thread))) {
        return true;
    }
    if (touch.block < check->first_block) {
        return clock_covers(step_launch(check->step)->after, order_work_of_block(touch.block));
    }
    Stamp stamp = {touch.block, touch.thread, touch.time, !writes(touch.kind)};
    return order_is_before(stamp, check->step, check->touch.thread % WARP);
}

static bool in_one_warp(Touch a, Touch b) {
    return a.block == b.block && a.thread / WARP == b.thread / WARP;
}

// Whether two touches may go unordered: neither writes, both are atomic, or they are an idiom.
static inline bool may_overlap(const Check *check, Touch a, Touch b) {
    TouchKind weak = a.kind < b.kind ? a.kind : b.kind;
    TouchKind strong = a.kind < b.kind ? b.kind : a.kind;
    if (!writes(strong) || strong >= TOUCH_WRITE) {
        return !writes(strong);
    }
    switch (weak) {
    case TOUCH_READ: // The guess that starts an atomicCAS loop, which checks it.
        return strong == TOUCH_SWAP;
    case TOUCH_POLL: // Waiting for a flag; but not a warp that counts on running in lockstep.
        return strong != TOUCH_VOLATILE_WRITE || check->region->kind != REGION_SHARED ||
               !in_one_warp(a, b);
    default:
        return weak != TOUCH_VOLATILE_WRITE;
    }
}

static inline void check_against(const Check *check, Touch old, uint64_t offset) {
    if (old.block >= check->settled_block && !may_overlap(check, old, check->touch) &&
        !is_before(check, old)) {
        report_race(check->step, check->touch.thread % WARP, check->region, offset,
                    check->touch.kind,
                    (Conflict){order_work_of_block(old.block), writes(old.kind), offset, old});
    }
}

// A cp.async may write at any moment from its start until its thread has waited for it.
static void check_against_async(const Check *check, Touch copy, uint64_t offset, bool unchanged) {
    const Block *block = check->step->warp->block;
    Touch touch = check->touch;
    if (copy.block != block->number) {
        return;
    }
    if (is_before(check, copy)) {
        CopyProgress progress = copy_progress(block, copy.thread, copy.time);
        bool owner_is_just_behind =
            !progress.done && !in_one_warp(copy, touch) &&
            block->warps[copy.thread / WARP].alive & LANE_BIT(copy.thread % WARP) &&
            has_waited_for_group(block, touch.thread, progress.group);
        if (!progress.done && !owner_is_just_behind) {
            report_missing_wait(check->step, touch.thread % WARP, check->region, offset, touch.kind,
                                copy);
            return;
        }
        // If this thread has waited for its own share of the group, what lacks is the barrier.
        copy.time = progress.done ? progress.done_at : touch.time;
    }
    if (!unchanged) {
        check_against(check, copy, offset);
    }
}

// Two slots cannot hold every reader. The first keeps one that is still unordered; the second
// prefers one from another warp, which a __syncwarp will not order.
static inline void remember(const Check *check, Touch *others) {
    if (is_before(check, others[0])) {
        others[0] = check->touch;
    } else if (in_one_warp(others[0], others[1]) || others[1].block != check->touch.block ||
               others[1].time < check->barrier || check->touch.kind != TOUCH_READ) {
        others[1] = check->touch;
    }
}

static inline void check_cell(const Check *check, Cell *cell, uint64_t offset, size_t bytes,
                              bool unchanged) {
    TouchKind kind = check->touch.kind;
    if (cell->write.kind == TOUCH_ASYNC_WRITE) {
        check_against_async(check, cell->write, offset, unchanged);
    } else if (!unchanged) { // Threads that store the same value to a flag cannot disagree.
        check_against(check, cell->write, offset);
    } else if (check->region->kind != REGION_SHARED && !in_one_warp(cell->write, check->touch) &&
               !is_before(check, cell->write)) {
        step_counts(check->step)->of[COUNT_bytes_stored_again] += bytes;
    }
    if (writes(kind) || writes(cell->others[0].kind) || writes(cell->others[1].kind)) {
        check_against(check, cell->others[0], offset);
        check_against(check, cell->others[1], offset);
    }
    if (kind >= TOUCH_VOLATILE_WRITE) {
        cell->write = check->touch;
    } else {
        remember(check, cell->others);
    }
}

// The commonest case by far: input that was ready before the launch, and that an earlier block of
// the launch has read. Any write to come will race with that read, so this one adds nothing.
static inline bool is_old_news(const Check *check, const Cell *cell) {
    const Touch *others = cell->others;
    return cell->write.block < check->settled_block && others[0].block >= check->first_block &&
           others[0].block != check->touch.block && (others[0].kind | others[1].kind) == TOUCH_READ;
}

// A quick first pass over a plain read of words. Returns the lanes that need a closer look.
static Mask without_old_news(const Check *check, Mask lanes, const uint64_t *offsets) {
    const struct CellPage *pages = check->region->history->pages;
    Mask left = 0;
    EACH_LANE(lane, lanes) {
        const struct CellPage *page = &pages[offsets[lane] / PAGE];
        bool old = page->shift == 2 && is_old_news(check, &page->cells[offsets[lane] % PAGE / 4]);
        left |= (Mask)!old << lane;
    }
    return left;
}

static void check_against_copies(const Check *check, Mask lanes, const uint64_t *offsets,
                                 size_t bytes) {
    const Launch *launch = step_launch(check->step);
    History *history = check->region->history;
    Span whole = {.writes = true, .width = check->region->size, .rows = 1};
    if (history_conflict(check->region, whole, launch->after, true).work == 0) {
        history->spans_clear_for = launch->work;
        return;
    }
    EACH_LANE(lane, lanes) {
        Span span = {.writes = writes(check->touch.kind),
                     .offset = offsets[lane],
                     .width = bytes,
                     .rows = 1};
        Conflict conflict = history_conflict(check->region, span, launch->after, true);
        if (conflict.work != 0) {
            report_race(check->step, (int)lane, check->region, offsets[lane], check->touch.kind,
                        conflict);
        }
    }
}

void race_check(const Step *step, Region *region, Mask lanes, const uint64_t *offsets, size_t bytes,
                TouchKind kind, Mask unchanged) {
    if (region->kind == REGION_PRIVATE || rules.skip_races) {
        return;
    }
    const Block *block = step->warp->block;
    const Launch *launch = block->launch;
    // Shared memory starts afresh with each block.
    uint32_t settled = region->kind == REGION_SHARED ? block->number : launch->settled_block;
    Check check = {
        step,
        region,
        {.block = block->number, .time = launch->now, .kind = kind, .site = step_site(step)},
        settled,
        (uint32_t)larger(settled, launch->first_block),
        block->order.barrier};
    History *history = history_of(region);
    if (history->spans.count > 0 && history->spans_clear_for != launch->work) {
        check_against_copies(&check, lanes, offsets, bytes);
    }
    region->guard.last_work = (uint32_t)larger(region->guard.last_work, launch->work);
    region->guard.stale = true;
    if (kind == TOUCH_READ && bytes == 4 && region->kind != REGION_SHARED) {
        lanes = without_old_news(&check, lanes, offsets);
    }

    EACH_LANE(lane, lanes) {
        uint64_t offset = offsets[lane];
        const struct CellPage *page = &history->pages[offset / PAGE];
        if (page->cells == NULL || bytes < 4) {
            page = history_page(region, offset, bytes);
        }
        Cell *cell = &page->cells[offset % PAGE >> page->shift];
        for (uint64_t end = offset + bytes; offset < end; offset += 1U << page->shift, cell++) {
            if (kind != TOUCH_READ || !is_old_news(&check, cell)) {
                check.touch.thread = step->warp->first_thread + lane;
                check_cell(&check, cell, offset, 1U << page->shift, unchanged & LANE_BIT(lane));
            }
        }
    }
}
