/* What the marker chooses to prefetch, and that the choice changes nothing but its speed. */
#include "../support/suite.h"
#include "gc/parts/memory/os.h"
#include "gc/parts/tracing/marker.h"

enum {
    SIDES = 2,
    NODE_BYTES = (1 + SIDES) * GC_WORD_BYTES,
    DEPTH = 9,
    NODES = (2 << DEPTH) - 1,
    STEP_UNITS = 60
};

typedef enum layout { BOTTOM_UP, TOP_DOWN, SHUFFLED, FAR_APART } layout;

typedef struct tree {
    char *start;
    size_t stride, places[NODES], used;
} tree;

static gc_object *next_node(tree *into) {
    return (gc_object *)(into->start + into->places[into->used++] * into->stride);
}

static gc_value build(tree *into, unsigned depth, layout how) {
    gc_object *node = how == TOP_DOWN ? next_node(into) : NULL;
    gc_value children[SIDES] = {{0}};
    for (size_t side = 0; depth && side < SIDES; side++) children[side] = build(into, depth - 1, how);
    if (!node) node = next_node(into);
    node->header = gc_header_for_small(gc_array(SIDES));
    memcpy(node->words, children, sizeof children);
    return gc_reference_to(node);
}

/* Marks a tree in short steps, and returns the percentage of them for which the marker chose `fetch`. */
static size_t percent_choosing(layout how, gc_mark_order order, gc_mark_fetch fetch) {
    tree nodes = {.stride = how == FAR_APART ? MIB + NODE_BYTES : NODE_BYTES};
    for (size_t i = 0; i < NODES; i++) {
        const size_t other = how >= SHUFFLED ? suite_random(i + 1) : i;
        nodes.places[i] = nodes.places[other];
        nodes.places[other] = i;
    }
    const size_t bytes = NODES * nodes.stride, budget_bytes = bytes / 16 + MIB;
    gc_budget budget;
    EXPECT(gc_budget_open(&budget, &(gc_options){.heap_bytes = budget_bytes, .max_heap_bytes = budget_bytes},
                          0));
    nodes.start = gc_os_reserve(bytes);
    uint64_t *bits = gc_budget_take_side(&budget, gc_bitmap_bytes(bytes / GC_WORD_BYTES));
    gc_marker marker = {.order = order};
    gc_large_space large = {0};
    EXPECT(nodes.start && bits &&
           gc_marker_open(&marker, &budget, &large, bytes, NODES * sizeof(gc_object *)));
    gc_marker_begin(&marker, nodes.start, bytes, bits);
    gc_marker_shade(&marker, build(&nodes, DEPTH, how));
    size_t steps = 0, chosen = 0;
    do {
        steps++;
        marker.fetch_holds_until = 0;
        const gc_mark_fetch choice = gc_marker_choose_fetch(&marker);
        chosen += choice == fetch;
        gc_marker_mark(&marker, STEP_UNITS);
        /* A choice outlasts a short step. */
        EXPECT(gc_marker_choose_fetch(&marker) == choice);
    } while (gc_marker_has_grey(&marker));
    EXPECT_NUMBERS(marker.traced_bytes, ==, NODES * NODE_BYTES);
    EXPECT_NUMBERS(marker.worked_units, ==, NODES * (GC_MARK_OBJECT_UNITS + SIDES));
    gc_os_release(nodes.start, bytes);
    gc_budget_close(&budget);
    return 100 * chosen / steps;
}

/* Every collector that marks has the same marker, so one of them will do. */
SUITE_CASE(the_marker_prefetches_unless_the_stack_reads_in_order, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().incremental);
    EXPECT_NUMBERS(percent_choosing(BOTTOM_UP, GC_MARK_AUTO, GC_FETCH_NOTHING), >=, 90);
    EXPECT_NUMBERS(percent_choosing(TOP_DOWN, GC_MARK_AUTO, GC_FETCH_OBJECTS), >=, 90);
    EXPECT_NUMBERS(percent_choosing(SHUFFLED, GC_MARK_AUTO, GC_FETCH_OBJECTS), >=, 90);
    EXPECT_NUMBERS(percent_choosing(FAR_APART, GC_MARK_AUTO, GC_FETCH_MARKS), >=, 50);
}

SUITE_CASE(the_marker_keeps_to_the_order_that_it_is_given, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().incremental);
    EXPECT_NUMBERS(percent_choosing(BOTTOM_UP, GC_MARK_PREFETCH, GC_FETCH_OBJECTS), ==, 100);
    EXPECT_NUMBERS(percent_choosing(FAR_APART, GC_MARK_STACK, GC_FETCH_NOTHING), ==, 100);
}
