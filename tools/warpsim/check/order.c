#include "check/order.h"

Clock host_knows;
static LIST(WorkRecord) records;
static uint32_t begun;
static uint32_t next_block = 1;

const WorkRecord *order_record(uint32_t work) {
    return &records.at[work - 1];
}

bool clock_covers(const Clock *clock, uint32_t work) {
    return work <= clock->all_up_to ||
           work <= clock->latest[order_record(work)->stream % CLOCK_SLOTS];
}

void clock_join(Clock *clock, const Clock *other) {
    for (int slot = 0; slot < CLOCK_SLOTS; slot++) {
        clock->latest[slot] = (uint32_t)larger(clock->latest[slot], other->latest[slot]);
    }
    clock->all_up_to = (uint32_t)larger(clock->all_up_to, other->all_up_to);
    while (clock->all_up_to < records.count && clock_covers(clock, clock->all_up_to + 1)) {
        clock->all_up_to++;
    }
}

uint32_t order_new_work(Clock *stream_clock, WorkRecord record) {
    *APPEND(records) = record;
    stream_clock->latest[record.stream % CLOCK_SLOTS] = (uint32_t)records.count;
    clock_join(stream_clock, &host_knows);
    return (uint32_t)records.count;
}

void order_begin(uint32_t work) {
    records.at[work - 1].first_block = next_block;
    begun = work;
}

uint32_t order_new_block(void) {
    return next_block++;
}

uint32_t order_work_of_block(uint32_t block) {
    uint32_t low = 1;
    for (uint32_t high = begun + 1; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(order_record(middle)->first_block <= block ? &low : &high) = middle;
    }
    return low;
}

uint32_t order_latest_kernel(void) {
    return order_work_of_block(next_block - 1);
}

uint32_t order_first_unfinished_block(const Clock *clock) {
    return clock->all_up_to < begun ? order_record(clock->all_up_to + 1)->first_block : next_block;
}

Phrase describe_work(uint32_t work) {
    const WorkRecord *record = order_record(work);
    return phrase(record->is_kernel ? "the kernel %s, launched at %s" : "the %s queued at %s",
                  record->what, host_place_text(record->place).text);
}

static Phrase coordinates(uint64_t number, const uint32_t *extent) {
    uint32_t x = (uint32_t)(number % extent[0]);
    uint32_t y = (uint32_t)(number / extent[0] % extent[1]);
    uint32_t z = (uint32_t)(number / extent[0] / extent[1]);
    return extent[2] > 1   ? phrase("(%u, %u, %u)", x, y, z)
           : extent[1] > 1 ? phrase("(%u, %u)", x, y)
                           : phrase("%u", x);
}

Phrase describe_thread(uint32_t block, uint32_t thread) {
    const WorkRecord *record = order_record(order_work_of_block(block));
    uint64_t blocks = (uint64_t)record->grid[0] * record->grid[1] * record->grid[2];
    uint64_t index = schedule_pick(record->schedule, block - record->first_block, blocks);
    return phrase("thread %s of block %s", coordinates(thread, record->block).text,
                  coordinates(index, record->grid).text);
}
