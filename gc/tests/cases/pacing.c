/* How an incremental collector bounds and spaces its steps, counted in work and allocations and not in time.
 */
#include "../support/client.h"
#include "../support/shapes.h"

enum { RING, LIST, NODE };

static void only_if_all_work_is_in_steps(void) {
    suite_only_if(suite_abilities().incremental && !suite_abilities().concurrent);
}

/* Slots that are rewritten during a cycle point to black objects, so scanning them is work that traces
 * little. */
SUITE_CASE(steps_stay_apart_among_slots_that_lead_nowhere_new, DEFAULT_SETTINGS) {
    enum { SLOTS = 64 * 1024, MESSAGE_BYTES = 1016, WINDOW = 256, WARM_UP_CYCLES = 2, CYCLES = 5 };
    only_if_all_work_is_in_steps();
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 160 * MIB});
    mirror_new(&heap, RING, gc_array(SLOTS));
    uint64_t most_steps = 0;
    for (size_t slot = 0; heap.collections < CYCLES;) {
        const uint64_t before = heap.pauses_by_cause[GC_CAUSE_MARK_STEP];
        for (size_t i = 0; i < WINDOW; i++) new_in_slot(&heap, RING, slot++ % SLOTS, gc_blob(MESSAGE_BYTES));
        const uint64_t steps = heap.pauses_by_cause[GC_CAUSE_MARK_STEP] - before;
        if (heap.collections >= WARM_UP_CYCLES && steps > most_steps) most_steps = steps;
    }
    EXPECT_NUMBERS(most_steps, >, 0);
    EXPECT_NUMBERS(most_steps, <=, 10); /* paced by bytes traced, twenty or more */
    mirror_close(&heap);
}

static gc_work work_so_far(void) {
    return gc_heap_work(client.heap);
}

/* Of a whole cycle. */
static gc_work most_work_in_a_step(void) {
    gc_work most = {0};
    for (gc_work before = work_so_far(), after; !most.collections; before = after) {
        gc_collect_step(client.mutator);
        after = work_so_far();
        const uint64_t traced = after.traced_bytes - before.traced_bytes;
        const uint64_t swept = after.swept_bytes - before.swept_bytes;
        if (traced > most.traced_bytes) most.traced_bytes = traced;
        if (swept > most.swept_bytes) most.swept_bytes = swept;
        most.collections = after.collections - before.collections;
    }
    return most;
}

/* Each node is linked to the one that was made `stride` later, which is odd. */
static void make_list(size_t nodes, size_t stride) {
    client_new(RING, gc_array(nodes));
    for (size_t i = 0; i < nodes; i++) {
        const gc_value node = client_new(NODE, gc_array(1));
        gc_store(client.mutator, client_get(RING), i, node);
    }
    const gc_value all = client_get(RING);
    for (size_t i = 0; i + 1 < nodes; i++)
        gc_store(client.mutator, gc_load(client.mutator, all, i * stride % nodes), 0,
                 gc_load(client.mutator, all, (i + 1) * stride % nodes));
    client_set(LIST, gc_load(client.mutator, all, 0));
    client_drop(RING);
    client_drop(NODE);
    gc_collect(client.mutator);
}

static uint64_t most_nodes_in_a_step(size_t heap_bytes, size_t stride) {
    client_open((gc_options){.heap_bytes = heap_bytes});
    make_list(4096, stride);
    const uint64_t nodes = most_work_in_a_step().traced_bytes / gc_layout_standard_bytes(gc_array(1));
    gc_heap_destroy(client.heap);
    return nodes;
}

SUITE_CASE(a_step_marks_fewer_objects_where_each_is_a_miss_in_a_heap_of_any_size, DEFAULT_SETTINGS) {
    only_if_all_work_is_in_steps();
    const uint64_t in_order = most_nodes_in_a_step(4 * MIB, 1),
                   scattered = most_nodes_in_a_step(4 * MIB, 1021);
    EXPECT_NUMBERS(in_order, >, 200);
    EXPECT_NUMBERS(scattered, >, 0);
    EXPECT_NUMBERS(scattered, <, 70);
    EXPECT_NUMBERS(most_nodes_in_a_step(300 * MIB, 1), ==, in_order);
}

SUITE_CASE(a_step_sweeps_few_large_objects, DEFAULT_SETTINGS) {
    enum { OBJECTS = 256, BYTES = 16 * 1024 };
    only_if_all_work_is_in_steps();
    client_open((gc_options){.heap_bytes = 16 * MIB});
    for (size_t i = 0; i < OBJECTS; i++) client_new(NODE, gc_blob(BYTES));
    const uint64_t objects = most_work_in_a_step().swept_bytes / BYTES;
    EXPECT_NUMBERS(objects, >, 0);
    EXPECT_NUMBERS(objects, <, 25);
}

/* Returns with a cycle just begun, which has hundreds of steps to go. */
static gc_work begin_long_cycle(void) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    make_list((size_t)32 * 1024, 1021);
    const gc_work before = work_so_far();
    while (work_so_far().traced_bytes == before.traced_bytes) client_churn(KIB);
    return before;
}

SUITE_CASE(later_allocations_pay_for_a_large_one_step_by_step, DEFAULT_SETTINGS) {
    only_if_all_work_is_in_steps();
    const gc_work before = begin_long_cycle();
    client_new(NODE, gc_blob(450 * KIB));
    while (work_so_far().collections == before.collections) client_churn(KIB);
    EXPECT_NUMBERS(work_so_far().multi_step_pauses, ==, before.multi_step_pauses);
}

SUITE_CASE(large_allocations_alone_take_several_steps_each_and_say_so, DEFAULT_SETTINGS) {
    only_if_all_work_is_in_steps();
    const gc_work before = begin_long_cycle();
    while (work_so_far().collections == before.collections) client_new(NODE, gc_blob(16 * KIB));
    EXPECT_NUMBERS(work_so_far().multi_step_pauses, >, before.multi_step_pauses);
    EXPECT_NUMBERS(work_so_far().forced_collections, ==, 0);
}

/* A cycle takes more steps than the free memory has stretches. */
SUITE_CASE(steps_come_between_single_cells_in_a_tight_heap, DEFAULT_SETTINGS) {
    only_if_all_work_is_in_steps();
    enum { NODES = 64 * 1024, CYCLES = 4 };
    client_open((gc_options){.heap_bytes = 2 * MIB});
    make_list(NODES, 1021);
    client_new(RING, gc_blob(700 * KIB));
    gc_collect(client.mutator);
    const gc_work before = work_so_far();
    while (work_so_far().collections < before.collections + CYCLES) client_new(NODE, gc_array(1));
    EXPECT_NUMBERS(work_so_far().multi_step_pauses, ==, before.multi_step_pauses);
    gc_collect(client.mutator);
    EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, NODES + 2);
}
