#include "report/trace.h"

#include "report/json.h"

#include <inttypes.h>

// A lane that took no part has the offset null.
static void write_access(FILE *file, const char *before, const TracedAccess *access) {
    write_site(file, before, access->site);
    write_text(file, ", \"verb\": ", access->verb);
    write_text(file, ", \"array\": ", access->array);
    fprintf(file,
            ", \"space\": \"%s\", \"warp\": %d, \"bytes\": %d, \"cost\": %d, \"missed\": %" PRIu32,
            access->shared ? "shared" : "global", access->warp, access->bytes, access->cost,
            access->missed);
    for (int lane = 0; lane < WARP; lane++) {
        fputs(lane == 0 ? ", \"offsets\": [" : ",", file);
        if (access->lanes & LANE_BIT(lane)) {
            fprintf(file, "%" PRId64, access->offsets[lane]);
        } else {
            fputs("null", file);
        }
    }
    fputs("]}", file);
}

// A character for each thread: '#' if it was busy, else ' ' if it had left, else '.'.
static void write_round(FILE *file, const char *before, const Round *round, uint32_t threads) {
    write_site(file, before, round->barrier);
    fputs(", \"threads\": \"", file);
    for (uint32_t thread = 0; thread < threads; thread++) {
        Mask lane = LANE_BIT(thread % WARP);
        bool busy = round->busy[thread / WARP] & lane;
        fputc(busy ? '#' : round->gone[thread / WARP] & lane ? ' ' : '.', file);
    }
    fputs("\"}", file);
}

void trace_write(FILE *file, const Trace *trace) {
    const uint32_t *shape = trace->block;
    fprintf(file, "{\"grid\": [%u, %u, %u], \"block\": [%u, %u, %u], \"blocks\": [", trace->grid[0],
            trace->grid[1], trace->grid[2], shape[0], shape[1], shape[2]);
    for (int at = 0; at < trace->block_count; at++) {
        const TracedBlock *block = &trace->blocks[at];
        fprintf(file, "%s{\"index\": %" PRIu64 ", \"barriers\": %" PRIu64 ", \"accesses\": [",
                at > 0 ? ", " : "", block->index, block->barriers);
        for (size_t each = 0; each < block->accesses.count; each++) {
            write_access(file, each > 0 ? ",\n    {" : "\n    {", &block->accesses.at[each]);
        }
        fputs("], \"rounds\": [", file);
        for (size_t each = 0; each < smaller(block->barriers + 1, MOST_ROUNDS); each++) {
            write_round(file, each > 0 ? ",\n    {" : "\n    {", &block->rounds[each],
                        shape[0] * shape[1] * shape[2]);
        }
        fputs("]}", file);
    }
    fputs("]}", file);
}
