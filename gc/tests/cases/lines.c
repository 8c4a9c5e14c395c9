/* The decisions of the collectors on lines: what they evacuate, what a minor collection copies, and when
 * there is one. Each is judged by counts, against the setting that turns it off. */
#include "../support/shapes.h"

enum { TABLE, NEWEST, ROOTS };
enum {
    HEAP_BYTES = 6 * MIB,
    TABLE_BYTES = HEAP_BYTES / 3,
    NODE_BYTES = 48,
    SLOTS = TABLE_BYTES / (NODE_BYTES + GC_WORD_BYTES)
};

static struct {
    gc_heap *heap;
    gc_mutator *mutator;
    gc_globals globals;
    gc_root roots[ROOTS];
    size_t minors, fulls;
    size_t since_collection, longest_stretch; /* in bytes allocated */
} program;

static void note_pause(void *context, const gc_pause *pause) {
    (void)context;
    program.minors += pause->cause == GC_CAUSE_MINOR;
    program.fulls += pause->cause == GC_CAUSE_FULL;
    if (program.since_collection > program.longest_stretch)
        program.longest_stretch = program.since_collection;
    program.since_collection = 0;
}

static void forget_pauses(void) {
    program.minors = program.fulls = program.longest_stretch = 0;
}

static void only_if_it_has(const char *settings) {
    suite_variant variant;
    gc_error error;
    suite_only_if(suite_read_variant(gc_this_collector()->settings, settings, &variant, &error));
}

static gc_value new_node(void) {
    const gc_value node =
        gc_new(program.mutator, &program.roots[NEWEST], gc_blob(NODE_BYTES - GC_WORD_BYTES));
    EXPECT(!gc_is_null(node));
    program.since_collection += NODE_BYTES;
    return node;
}

static void keep_new_node(size_t slot) {
    const gc_value node = new_node();
    gc_store(program.mutator, gc_root_get(program.mutator, &program.roots[TABLE]), slot, node);
}

/* A third of the heap is a table of nodes. */
static void begin(const char *settings) {
    if (program.heap) gc_heap_destroy(program.heap);
    program.heap = gc_heap_create(
        &(gc_options){.heap_bytes = HEAP_BYTES, .settings = settings, .listener = {.pause_ends = note_pause}},
        NULL);
    EXPECT(program.heap);
    program.mutator = gc_mutator_attach(program.heap);
    gc_globals_add(program.mutator, &program.globals, program.roots, ROOTS);
    EXPECT(!gc_is_null(gc_new(program.mutator, &program.roots[TABLE], gc_array(SLOTS))));
    for (size_t slot = 0; slot < SLOTS; slot++) keep_new_node(slot);
    suite_random_restart(1);
    forget_pauses();
}

/* One new node in `stride` replaces a random one, and the others die at once. */
static void run(size_t heaps, size_t stride) {
    for (size_t made = 1; made <= heaps * HEAP_BYTES / NODE_BYTES; made++)
        if (made % stride)
            new_node();
        else
            keep_new_node(suite_random(SLOTS));
}

enum { SCATTERED = 7 };

SUITE_CASE(a_forecast_keeps_scattered_survivors_from_pinning_the_lines, DEFAULT_SETTINGS) {
    only_if_it_has("defrag=fixed");
    suite_only_if(!suite_abilities().generational);
    begin("defrag=fixed");
    run(6, SCATTERED);
    const size_t by_the_paper = program.fulls;
    begin("defrag=forecast");
    run(6, SCATTERED);
    EXPECT_NUMBERS(program.fulls, <=, by_the_paper * 3 / 4);

    /* The headroom that this took is given up for an object that needs it. */
    EXPECT(!gc_is_null(gc_new(program.mutator, &program.roots[NEWEST], gc_blob(HEAP_BYTES / 2))));
}

