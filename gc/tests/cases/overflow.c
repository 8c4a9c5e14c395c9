/* Marking with the smallest stack takes work in proportion to the graph, wherever its objects lie. */
#include "../support/suite.h"
#include "gc/parts/tracing/marker.h"

#include <stdlib.h>

enum {
    SLOTS = 16,
    LEAF_BYTES = 16,
    NODE_BYTES = (1 + SLOTS) * GC_WORD_BYTES,
    STRIDE = 512,
    STACK_BYTES = 64
};

typedef enum order { ASCENDING, DESCENDING, SHUFFLED, ORDERS } order;

static size_t *places_in(order wanted, size_t nodes) {
    size_t *places = calloc(nodes, sizeof *places);
    EXPECT(places);
    for (size_t i = 0; i < nodes; i++) {
        const size_t other = wanted == SHUFFLED ? suite_random(i + 1) : i;
        places[i] = places[other];
        places[other] = wanted == DESCENDING ? nodes - 1 - i : i;
    }
    return places;
}

/* A list whose link is in `link`, and whose other slots hold leaves. Returns the units that marking took. */
static uint64_t units_to_mark(size_t nodes, order wanted, size_t link) {
    const size_t bytes = nodes * STRIDE, budget_bytes = 2 * bytes + MIB;
    gc_budget budget;
    EXPECT(gc_budget_open(&budget, &(gc_options){.heap_bytes = budget_bytes, .max_heap_bytes = budget_bytes},
                          0));
    char *start = gc_budget_take_side(&budget, bytes);
    uint64_t *bits = gc_budget_take_side(&budget, gc_bitmap_bytes(bytes / GC_WORD_BYTES));
    gc_marker marker = {0};
    gc_large_space large = {0};
    EXPECT(start && bits && gc_marker_open(&marker, &budget, &large, bytes, STACK_BYTES));
    size_t *places = places_in(wanted, nodes);
    gc_value head = gc_null();
    for (size_t i = 0; i < nodes; i++) {
        gc_object *node = (gc_object *)(start + places[i] * STRIDE);
        node->header = gc_header_for_small(gc_array(SLOTS));
        for (size_t slot = 0; slot < SLOTS; slot++) {
            gc_object *leaf = (gc_object *)((char *)node + NODE_BYTES + slot * LEAF_BYTES);
            leaf->header = gc_header_for_small(gc_array(1));
            node->words[slot] = slot == link ? head : gc_reference_to(leaf);
        }
        head = gc_reference_to(node);
    }
    free(places);
    gc_marker_begin(&marker, start, bytes, bits);
    gc_marker_shade(&marker, head);
    gc_marker_mark(&marker, PTRDIFF_MAX);
    EXPECT_NUMBERS(marker.traced_bytes, ==, nodes * (NODE_BYTES + (SLOTS - 1) * LEAF_BYTES));
    gc_budget_close(&budget);
    return marker.worked_units;
}

SUITE_CASE(overflow_of_the_mark_stack_takes_linear_work, DEFAULT_SETTINGS) {
    enum { FEW = 1000, TIMES = 16 };
    /* Every collector that marks has the same marker, so one of them will do. */
    suite_only_if(suite_abilities().incremental);
    for (order each = ASCENDING; each < ORDERS; each++)
        for (size_t link = 0; link < SLOTS; link += SLOTS / 2 - 1) {
            const uint64_t few = units_to_mark(FEW, each, link);
            EXPECT_NUMBERS(units_to_mark(TIMES * FEW, each, link), <, TIMES * few + TIMES * few / 5);
        }
}
