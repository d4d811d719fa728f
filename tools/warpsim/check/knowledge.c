#include "check/knowledge.h"

static struct FactNode *node_of(const Facts *facts, Fact fact) {
    return &facts->nodes.at[fact - 1];
}

Fact fact_new(Facts *facts) {
    *APPEND(facts->nodes) = (struct FactNode){0};
    return (Fact)facts->nodes.count;
}

Fact fact_join(Facts *facts, Fact a, Fact b) {
    Fact older = (Fact)smaller(a, b);
    Fact newer = (Fact)larger(a, b);
    // A loop that polls learns the same thing again and again, and must not grow the graph.
    if (older == 0 || older == newer || node_of(facts, newer)->parts[0] == older ||
        node_of(facts, newer)->parts[1] == older) {
        return newer;
    }
    const struct FactNode *latest = node_of(facts, (Fact)facts->nodes.count);
    if (latest->parts[0] != older ||
        latest->parts[1] != newer) { // Or a neighbouring lane's will do.
        *APPEND(facts->nodes) = (struct FactNode){{older, newer}, 0};
    }
    return (Fact)facts->nodes.count;
}

// A fact's parts are older than it, so one sweep downwards finds them all.
bool fact_includes(Facts *facts, Fact whole, Fact part) {
    if (whole <= part) {
        return whole == part;
    }
    if (facts->searched_from != whole) {
        facts->searched_from = facts->searched_down_to = whole;
        node_of(facts, whole)->search = ++facts->search;
    }
    for (; facts->searched_down_to > part; facts->searched_down_to--) {
        const struct FactNode *node = node_of(facts, facts->searched_down_to);
        if (node->search == facts->search && node->parts[0] != 0) {
            node_of(facts, node->parts[0])->search = facts->search;
            node_of(facts, node->parts[1])->search = facts->search;
        }
    }
    return node_of(facts, part)->search == facts->search;
}
