// Loads, stores and atomics: finding the memory, checking the access, and counting it.
#include "machine/access.h"

#include "check/bounds.h"
#include "check/race.h"
#include "check/unset.h"
#include "isa/isa.h"

static Region *shared_region(const Block *block, uint64_t address) {
    Region *nearest = block->shared;
    for (size_t at = 0; at < block->shared_count; at++) {
        Region *region = &block->shared[at];
        if (llabs((long long)(address - region->base)) <
            llabs((long long)(address - nearest->base))) {
            nearest = region;
        }
    }
    return nearest;
}

static Region *private_region(const Step *step, uint64_t address, Region *view) {
    *view = (Region){.kind = REGION_PRIVATE};
    if (address < LOCAL_WINDOW) {
        view->base = ARGUMENT_WINDOW;
        view->size = step_launch(step)->kernel->function->parameter_bytes;
        view->data = step_launch(step)->arguments;
        return view;
    }
    const Frame *frame = step->frame;
    while (frame->caller != NULL &&
           (uint64_t)frame->depth > (address - LOCAL_WINDOW) >> FRAME_BITS) {
        frame = frame->caller;
    }
    view->base = LOCAL_WINDOW + ((uint64_t)frame->depth << FRAME_BITS);
    bool in_arrays = address - view->base >= FRAME_ARRAYS / 2;
    uint64_t start = in_arrays ? frame->function->call_bytes : 0;
    view->base += in_arrays ? FRAME_ARRAYS : 0;
    view->size = in_arrays ? frame->function->local_bytes : frame->function->call_bytes;
    view->data = frame->memory + start;
    // With -G every variable passes through this memory, where an unset value's story is lost.
    view->state = frame->function->module->debug ? NULL : frame->memory_state + start;
    view->lane_stride = frame_bytes(frame);
    return view;
}

static Region *region_for(const Step *step, uint64_t address, Region *view) {
    if (address >> 32 == SHARED_WINDOW >> 32) {
        return shared_region(step->warp->block, address);
    }
    if (address >= ARGUMENT_WINDOW && address < LOCAL_WINDOW_END) {
        return private_region(step, address, view);
    }
    return region_near(address);
}

void access_addresses(const Step *step, int source, Space space, uint64_t *addresses) {
    const uint64_t *bases = step_source(step, source);
    uint64_t offset = source == 0 ? step->in->offset : step->in->second_offset;
    uint64_t kept = space == SPACE_SHARED ? UINT32_MAX : UINT64_MAX;
    uint64_t window = space == SPACE_SHARED ? SHARED_WINDOW : 0;
    for (int lane = 0; lane < WARP; lane++) {
        addresses[lane] = window + ((bases[lane] + offset) & kept);
    }
    unset_require(step, step->in->sources[source]);
}

void access_begin(Access *access, const Step *step, Way way, size_t bytes) {
    access->step = step;
    access->way = way;
    access->bytes = access->alignment = bytes;
    access->left = step->lanes;
    access->global = access->shared = access->hosts = 0;
    access->first_region = NULL;
}

static void begin_plain(Access *access, const Step *step, Way way, int values) {
    access_begin(access, step, way, values * type_bytes(step->in->type));
    access_addresses(step, 0, step->in->space, access->addresses);
}

bool access_next(Access *access, Group *group) {
    while (access->left != 0 && !step_launch(access->step)->error) {
        int first = first_lane(access->left);
        Region *region = region_for(access->step, access->addresses[first], &group->private_view);
        if (access->first_region == NULL && region != NULL && region->kind != REGION_PRIVATE &&
            region->kind != REGION_CONSTANT) {
            access->first_region = region;
        }
        Mask fitting = 0;
        if (region != NULL && !region->freed && region->size >= access->bytes) {
            uint64_t last = region->size - access->bytes;
            for (int lane = 0; lane < WARP; lane++) {
                group->offsets[lane] = access->addresses[lane] - region->base;
                bool aligned = (access->addresses[lane] & (access->alignment - 1)) == 0;
                fitting |= (Mask)(group->offsets[lane] <= last && aligned) << lane;
            }
        }
        if ((fitting & LANE_BIT(first)) == 0) {
            report_bad_access(access, first, region);
            access->left &= ~LANE_BIT(first);
            continue;
        }
        group->region = region;
        group->lanes = fitting & access->left;
        access->left &= ~fitting;
        if (region->kind == REGION_SHARED) {
            access->shared |= group->lanes;
        } else if (region->kind != REGION_PRIVATE && region->kind != REGION_CONSTANT) {
            access->global |= group->lanes;
            access->hosts |= region_is_hosts(region) ? group->lanes : 0;
        }
        EACH_LANE(lane, region->kind == REGION_MANAGED ? group->lanes : 0) {
            step_counts(access->step)->of[COUNT_managed_pages_modelled] +=
                managed_touch(region, group->offsets[lane]);
        }
        return true;
    }
    return false;
}

