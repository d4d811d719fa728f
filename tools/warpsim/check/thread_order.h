// What is sure to come before what, among the threads of one launch.
//
// A launch has a time, which moves on at every barrier, __syncwarp, shuffle and fence, and each
// access is stamped with it. An access is "before" another thread if that thread has since met
// its maker at one of those, or has learnt of it by a signal: see signals.h.
#pragma once

#include "base/site.h"
#include "check/knowledge.h"

enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPES };

// Each time here means: accesses stamped with an earlier time are covered.
typedef struct WarpOrder {
    uint32_t synced;         // The whole warp met at __syncwarp.
    uint32_t exchanged;      // It met at a shuffle or vote, which orders reads but not writes.
    uint32_t (*pairs)[WARP]; // For partial masks: what each lane knows of each other. Or NULL.
    uint32_t any_sync;
    uint32_t fenced[SCOPES];
    Fact learnt[WARP];          // From signals,
    Fact learnt_by_fence[WARP]; // and how much of that by the time of its latest fence.
} WarpOrder;

typedef struct BlockOrder {
    uint32_t barrier;
    uint32_t fenced[SCOPES];
    uint32_t acquired;    // Its latest fence for the whole device, or load that stands for one.
    uint64_t word_polled; // By its latest signal, to explain a race with.
} BlockOrder;

// An access in this launch.
typedef struct Stamp {
    uint32_t block, thread, time;
    bool is_read;
} Stamp;

struct Step;
struct Block;

void order_barrier(struct Block *block);
void order_exchange(const struct Step *step, const uint64_t *masks, Mask present);
void order_matrix(const struct Step *step); // As a shuffle of the whole warp does.
void order_fence(const struct Step *step);

bool order_is_before(Stamp stamp, const struct Step *step, int lane);
