/* A nursery that follows what survives, and a fixed one that does not. */
#include "../support/client.h"
#include "../support/shapes.h"

#include <string.h>

enum { RING, NEWEST, WEAK };
enum { HEAP_BYTES = 24 * MIB, LEAST_BYTES = 64 * KIB, OBJECT_BYTES = 256 };

static void only_if_it_adapts(void) {
    bool adapts = false;
    for (const gc_setting *each = gc_this_collector()->settings; each && each->name; each++)
        adapts |= strcmp(each->name, "generations") == 0;
    suite_only_if(adapts);
}

static void open_with(const char *settings) {
    only_if_it_adapts();
    client.heap = gc_heap_create(&(gc_options){.heap_bytes = HEAP_BYTES, .settings = settings}, NULL);
    EXPECT(client.heap);
    client.mutator = gc_mutator_attach(client.heap);
    gc_globals_add(client.mutator, &client.globals, client.roots, CLIENT_ROOTS);
}

/* Allocates `bytes`, of which one object in `every` lives until `lifetime` more have been. Returns the work.
 */
static gc_work allocate(size_t bytes, size_t every, size_t lifetime) {
    const size_t slots = lifetime / OBJECT_BYTES / every;
    client_new(RING, gc_array(slots));
    const gc_work before = gc_heap_work(client.heap);
    for (size_t i = 0; i < bytes / OBJECT_BYTES; i++) {
        const gc_value object = client_new(NEWEST, gc_blob(OBJECT_BYTES - GC_WORD_BYTES));
        if (i % every == 0) gc_store(client.mutator, client_get(RING), i / every % slots, object);
    }
    const gc_work after = gc_heap_work(client.heap);
    return (gc_work){.collections = after.collections - before.collections,
                     .copied_bytes = after.copied_bytes - before.copied_bytes,
                     .promoted_bytes = after.promoted_bytes - before.promoted_bytes};
}

SUITE_CASE(a_fixed_nursery_copies_whatever_survives, DEFAULT_SETTINGS) {
    open_with("nursery=1M");
    const gc_work work = allocate(8 * MIB + KIB, 1, 8 * MIB);
    EXPECT_NUMBERS(work.collections, ==, 8);
    EXPECT_NUMBERS(work.copied_bytes, >=, 8 * MIB);
}

SUITE_CASE(eden_is_promoted_in_place_while_all_survives, DEFAULT_SETTINGS) {
    open_with("least-nursery=64K");
    const gc_work work = allocate(8 * MIB, 1, 8 * MIB);
    EXPECT_NUMBERS(work.promoted_bytes, >, 4 * MIB);
    EXPECT_NUMBERS(work.copied_bytes, <, MIB);

    allocate(8 * MIB, 64, LEAST_BYTES / 4);
    EXPECT_NUMBERS(allocate(8 * MIB, 64, LEAST_BYTES / 4).promoted_bytes, <, 8 * KIB);
}

SUITE_CASE(eden_stays_small_and_nothing_is_aged_where_waiting_kills_none, DEFAULT_SETTINGS) {
    open_with("least-nursery=64K");
    const gc_work work = allocate(32 * MIB, 16, 32 * MIB);
    EXPECT_NUMBERS(work.collections, >, 32 * MIB / LEAST_BYTES * 3 / 4);
    EXPECT_NUMBERS(work.copied_bytes, <, 32 * MIB / 16 * 5 / 4);
}

SUITE_CASE(eden_grows_where_waiting_kills_and_shrinks_afterwards, DEFAULT_SETTINGS) {
    open_with("least-nursery=64K");
    EXPECT_NUMBERS(allocate(32 * MIB, 1, LEAST_BYTES / 4).copied_bytes, <, 32 * MIB / 32);
    allocate(8 * MIB, 64, LEAST_BYTES / 4);
    EXPECT_NUMBERS(allocate(8 * MIB, 64, LEAST_BYTES / 4).collections, >, 8 * MIB / LEAST_BYTES * 3 / 4);
}

/* Every small eden survives whole. */
SUITE_CASE(a_full_collection_finds_the_deaths_that_a_small_eden_misses, DEFAULT_SETTINGS) {
    open_with("least-nursery=64K");
    allocate(2 * HEAP_BYTES, 1, 8 * LEAST_BYTES);
    EXPECT_NUMBERS(allocate(2 * HEAP_BYTES, 1, 8 * LEAST_BYTES).promoted_bytes, <, HEAP_BYTES / 4);
}

/* Until a collection has promoted more than it copied. The next eden is a sample, and the one after is in
 * place. */
static void grow_until_eden_is_in_place(mirror *heap) {
    for (size_t nodes = 0; nodes < MIB; nodes++) {
        const uint64_t before = heap->collections;
        const gc_work work = gc_heap_work(heap->heap);
        grow_list(heap, RING, 1);
        if (heap->collections > before && work.promoted_bytes > work.copied_bytes) return;
    }
    EXPECT_THAT(false, "nothing was promoted in place");
}

/* No barrier records these edges, so they must be between old objects by the next collection that traces. */
SUITE_CASE(edges_made_while_eden_is_in_place_survive, DEFAULT_SETTINGS) {
    only_if_it_adapts();
    for (int is_full = 0; is_full <= 1; is_full++) {
        mirror heap;
        mirror_open(&heap, 8 * MIB);
        mirror_new(&heap, NEWEST, gc_array(4));
        grow_until_eden_is_in_place(&heap);
        const uint64_t copied_bytes = gc_heap_work(heap.heap).copied_bytes;
        new_in_slot(&heap, NEWEST, 0, node_layout());
        new_in_slot(&heap, NEWEST, 1, gc_array(LARGE_SLOTS));
        mirror_new(&heap, WEAK, node_layout());
        const twin value = mirror_load(&heap, mirror_get(&heap, NEWEST), 0);
        mirror_try_new_ephemeron(&heap, SCRATCH, 0, mirror_get(&heap, WEAK), value);
        mirror_store(&heap, mirror_get(&heap, NEWEST), 2, mirror_get(&heap, SCRATCH));
        if (is_full) {
            mirror_collect(&heap);
        } else {
            mirror_step(&heap);
            EXPECT_NUMBERS(gc_heap_work(heap.heap).copied_bytes, ==, copied_bytes);
        }
        churn(&heap, MIB);
        mirror_verify(&heap);
        mirror_close(&heap);
    }
}

/* Each collection comes for the remembered set, after a few words of allocation. */
SUITE_CASE(an_eden_that_follows_a_tiny_one_holds_any_small_object, DEFAULT_SETTINGS) {
    enum { SLOTS = HEAP_BYTES / 64 / GC_WORD_BYTES, ROUNDS = 12 };
    open_with("");
    client_new(RING, gc_array(SLOTS));
    gc_collect(client.mutator);
    for (size_t round = 0; round < ROUNDS; round++) {
        const gc_value object = client_new(NEWEST, gc_blob(GC_WORD_BYTES));
        for (size_t slot = 0; slot < SLOTS; slot++) gc_store(client.mutator, client_get(RING), slot, object);
        gc_mutator_detach(client.mutator); /* so that it has no buffer left */
        client.mutator = gc_mutator_attach(client.heap);
        const uint64_t collections = gc_heap_work(client.heap).collections;
        client_new(NEWEST, gc_blob(7 * KIB));
        /* Cards never fill up, so that they ask for no collection. */
        const bool lists_slots = gc_heap_work(client.heap).barrier_slow_paths > 0;
        EXPECT_NUMBERS(gc_heap_work(client.heap).collections - collections, ==, lists_slots ? 1 : 0);
        gc_collect_step(client.mutator);
    }
}
