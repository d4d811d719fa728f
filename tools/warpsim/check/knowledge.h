// What a thread is known to come after, as a graph of facts.
//
// A fact is either new, and stands for something that was published, or joins two older facts.
// Whoever knows a fact knows all that it was joined from. So the whole of a thread's knowledge is
// one number, and passing it on copies nothing.
#pragma once

#include "base/base.h"

typedef uint32_t Fact; // Numbered from 1, oldest first. 0 is knowing nothing.

typedef struct Facts {
    LIST(struct FactNode {
        Fact parts[2];
        uint32_t search; // The latest that reached it.
    })
    nodes;
    // A search is kept, since the next question is mostly about the same thread.
    uint32_t search;
    Fact searched_from, searched_down_to;
} Facts;

Fact fact_new(Facts *facts);
Fact fact_join(Facts *facts, Fact a, Fact b);
bool fact_includes(Facts *facts, Fact whole, Fact part);