/* The survivors pin every block, so all but a few free blocks' worth of the free memory is holes. */
SUITE_CASE(medium_objects_leave_the_last_free_blocks_to_large_ones, DEFAULT_SETTINGS) {
    enum { SPARSE = 100, MEDIUM_BYTES = 1000, FREED_BYTES = HEAP_BYTES / 24 };
    only_if_it_has("defrag=fixed");
    suite_only_if(!suite_abilities().generational);
    begin("defrag=fixed");
    gc_root *newest = &program.roots[NEWEST];
    EXPECT(!gc_is_null(gc_new(program.mutator, newest, gc_blob(FREED_BYTES))));
    while (!program.fulls) {
        keep_new_node(suite_random(SLOTS));
        for (size_t made = 0; made < SPARSE; made++) new_node();
    }
    for (size_t bytes = 0; bytes < HEAP_BYTES / 4; bytes += MEDIUM_BYTES)
        EXPECT(!gc_is_null(gc_new(program.mutator, newest, gc_blob(MEDIUM_BYTES))));
    EXPECT(!gc_is_null(gc_new(program.mutator, newest, gc_blob(LARGE_BYTES))));
    EXPECT_NUMBERS(program.fulls, ==, 1);
}

/* Many times what the store buffer holds, so most of them meet the slot's earlier entry in the set. */
SUITE_CASE(a_slot_is_remembered_once_and_only_for_a_young_value, DEFAULT_SETTINGS) {
    enum { STORES = 1001, HOT_SLOTS = 10 };
    only_if_it_has("survivors=stay");
    begin("nursery=4M");
    gc_collect(program.mutator);
    const gc_work before = gc_heap_work(program.heap);
    const gc_value table = gc_root_get(program.mutator, &program.roots[TABLE]);
    for (size_t slot = HOT_SLOTS; slot < HOT_SLOTS + STORES; slot++)
        gc_store(program.mutator, table, slot, gc_load(program.mutator, table, slot + 1));
    for (size_t made = 0; made < STORES; made++) keep_new_node(made % HOT_SLOTS);
    EXPECT_NUMBERS(gc_heap_work(program.heap).barrier_slow_paths - before.barrier_slow_paths, ==, 2 * STORES);
    gc_collect_step(program.mutator);
    const gc_work after = gc_heap_work(program.heap);
    EXPECT_NUMBERS(after.remembered_peak, ==, HOT_SLOTS);
    EXPECT_NUMBERS(after.promoted_bytes - before.promoted_bytes, ==, HOT_SLOTS * NODE_BYTES);
}

SUITE_CASE(scattered_survivors_are_copied_out_of_the_nursery, DEFAULT_SETTINGS) {
    only_if_it_has("survivors=stay");
    begin("nursery=256K,survivors=stay");
    const uint64_t copied_before = gc_heap_work(program.heap).copied_bytes;
    run(1, 4 * SCATTERED);
    EXPECT(program.minors > 0 && program.fulls == 0);
    EXPECT_NUMBERS(gc_heap_work(program.heap).copied_bytes, ==, copied_before);

    begin("nursery=256K,survivors=copy");
    EXPECT_THAT(gc_heap_work(program.heap).copied_bytes == 0, "nothing is copied where all survives");
    run(1, 4 * SCATTERED);
    EXPECT(program.minors > 0 && program.fulls == 0);
    EXPECT_NUMBERS(gc_heap_work(program.heap).copied_bytes, >=, HEAP_BYTES / (4 * SCATTERED) * 3 / 4);
}

/* More of them than the heap has blocks. */
SUITE_CASE(minor_collections_copy_into_the_same_block, DEFAULT_SETTINGS) {
    only_if_it_has("survivors=copy");
    begin("nursery=16K");
    gc_collect(program.mutator);
    const uint64_t copied_before = gc_heap_work(program.heap).copied_bytes;
    forget_pauses();
    run(2, 100);
    EXPECT(program.minors > 300 && program.fulls == 0);
    EXPECT_NUMBERS(gc_heap_work(program.heap).copied_bytes - copied_before, >=,
                   2 * HEAP_BYTES / 100 * 9 / 10);
}

