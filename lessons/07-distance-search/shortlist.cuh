// The k nearest candidates that a block has seen so far, kept in shared memory.
//
// Nearly all candidates are farther than the k-th best, and one comparison turns them away. The
// few that get past it are appended in any order. Now and then the list is sorted and cut back to
// k, which raises the bar. Every thread of the block must call each function here.
#pragma once

#include "distance_search.h"

#include <limits.h>

constexpr int CAPACITY = 2 * MAX_K;

struct Shortlist {
    Neighbour entries[CAPACITY];
    Neighbour bar; // The k-th nearest at the last trim.
    int count;
};

// Farther than any real row.
static __device__ Neighbour nobody(void) {
    return {INFINITY, INT_MAX};
}

static __device__ bool nearer(Neighbour a, Neighbour b) {
    return a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
}

// Bitonic sort, for a `size` that is a power of two. Which pairs it compares does not depend on
// the data, so all the comparisons of a round can be made at once.
static __device__ void sort(Neighbour *entries, int size) {
    for (int run = 2; run <= size; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            for (int pair = threadIdx.x; pair < size / 2; pair += THREADS) {
                int low = 2 * pair - (pair & (gap - 1));
                bool rising = (low & run) == 0; // Runs alternate, ready to be merged in pairs.
                Neighbour first = entries[low];
                Neighbour second = entries[low + gap];
                if (nearer(second, first) == rising) {
                    entries[low] = second;
                    entries[low + gap] = first;
                }
            }
            __syncthreads(); // The next round pairs the entries up differently.
        }
    }
}

// Starts from the k sorted neighbours in `earlier`, or from nobody if that is NULL.
static __device__ void shortlist_start(Shortlist *list, const Neighbour *earlier, int k) {
    for (int rank = threadIdx.x; rank < k; rank += THREADS) {
        list->entries[rank] = earlier != NULL ? earlier[rank] : nobody();
    }
    if (threadIdx.x == 0) {
        list->bar = earlier != NULL ? earlier[k - 1] : nobody();
        list->count = k;
    }
    __syncthreads(); // Everyone reads the bar.
}

static __device__ __noinline__ void shortlist_trim(Shortlist *list, int k) {
    int size = 2;
    while (size < list->count) {
        size *= 2;
    }
    for (int slot = list->count + threadIdx.x; slot < size; slot += THREADS) {
        list->entries[slot] = nobody();
    }
    __syncthreads(); // The padding is in place, and everyone has read the count.
    sort(list->entries, size);
    if (threadIdx.x == 0) {
        list->bar = list->entries[k - 1];
        list->count = k;
    }
    __syncthreads(); // Everyone reads the new bar.
}

// Each thread offers one candidate, which may be nobody().
static __device__ void shortlist_offer(Shortlist *list, Neighbour candidate, int k) {
    int slot = 0;
    if (nearer(candidate, list->bar)) {
        slot = atomicAdd(&list->count, 1);
        list->entries[slot] = candidate;
    }
    // Trim when a sort is worth its cost, and always while there is room for another round.
    // __syncthreads_or is a barrier that also tells every thread whether any of them said true.
    int limit = min(2 * k + 32, CAPACITY - THREADS);
    if (__syncthreads_or(slot >= limit)) {
        shortlist_trim(list, k);
    }
}

static __device__ void shortlist_finish(Shortlist *list, Neighbour *nearest, int k) {
    if (list->count > k) {
        shortlist_trim(list, k);
    }
    for (int rank = threadIdx.x; rank < k; rank += THREADS) {
        nearest[rank] = list->entries[rank];
    }
}
