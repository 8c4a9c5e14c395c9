/* The work that counting avoids, and that it stays exact while it does. */
#include "../support/client.h"
#include "../support/shapes.h"
#include "gc/parts/memory/poison.h"

#include <string.h>

enum { TABLE, FIRST, SECOND };

static bool defers(void) {
    return suite_abilities().counts_references && suite_abilities().generational;
}

static bool is_immediate(void) {
    return suite_abilities().counts_references && !suite_abilities().generational;
}

static bool traces_only_in_need(void) {
    return strstr(suite_this_variant()->settings, "trace=needed") != NULL;
}

static uint64_t updates(const mirror *heap) {
    return gc_heap_work(heap->heap).count_updates;
}

static void make_table(mirror *heap, size_t root, size_t slots) {
    mirror_new(heap, root, gc_array(slots));
    for (size_t slot = 0; slot < slots; slot++) new_in_slot(heap, root, slot, gc_blob(8));
}

static void swap_slots(mirror *heap, size_t first, size_t second) {
    const twin table = mirror_get(heap, TABLE);
    mirror_set(heap, FIRST, mirror_load(heap, table, first));
    mirror_store(heap, table, first, mirror_load(heap, table, second));
    mirror_store(heap, table, second, mirror_get(heap, FIRST));
    mirror_set(heap, FIRST, twin_null());
}

SUITE_CASE(only_the_changed_slots_of_a_logged_object_are_counted, EVERY_CHOICE) {
    suite_only_if(defers());
    mirror heap;
    mirror_open(&heap, 2 * MIB);
    make_table(&heap, TABLE, 500);
    make_old(&heap);
    uint64_t before = updates(&heap);
    mirror_step(&heap);
    const uint64_t of_roots = updates(&heap) - before;
    before = updates(&heap);
    swap_slots(&heap, 7, 400);
    swap_slots(&heap, 20, 21);
    swap_slots(&heap, 20, 21);
    mirror_step(&heap);
    EXPECT_NUMBERS(updates(&heap) - before, ==, of_roots + 4);
    mirror_close(&heap);
}

/* Every slot of a table is rewritten, many times over, with little allocation. */
SUITE_CASE(a_log_that_costs_more_than_a_trace_is_abandoned, EVERY_CHOICE) {
    enum { SLOTS = 8000, SWAPS = 10 * SLOTS };
    suite_only_if(defers());
    mirror heap;
    mirror_open(&heap, 2 * MIB);
    make_table(&heap, TABLE, SLOTS);
    make_old(&heap);
    const uint64_t before = heap.collections, traces_before = heap.pauses_by_cause[GC_CAUSE_FULL];
    for (size_t i = 0; i < SWAPS; i++) {
        swap_slots(&heap, suite_random(SLOTS), suite_random(SLOTS));
        if (i % 64 == 0) gc_poll(heap.mutator);
    }
    const uint64_t early = heap.collections - before;
    EXPECT(traces_only_in_need() ? early > 10 : early == 0);
    mirror_step(&heap);
    EXPECT_NUMBERS(heap.pauses_by_cause[GC_CAUSE_FULL] - traces_before, ==, !traces_only_in_need());
    mirror_verify(&heap);
    expect_census(heap.heap, heap.graph.held);
    mirror_close(&heap);
}

/* Beside a list that stays, another is replaced again and again. Returns the traces that were not asked for.
 */
static uint64_t traces_for_lists(size_t kept_nodes, size_t replaced_nodes) {
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = MIB});
    grow_list(&heap, TABLE, kept_nodes);
    while (heap.collections < 8) {
        mirror_set(&heap, FIRST, twin_null());
        grow_list(&heap, FIRST, replaced_nodes);
        churn(&heap, 256 * KIB);
    }
    const uint64_t traces = heap.pauses_by_cause[GC_CAUSE_FULL];
    mirror_close(&heap);
    return traces;
}

SUITE_CASE(a_trace_stands_in_only_where_most_of_what_lives_is_replaced, EVERY_CHOICE) {
    suite_only_if(defers());
    EXPECT_NUMBERS(traces_for_lists(4000, 500), ==, 0);
    EXPECT((traces_for_lists(100, 4000) == 0) == traces_only_in_need());
}

SUITE_CASE(slots_that_hold_no_reference_weigh_against_a_trace, DEFAULT_SETTINGS) {
    suite_only_if(defers());
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 2 * MIB});
    mirror_new(&heap, TABLE, gc_array(MIB / GC_WORD_BYTES));
    while (heap.collections < 6) mirror_new(&heap, FIRST, gc_blob(4000));
    EXPECT_NUMBERS(heap.pauses_by_cause[GC_CAUSE_FULL], ==, 0);
    mirror_close(&heap);
}

SUITE_CASE(an_object_dies_at_once_however_its_increments_wait, DEFAULT_SETTINGS) {
    suite_only_if(is_immediate());
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 2 * MIB});
    make_table(&heap, TABLE, LARGE_SLOTS);
    const twin table = mirror_get(&heap, TABLE);
    for (size_t slot = 0; slot < 200; slot++) {
        const uint64_t before = updates(&heap);
        swap_slots(&heap, slot, slot + 1 + suite_random(3));
        EXPECT_NUMBERS(updates(&heap) - before, ==, 6);

        /* The holder's reference is in the header, and the root's is waiting as the holder dies. */
        const twin holder = mirror_new(&heap, SECOND, node_layout());
        mirror_init(&heap, holder, 0, mirror_load(&heap, table, slot));
        mirror_store(&heap, table, slot, twin_null());
        mirror_set(&heap, FIRST, mirror_load(&heap, holder, 0));
        mirror_set(&heap, SECOND, twin_null());
        EXPECT_NUMBERS(gc_heap_census(heap.heap).objects, ==, 1 + LARGE_SLOTS - slot);
        mirror_set(&heap, FIRST, twin_null());
        EXPECT_NUMBERS(gc_heap_census(heap.heap).objects, ==, LARGE_SLOTS - slot);
    }
    mirror_close(&heap);
}