static void access_trace(const Access *access) {
    static const char *const VERBS[] = {
        [WAY_LOAD] = "load", [WAY_STORE] = "store", [WAY_ATOMIC] = "atomic"};
    if (access->step->warp->block->traced != NULL && access->first_region != NULL) {
        trace_access(access->step, VERBS[access->way], access->first_region, access->addresses,
                     access->global | access->shared, access->bytes);
    }
}

static void count_stores_to_host(const Access *access) {
    if (access->hosts != 0) {
        step_counts(access->step)->of[COUNT_bytes_stored_to_host] +=
            lane_count(access->hosts) * access->bytes;
    }
}

static void access_count(const Access *access) {
    bool store = access->way == WAY_STORE;
    bool may_pair = access->step->in->action == DO_LOAD;
    uint64_t *counts = step_counts(access->step)->of;
    counts[COUNT_volatile_accesses] += is_signal(access->step->in);
    if (access->global != 0) {
        access->step->warp->bytes_moved += is_signal(access->step->in) ? 0 : access->bytes;
        counts[store ? COUNT_global_store_requests : COUNT_global_load_requests]++;
        counts[store ? COUNT_global_store_sectors : COUNT_global_load_sectors] +=
            count_sectors(access->addresses, access->global);
    }
    if (access->shared != 0) {
        counts[store ? COUNT_shared_store_requests : COUNT_shared_load_requests]++;
        counts[store ? COUNT_shared_store_conflicts : COUNT_shared_load_conflicts] +=
            count_conflicts(access->addresses, access->shared, access->bytes, may_pair);
    }
}

void access_end(const Access *access) {
    if (access->way != WAY_ATOMIC) {
        access_count(access);
    }
    if (access->way != WAY_LOAD) {
        count_stores_to_host(access);
    }
    access_trace(access);
}

static inline uint64_t lane_offset(const Group *group, int lane) {
    return group->offsets[lane] + lane * group->region->lane_stride;
}

static inline uint64_t read_value(const uint8_t *from, size_t size) {
    uint64_t value = 0;
    memcpy(&value, from, size);
    return value;
}

// Returns the lanes whose value was never set. Part of a value is enough: the rest may be padding.
static inline Mask load_sized(const Group *group, uint64_t *values, size_t skip, size_t size) {
    const uint8_t *data = group->region->data + skip;
    const uint8_t *state = group->region->state;
    Mask unset = 0;
    EACH_LANE(lane, group->lanes) {
        uint64_t offset = lane_offset(group, lane);
        values[lane] = read_value(data + offset, size);
        unset |= (Mask)(state != NULL && read_value(state + skip + offset, size) == 0) << lane;
    }
    EACH_LANE(lane, group->region->kind == REGION_MANAGED && size >= 4 ? group->lanes : 0) {
        uint64_t filler = low_bits(MANAGED_FILLER * 0x100000001U, 8 * size);
        unset |= (Mask)(values[lane] == filler) << lane;
    }
    return unset;
}

// The compiler makes a fast loop of each size that it is told.
static Mask load_values(const Group *group, uint64_t *values, size_t skip, size_t size) {
    return size == 4   ? load_sized(group, values, skip, 4)
           : size == 8 ? load_sized(group, values, skip, 8)
                       : load_sized(group, values, skip, size);
}

