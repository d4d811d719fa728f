#include "machine/machine.h"

// A writer must sometimes be away long enough for a reader to see its flag and act on it.
enum { LONGEST_PAUSE_AFTER_READ = 3, LONGEST_PAUSE_AFTER_WRITE = 24 };

static bool tosses_heads(Launch *launch) {
    return schedule_draw(&launch->schedule, 2) == 0;
}

void interleave_after_signal(const Step *step, bool changed_memory) {
    Launch *launch = step_launch(step);
    if (is_interleaved(launch) && tosses_heads(launch)) {
        int longest = changed_memory ? LONGEST_PAUSE_AFTER_WRITE : LONGEST_PAUSE_AFTER_READ;
        step->warp->pause = 1 + (int)schedule_draw(&launch->schedule, longest);
    }
}

void late_store_begin(const Step *step, uint64_t address, size_t bytes, uint64_t old,
                      uint64_t value) {
    Launch *launch = step_launch(step);
    LateStores *late = &launch->late_stores;
    uint32_t *place = map_slot(&late->by_address, address);
    if (*place == 0) {
        *APPEND(late->stores) = (struct LateStore){0};
        *place = (uint32_t)late->stores.count;
    }
    late->stores.at[*place - 1] =
        (struct LateStore){old, value, bytes, step->warp->block->number, launch->now, false};
}

// Once anyone has seen the new value, going back to the old one could show what no GPU would.
uint64_t late_store_read(const Step *step, uint64_t address, size_t bytes, uint64_t value) {
    Launch *launch = step_launch(step);
    uint32_t place = map_get(&launch->late_stores.by_address, address);
    if (place == 0) {
        return value;
    }
    struct LateStore *store = &launch->late_stores.stores.at[place - 1];
    bool fenced = sender_of(launch, store->block)->fenced > store->time &&
                  (!rules.strict_fences || step->warp->block->order.acquired > store->time);
    bool on_its_way = !store->seen && store->bytes == bytes && store->value == value &&
                      store->block != step->warp->block->number && !fenced;
    store->seen = true;
    return on_its_way && tosses_heads(launch) ? store->old : value;
}

void late_stores_free(LateStores *late) {
    free(late->by_address.entries);
    free(late->stores.at);
}
