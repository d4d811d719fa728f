// The last step of each lesson beside the vendor's library: same inputs, same timer, same run.
#pragma once

#include "course.h"

enum { BENCH_RUNS = 30, BENCH_SEED = 1 };

#define TIME_ONCE(timer, statement) (timer_start(&(timer)), (statement), timer_stop(&(timer)))

// Sets `ms` to the median time of a call.
#define TIME(ms, call)                                                                             \
    do {                                                                                           \
        Timer timer = timer_new(BENCH_RUNS);                                                       \
        while (timer_wants_more(&timer)) {                                                         \
            TIME_ONCE(timer, call);                                                                \
        }                                                                                          \
        (ms) = timer_median_ms(&timer);                                                            \
    } while (0)

// Times two calls in turns, so that a GPU that speeds up or slows down treats both alike.
#define RACE(result, ours, peers)                                                                  \
    do {                                                                                           \
        Timer our_timer = timer_new(BENCH_RUNS);                                                   \
        Timer peer_timer = timer_new(BENCH_RUNS);                                                  \
        while (timer_wants_more(&our_timer)) {                                                     \
            TIME_ONCE(our_timer, ours);                                                            \
            TIME_ONCE(peer_timer, peers);                                                          \
        }                                                                                          \
        (result).ms = timer_median_ms(&our_timer);                                                 \
        (result).peer_ms = timer_median_ms(&peer_timer);                                           \
    } while (0)

typedef struct Result {
    const char *peer;
    double ms, peer_ms; // peer_ms is NaN if the peer is missing, or is run by torch_peer.py.
    bool passed;        // Both sides gave the right answer.
    double checksum;    // Of a search: the sum of its distances, for torch_peer.py to match.
} Result;

// An array on both sides.
typedef struct Array {
    float *host, *device;
    size_t count;
} Array;

#ifdef __cplusplus
extern "C" {
#endif

Array array_random(size_t count, float low, float high, uint64_t *seed);
Array array_poisoned(size_t count);
void array_poison(Array array);
void array_download(Array array);
void array_free(Array array);

// Explains a wrong result on standard error.
bool is_right(const char *whose, Verdict verdict);

// The cases.
Result bench_multiply(void);
Result bench_sum(void);
Result bench_matmul(void);
Result bench_distances(void);
Result bench_knn_1(void);
Result bench_knn_1024(void);

// cub_peers.cu
bool cub_has_transform(void);
void cub_multiply(const float *a, const float *b, float *product, size_t count);
// With `scratch` NULL, it only says how many bytes of that it needs.
void cub_sum(void *scratch, size_t *scratch_bytes, const float *values, size_t count, float *sum);

#ifdef __cplusplus
}
#endif