SUITE_CASE(detaching_loses_no_waiting_increment_and_no_recent_dead, DEFAULT_SETTINGS) {
    suite_only_if(is_immediate());
    client.heap = gc_heap_create(&(gc_options){.heap_bytes = 2 * MIB}, NULL);
    EXPECT(client.heap);
    client.mutator = gc_mutator_attach(client.heap);
    gc_globals_add(client.mutator, &client.globals, client.roots, CLIENT_ROOTS);
    client_new_numbered(FIRST, 1);
    client_set(SECOND, client_new_numbered(FIRST, 2));
    gc_mutator_detach(client.mutator);
    client.mutator = gc_mutator_attach(client.heap);
    client_drop(FIRST);
    EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 1);
    EXPECT_NUMBERS(client_number_of(client_get(SECOND)), ==, 2);
}

SUITE_CASE(the_cell_of_the_newest_dead_object_is_reused_first, DEFAULT_SETTINGS) {
    suite_only_if(is_immediate() && !gc_is_poisoning());
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 2 * MIB});
    for (size_t bytes = 8; bytes < 8 * KIB; bytes *= 3) {
        const uintptr_t address = mirror_new(&heap, FIRST, gc_blob(bytes)).real.bits;
        mirror_set(&heap, FIRST, twin_null());
        EXPECT_NUMBERS(mirror_new(&heap, FIRST, gc_blob(bytes)).real.bits, ==, address);
    }
    mirror_close(&heap);
}

SUITE_CASE(the_recent_dead_of_many_sizes_make_way_for_a_large_object, DEFAULT_SETTINGS) {
    suite_only_if(is_immediate());
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 4 * MIB});
    for (size_t bytes = 8; bytes < 7 * KIB; bytes += 8) mirror_new(&heap, FIRST, gc_blob(bytes));
    mirror_new(&heap, FIRST, gc_blob(2 * MIB + MIB / 2));
    EXPECT_NUMBERS(heap.collections, ==, 0);
    mirror_close(&heap);
}

/* Each node leaves a dead sibling waiting, far more of them than a cascade's stack holds. */
SUITE_CASE(a_cascade_deeper_than_its_stack_frees_everything, EVERY_CHOICE) {
    suite_only_if(suite_abilities().counts_references);
    mirror heap;
    mirror_open(&heap, 2 * MIB);
    for (size_t i = 0; i < 3000; i++) {
        const twin node = mirror_new(&heap, SECOND, node_layout());
        mirror_init(&heap, node, 1, mirror_get(&heap, FIRST));
        mirror_set(&heap, FIRST, node);
        mirror_set(&heap, SECOND, twin_null());
        grow_list(&heap, SECOND, i % 3);
        if (i % 3 == 0) mirror_new(&heap, SECOND, gc_blob(8));
        mirror_store(&heap, mirror_get(&heap, FIRST), 0, mirror_get(&heap, SECOND));
    }
    mirror_set(&heap, SECOND, twin_null());
    make_old(&heap);
    const uint64_t traces = heap.pauses_by_cause[GC_CAUSE_FULL];
    mirror_set(&heap, FIRST, twin_null());
    if (defers()) mirror_step(&heap);
    EXPECT_NUMBERS(heap.pauses_by_cause[GC_CAUSE_FULL], ==, traces);
    expect_census(heap.heap, (gc_census){0});
    mirror_close(&heap);
}

/* Returns the collections while 16 MiB of lists of that length are made and dropped. */
static uint64_t collections_for_lists(const char *settings, size_t nodes) {
    gc_heap *heap = gc_heap_create(&(gc_options){.heap_bytes = 4 * MIB, .settings = settings}, NULL);
    EXPECT(heap);
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_frame frame;
    gc_root roots[3];
    gc_frame_push(mutator, &frame, roots, 3);
    for (size_t i = 0; i < 16 * MIB / gc_layout_standard_bytes(gc_mixed(1, 112)); i++) {
        const gc_value node = gc_new(mutator, &roots[SECOND], gc_mixed(1, 112));
        EXPECT(!gc_is_null(node));
        if (i % nodes) gc_init(mutator, node, 0, gc_root_get(mutator, &roots[FIRST]));
        if (i % nodes == 0) gc_root_set(mutator, &roots[TABLE], gc_root_get(mutator, &roots[FIRST]));
        gc_root_set(mutator, &roots[FIRST], node);
    }
    const uint64_t collections = gc_heap_work(heap).collections;
    gc_frame_pop(mutator, &frame);
    gc_heap_destroy(heap);
    return collections;
}

SUITE_CASE(collections_come_after_a_cache_of_allocation_only_while_little_survives, DEFAULT_SETTINGS) {
    suite_only_if(defers());
    EXPECT_NUMBERS(collections_for_lists("cache=256K", 10), >, 40);
    EXPECT_NUMBERS(collections_for_lists("cache=4M", 10), <, 6);
    EXPECT_NUMBERS(collections_for_lists("cache=256K", 4000), <, 8);
}