void read_bytes(const Region *region, uint64_t offset, size_t count, uint8_t *data,
                uint8_t *state) {
    memcpy(data, region->data + offset, count);
    if (region->state != NULL) {
        memcpy(state, region->state + offset, count);
    } else {
        memset(state, BYTE_SET, count);
    }
    for (size_t at = 0; region->kind == REGION_MANAGED && at + 4 <= count; at += 4) {
        if (read_value(data + at, 4) == MANAGED_FILLER) {
            memset(state + at, BYTE_UNSET, 4);
        }
    }
}

// Only a single value in global memory can be late.
static bool may_be_late(const Step *step, const Access *access, const Group *group) {
    return is_interleaved(step_launch(step)) && is_signal(step->in) &&
           (group->lanes & access->global) != 0 && access->bytes == type_bytes(step->in->type);
}

void run_load(const Step *step) {
    const Instruction *in = step->in;
    size_t size = type_bytes(in->type);
    Access access;
    begin_plain(&access, step, WAY_LOAD, in->result_count);
    unset_clear_results(step);

    Lanes values[MOST_RESULTS];
    memset(values, 0, in->result_count * sizeof(Lanes)); // What a lane that is refused gets.
    for (Group group; access_next(&access, &group);) {
        race_check(step, group.region, group.lanes, group.offsets, access.bytes,
                   is_ordered(in)  ? TOUCH_ATOMIC_READ
                   : in->is_tested ? TOUCH_POLL
                                   : TOUCH_READ,
                   0);
        for (int result = 0; result < in->result_count; result++) {
            Mask unset = load_values(&group, values[result], result * size, size);
            if (unset != 0) {
                unset_loaded(step, result, unset, group.region, access.addresses);
            }
        }
        EACH_LANE(lane, may_be_late(step, &access, &group) ? group.lanes : 0) {
            values[0][lane] = late_store_read(step, access.addresses[lane], size, values[0][lane]);
        }
    }
    for (int result = 0; result < in->result_count; result++) {
        for (int lane = 0; lane < WARP && in->type.kind == 's'; lane++) {
            values[result][lane] = extend(in->type, values[result][lane]);
        }
        step_write(step, result, values[result]);
    }
    if (is_signal(in)) {
        signal_receive(step, access.global | access.shared, access.addresses, access.bytes);
        interleave_after_signal(step, false);
    }
    access_end(&access);
}

bool store_value(Region *region, uint64_t offset, uint64_t value, size_t size, bool is_set) {
    if (!is_set && region->kind == REGION_MANAGED) {
        value = MANAGED_FILLER * 0x100000001U;
    }
    bool changed = memcmp(region->data + offset, &value, size) != 0;
    memcpy(region->data + offset, &value, size);
    if (region->state != NULL) {
        memset(region->state + offset, is_set ? BYTE_SET : BYTE_UNSET, size);
    }
    return changed;
}

void run_store(const Step *step) {
    const Instruction *in = step->in;
    size_t size = type_bytes(in->type);
    Access access;
    begin_plain(&access, step, WAY_STORE, in->source_count - 1);
    if (HAS(in, release)) {
        order_fence(step);
    }
    Mask changed = 0;
    for (Group group; access_next(&access, &group);) {
        EACH_LANE(lane, may_be_late(step, &access, &group) ? group.lanes : 0) {
            late_store_begin(step, access.addresses[lane], size,
                             read_value(group.region->data + group.offsets[lane], size),
                             low_bits(step_source(step, 1)[lane], 8 * size));
        }
        for (int source = 1; source < in->source_count; source++) {
            const uint64_t *values = step_source(step, source);
            bool followed = group.region->kind != REGION_PRIVATE || group.region->state != NULL;
            Mask unset = followed ? unset_stored(step, in->sources[source]) : 0;
            EACH_LANE(lane, group.lanes) {
                uint64_t offset = lane_offset(&group, lane) + (source - 1) * size;
                changed |= (Mask)store_value(group.region, offset, values[lane], size,
                                             !(unset & LANE_BIT(lane)))
                           << lane;
            }
        }
        race_check(step, group.region, group.lanes, group.offsets, access.bytes,
                   is_ordered(in)      ? TOUCH_ATOMIC
                   : HAS(in, volatile) ? TOUCH_VOLATILE_WRITE
                                       : TOUCH_WRITE,
                   ~changed);
    }
    if (is_signal(in)) {
        signal_send(step, changed & (access.global | access.shared), access.addresses,
                    access.bytes);
        interleave_after_signal(step, changed != 0);
    }
    access_end(&access);
}

