// What the program did, counted for each kernel and each line of it.
#pragma once

#include "base/site.h"

// A request, a branch and an instruction are each one warp's. docs/warpsim.md defines them all.
// clang-format off
#define COUNTERS(X) \
    X(global_load_requests) X(global_load_sectors) X(global_store_requests) \
    X(global_store_sectors) X(shared_load_requests) X(shared_load_conflicts) \
    X(shared_store_requests) X(shared_store_conflicts) X(branches) X(divergent_branches) \
    X(atomics) X(barriers) X(instructions) X(managed_pages_modelled) X(launches) X(blocks) \
    X(bytes_to_device) X(bytes_to_host) X(bytes_on_device) X(lane_instructions) \
    X(bytes_stored_to_host) X(copies) X(tensor_operations) X(global_atomics) \
    X(atomic_clashes) X(bytes_staged) X(host_waits) X(turns_modelled) X(varying_lanes) \
    X(busiest_warp_bytes) X(event_times) X(volatile_accesses) X(bytes_stored_again)
// clang-format on

#define AS_ENUM(name) COUNT_##name,
typedef enum Counter { COUNTERS(AS_ENUM) COUNTER_COUNT } Counter;
#undef AS_ENUM

extern const char *const COUNTER_NAMES[COUNTER_COUNT];

typedef struct Counts {
    uint64_t of[COUNTER_COUNT];
} Counts;

// One kernel's counts; or, with no name, those of the host's copies.
typedef struct Tally {
    const char *name;
    Counts whole;           // What belongs to no line: launches and blocks.
    LIST(Counts *) by_line; // For each Site, or NULL.
    struct Trace *trace;    // If one was asked for.
} Tally;

typedef LIST(Tally *) Tallies;
extern Tallies tallies;

Tally *tally_new(const char *name);
Tally *host_tally(void);
Counts *tally_add_line(Tally *tally, Site site);
Counts tally_sum(const Tally *tally);
Counts grand_total(void);

static inline Counts *tally_line(Tally *tally, Site site) {
    bool known = (size_t)site < tally->by_line.count && tally->by_line.at[site] != NULL;
    return known ? tally->by_line.at[site] : tally_add_line(tally, site);
}

// How many different 32-byte sectors the lanes' addresses lie in.
int count_sectors(const uint64_t *addresses, Mask lanes);

// How many passes a shared access of `bytes` a lane takes, beyond the fewest that it could.
// Only ordinary loads are quicker for lanes that go in pairs.
int count_conflicts(const uint64_t *addresses, Mask lanes, size_t bytes, bool may_pair);

// The most lanes that have one and the same address, less 1.
int count_repeats(const uint64_t *addresses, Mask lanes);
