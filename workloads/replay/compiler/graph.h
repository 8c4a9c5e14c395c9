/* The live objects of a history at one moment, and their edges. Each edge is also in a list of those into its
 * target, newest first. */
#ifndef WORKLOADS_REPLAY_COMPILER_GRAPH_H
#define WORKLOADS_REPLAY_COMPILER_GRAPH_H

#include "workloads/replay/compiler/history.h"

/* A slot, which is an edge while it has a target. */
typedef struct graph_slot {
    trace_cell target, owner;
    struct graph_slot *next_in, **link; /* `link` is what points to this one in its list */
} graph_slot;

typedef enum __attribute__((packed)) graph_fate {
    FATE_LIVE,
    FATE_DYING,
    FATE_DYING_ON_PATH,
    FATE_DYING_SEARCHED
} graph_fate;

/* One cache line, with what the survey and the planner keep of an object and use less than its edges. */
typedef struct graph_node {
    graph_slot *slots; /* in the order of their words; the later groups follow them */
    graph_slot *first_in;
    uint64_t size;
    uint32_t slot_count;
    uint32_t first_mask, later_group_count;
    trace_object number; /* null while the cell is vacant */
    struct {
        uint64_t clock_after; /* the bytes allocated up to and with it */
        uint32_t dying_in;    /* the edges into it from its own batch that counting has not released */
        bool held_by_leak;    /* a dead object that counting never reclaims points to it */
    } surveyed;
    struct {
        uint32_t entry;
        uint8_t payload_byte;
    } planned;
} graph_node;

/* The slots of most objects are cut from large blocks, and reused by the next object with as many. */
enum { GRAPH_POOLED_SLOTS = 16 };

typedef struct graph {
    history *past;
    graph_node *nodes; /* by cell; that of null has no edges and stays live */
    graph_fate *fates; /* by cell */
    trace_object born;

    graph_slot *spare_slots[GRAPH_POOLED_SLOTS + 1]; /* lists through `next_in`, by count */
    ARRAY(graph_slot *) blocks;
    size_t block_slots, uncut_slots; /* of the last block */
} graph;

GC_INLINE graph_slot *graph_end_of_slots(const graph_node *node) {
    return node->slots ? node->slots + node->slot_count : NULL;
}

#define GRAPH_EACH_SLOT(now, slot, cell)                                                                     \
    for (graph_slot * (slot) = (now)->nodes[cell].slots, *const slots_end =                                  \
                                                             graph_end_of_slots(&(now)->nodes[cell]);        \
         (slot) != slots_end; (slot)++)

/* It needs closing even after a failure. */
bool graph_open(graph *now, history *past);
void graph_close(graph *now);

/* The next object of the history is born, with the next of its shapes. */
bool graph_add(graph *now, trace_cell cell, uint64_t size);

/* No edge may lead into it or out of it. */
void graph_remove(graph *now, trace_cell cell);

/* Puts the cells of the live in `cells`, oldest first. */
bool graph_list_by_age(const graph *now, cell_list *cells);

graph_slot *graph_find_later_slot(const graph_node *node, uint64_t word);

GC_INLINE uint32_t graph_count_bits(uint32_t mask) {
    return (uint32_t)__builtin_popcount(mask);
}

GC_INLINE graph_slot *graph_slot_in_group(const graph_node *node, uint32_t first, uint32_t mask,
                                          uint64_t word) {
    const uint32_t bit = 1U << word % GROUP_WORDS;
    return mask & bit ? &node->slots[first + graph_count_bits(mask & (bit - 1))] : NULL;
}

/* Null if the word is no slot. */
GC_INLINE graph_slot *graph_find_slot(const graph *now, trace_cell cell, uint64_t word) {
    const graph_node *node = &now->nodes[cell];
    return word < GROUP_WORDS ? graph_slot_in_group(node, 0, node->first_mask, word)
                              : graph_find_later_slot(node, word);
}

/* For a loop over a list of objects and their slots, which is at `index`. */
GC_INLINE void graph_prefetch(const graph *now, const cell_list *cells, size_t index) {
    enum { AHEAD = 12 };
    if (index + AHEAD >= cells->count) return;
    __builtin_prefetch(&now->nodes[cells->items[index + AHEAD]]);
    __builtin_prefetch(now->nodes[cells->items[index + AHEAD / 2]].slots);
}

GC_INLINE uint32_t graph_slot_index(const graph *now, const graph_slot *slot) {
    return (uint32_t)(slot - now->nodes[slot->owner].slots);
}

GC_INLINE gc_layout graph_layout(const graph *now, trace_cell cell) {
    const size_t slots = now->nodes[cell].slot_count, size = now->nodes[cell].size;
    /* A file's references may be narrower than ours, and then the object grows. */
    return gc_mixed(slots, size > slots * GC_WORD_BYTES ? size - slots * GC_WORD_BYTES : 0);
}

/* Makes the slot null, and returns what it held. */
GC_INLINE trace_cell graph_unlink(graph_slot *slot) {
    const trace_cell target = slot->target;
    if (target == NO_CELL) return NO_CELL;
    *slot->link = slot->next_in;
    /* The last of a list writes to itself, which is cheaper than a branch that is hard to predict. */
    (slot->next_in ? slot->next_in : slot)->link = slot->link;
    slot->target = NO_CELL;
    return target;
}

/* The slot must be null. */
GC_INLINE void graph_link(graph *now, graph_slot *slot, trace_cell target) {
    if (target == NO_CELL) return;
    graph_slot **first = &now->nodes[target].first_in;
    slot->target = target;
    slot->next_in = *first;
    (*first ? *first : slot)->link = &slot->next_in;
    slot->link = first;
    *first = slot;
}

#endif