static void count_atomics(const Step *step, const Access *access, Mask shared) {
    Counts *counts = step_counts(step);
    Mask global = step->lanes & ~shared;
    counts->of[COUNT_atomics] += lane_count(step->lanes);
    counts->of[COUNT_global_atomics] += lane_count(global);
    counts->of[COUNT_atomic_clashes] +=
        count_repeats(access->addresses, global) +
        count_conflicts(access->addresses, shared, access->bytes, false);
}

// Carries out one lane's atomic, and leaves what it read in `old`. True if that changed memory.
static bool update_lane(const Access *access, const Group *group, int lane, uint64_t *old) {
    const Step *step = access->step;
    Region *region = group->region;
    bool in_shared = region->kind == REGION_SHARED;
    uint64_t b = step_source(step, 1)[lane];
    uint64_t c = step_source(step, 2)[lane];
    *old = read_value(region->data + lane_offset(group, lane), access->bytes);
    uint64_t value = low_bits(atomic_result(step->in, in_shared, *old, b, c), 8 * access->bytes);
    bool changed = store_value(region, lane_offset(group, lane), value, access->bytes, true);
    if (!may_be_late(step, access, group)) {
        return changed;
    }
    if (changed) {
        late_store_begin(step, access->addresses[lane], access->bytes, *old, value);
    } else { // An atomic that would have left the older value alone too is only a read.
        uint64_t older = late_store_read(step, access->addresses[lane], access->bytes, *old);
        uint64_t left = atomic_result(step->in, in_shared, older, b, c);
        *old = low_bits(left, 8 * access->bytes) == older ? older : *old;
    }
    return changed;
}

void run_atomic(const Step *step) {
    const Instruction *in = step->in;
    Access access;
    begin_plain(&access, step, WAY_ATOMIC, 1);
    unset_require(step, in->sources[1]);
    unset_require(step, in->sources[2]);
    unset_clear_results(step);
    if (HAS(in, release) || HAS(in, acq_rel)) {
        order_fence(step);
    }
    Lanes olds = {0};
    Mask changed = 0;
    for (Group group; access_next(&access, &group);) {
        Region *region = group.region;
        race_check(step, region, group.lanes, group.offsets, access.bytes,
                   HAS(in, cas) ? TOUCH_SWAP : TOUCH_ATOMIC, 0);
        Mask unset = load_values(&group, olds, 0, access.bytes);
        if (unset != 0 && !HAS(in, exch)) {
            unset_updated(step, first_lane(unset), region, access.addresses[first_lane(unset)]);
        }
        // Lanes at one address take turns, in no promised order.
        Schedule turns = step_launch(step)->schedule;
        for (int turn = 0; turn < WARP; turn++) {
            int lane = turns.kind == SCHEDULE_INDEX ? turn : (int)schedule_pick(turns, turn, WARP);
            if (group.lanes & LANE_BIT(lane)) {
                changed |= (Mask)update_lane(&access, &group, lane, &olds[lane]) << lane;
            }
        }
    }
    Mask reached = access.global | access.shared;
    if (in->result_count > 0) {
        step_write(step, 0, olds);
        signal_receive(step, reached, access.addresses, access.bytes);
    }
    signal_send(step, changed & reached, access.addresses, access.bytes);
    interleave_after_signal(step, changed != 0);
    count_atomics(step, &access, access.shared);
    access_end(&access);
}

bool read_for_lane(const Step *step, int lane, uint64_t address, void *bytes, size_t count) {
    Region view;
    Region *region = region_for(step, address, &view);
    if (region == NULL || region->freed || !region_holds(region, address, count)) {
        Access access;
        access_begin(&access, step, WAY_LOAD, count);
        access.addresses[lane] = address;
        report_bad_access(&access, lane, region);
        return false;
    }
    memcpy(bytes, region->data + (address - region->base) + lane * region->lane_stride, count);
    return true;
}