SUITE_CASE(a_copying_minor_collection_keeps_pins_hashes_and_weak_objects, DEFAULT_SETTINGS) {
    enum { PINNED, KEY, VALUE, EPHEMERON };
    only_if_it_has("survivors=copy");
    mirror heap;
    mirror_open(&heap, 4 * MIB);
    for (size_t round = 0; round < 3; round++) {
        churn(&heap, 64 * KIB);
        mirror_new(&heap, KEY, node_layout()); /* a scattered survivor */
        mirror_step(&heap);
        churn(&heap, 64 * KIB);
        const gc_value pinned = mirror_try_new_pinned(&heap, PINNED, node_layout(), round).real;
        const gc_value key = mirror_new(&heap, KEY, node_layout()).real;
        mirror_hash(&heap, mirror_get(&heap, KEY));
        grow_list(&heap, VALUE, 10);
        mirror_try_new_ephemeron(&heap, EPHEMERON, 0, mirror_get(&heap, KEY), mirror_get(&heap, VALUE));
        mirror_set(&heap, VALUE, twin_null());
        mirror_step(&heap);
        mirror_verify(&heap);
        EXPECT(mirror_get(&heap, PINNED).real.bits == pinned.bits &&
               mirror_get(&heap, KEY).real.bits != key.bits);
    }
    EXPECT_NUMBERS(heap.pauses_by_cause[GC_CAUSE_FULL], ==, 0);
    for (size_t pin = 0; pin < 3; pin++) mirror_unpin(&heap, pin);
    mirror_close(&heap);
}

SUITE_CASE(minor_collections_stop_while_they_do_not_pay, DEFAULT_SETTINGS) {
    only_if_it_has("survivors=copy,least-nursery=64K");
    begin("least-nursery=64K");
    run(2, 1);
    forget_pauses();
    const uint64_t slow_before = gc_heap_work(program.heap).barrier_slow_paths;
    run(6, 1);
    EXPECT_NUMBERS(program.minors, <, program.fulls / 2);
    EXPECT_NUMBERS(gc_heap_work(program.heap).barrier_slow_paths - slow_before, <, HEAP_BYTES / NODE_BYTES);

    run(12, SIZE_MAX);
    forget_pauses();
    run(2, SIZE_MAX);
    EXPECT(program.minors > 0 && program.fulls == 0);
}

SUITE_CASE(the_nursery_follows_what_survives, DEFAULT_SETTINGS) {
    enum { LEAST_BYTES = 64 * KIB, BLOCK_BYTES = 32 * KIB, LATEST = 400 };
    only_if_it_has("survivors=copy,least-nursery=64K");
    begin("least-nursery=64K");
    run(2, SIZE_MAX);
    forget_pauses();
    run(1, SIZE_MAX);
    EXPECT_NUMBERS(program.longest_stretch, <=, LEAST_BYTES + BLOCK_BYTES);

    /* As much survives at any size, so one trial of a larger one is enough. */
    run(1, 4 * SCATTERED);
    forget_pauses();
    run(1, 4 * SCATTERED);
    EXPECT_NUMBERS(program.minors, >=, HEAP_BYTES / (2 * LEAST_BYTES));

    /* Only the latest survive, so a larger one pays. */
    forget_pauses();
    for (size_t made = 0; made < HEAP_BYTES / NODE_BYTES; made++) keep_new_node(made % LATEST);
    EXPECT_NUMBERS(program.longest_stretch, >=, 8 * LEAST_BYTES);

    begin("nursery=64K");
    run(2, 1);
    EXPECT(program.minors > program.fulls);
    EXPECT_NUMBERS(program.longest_stretch, <=, LEAST_BYTES + BLOCK_BYTES);
}
