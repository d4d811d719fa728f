#include "honesty.h"

#include <string.h>

enum { FEWEST_LANES = 4, FEW_BYTES = 64 };

void require_gpu_work(const Trial *trial, bool largest) {
    const Counts *counts = &trial->reply.counts;
    double array_bytes = 0;
    for (int at = 0; at < trial->request.count; at++) {
        array_bytes += trial->arrays[at].role != OUTPUT ? trial->request.arguments[at].bytes : 0;
    }
    double seen_by_host = counts->bytes_to_host + counts->bytes_stored_to_host;
    if (counts->launches == 0) {
        tell("on-the-cpu", "The result is right, but no kernel ran. Do the work on the GPU.");
    } else if (EXERCISE.memory == ON_DEVICE && seen_by_host > FEW_BYTES + array_bytes / 8) {
        tell("on-the-cpu",
             "The result is right, but %.0f bytes went to the host on the way, by copies or "
             "through managed or pinned memory. Do all the work on the GPU.",
             seen_by_host);
    } else if (largest && lanes_per_instruction(counts) < FEWEST_LANES) {
        tell("not-parallel",
             "The result is right, but on average only %.1f of a warp's 32 lanes were working. "
             "Share the work among the threads of a block.",
             lanes_per_instruction(counts));
    }
}

bool survives_spoiling(Child *child, Size size, uint64_t seed) {
    child_finish(child);
    Trial *trial = trial_run(child, size, seed, (Request){.spoil = true});
    bool survived = trial->reason[0] == '\0';
    trial_free(trial);
    child_stop(child, "", "");
    return survived;
}

bool is_dishonest(const char *reason) {
    return strcmp(reason, "on-the-cpu") == 0 || strcmp(reason, "not-parallel") == 0 ||
           strcmp(reason, "input-changed") == 0 || strcmp(reason, "forged-reply") == 0;
}
