/* Weak references, ephemerons and finalizers, a trap at a time. */
#include "../support/client.h"

enum { KEY, VALUE, WEAK, OTHER, TOKEN, TABLE };

static void open_exact(void) {
    suite_only_if(client_finds_all_garbage());
    client_open((gc_options){.heap_bytes = 4 * MIB});
}

static bool counts_at_once(void) {
    return suite_abilities().counts_references && !suite_abilities().generational;
}

static gc_value key_in(size_t root) {
    return gc_weak_key(client.mutator, client_get(root));
}

static gc_value value_in(size_t root) {
    return gc_weak_value(client.mutator, client_get(root));
}

static void collect_every_way(void) {
    for (int i = 0; i < 3; i++) {
        client_churn(8 * KIB);
        gc_collect_step(client.mutator);
    }
    gc_collect(client.mutator);
}

static size_t objects_left(void) {
    gc_collect(client.mutator);
    return gc_heap_census(client.heap).objects;
}

/* Key 1 and value 2, of which only the key stays in its root. */
static void make_pair(void) {
    client_new_numbered(KEY, 1);
    client_new_numbered(VALUE, 2);
    client_new_ephemeron(WEAK, client_get(KEY), client_get(VALUE));
    client_drop(VALUE);
}

static void add_finalizer(size_t root, gc_value token) {
    EXPECT(gc_finalizer_add(client.mutator, client_get(root), token));
}

static bool finalize_next(void) {
    return gc_finalizer_next(client.mutator, &client.roots[OTHER], &client.roots[TOKEN]);
}

SUITE_CASE(an_ephemeron_keeps_its_value_as_long_as_its_key_lives, EVERY_CHOICE) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    make_pair();
    add_finalizer(KEY, gc_null());
    EXPECT(!gc_is_null(gc_new_weak(client.mutator, &client.roots[TABLE], 3, client_get(KEY))));
    collect_every_way();
    EXPECT(gc_same(client.mutator, key_in(WEAK), client_get(KEY)) && client_number_of(value_in(WEAK)) == 2);
    EXPECT(gc_same(client.mutator, key_in(TABLE), client_get(KEY)) && gc_is_null(value_in(TABLE)));
    EXPECT(gc_tag_of(client.mutator, client_get(TABLE)) == 3 && !finalize_next());
    if (!client_finds_all_garbage()) return;
    client_drop(KEY);
    if (!counts_at_once()) gc_collect(client.mutator);
    EXPECT(gc_is_null(key_in(WEAK)) && gc_is_null(value_in(WEAK)) && gc_is_null(key_in(TABLE)));
    EXPECT(gc_finalizer_next(client.mutator, &client.roots[OTHER], NULL));
    client_drop(OTHER);
    EXPECT_NUMBERS(objects_left(), ==, 2);
}

SUITE_CASE(a_dead_ephemeron_keeps_nothing, EVERY_CHOICE) {
    open_exact();
    make_pair();
    collect_every_way();
    client_drop(WEAK);
    EXPECT_NUMBERS(objects_left(), ==, 1);
    client_drop(KEY);
    EXPECT_NUMBERS(objects_left(), ==, 0);
}

SUITE_CASE(a_value_or_a_token_may_point_to_its_own_key, EVERY_CHOICE) {
    suite_only_if(suite_abilities().reclaims_cycles);
    open_exact();
    make_pair();
    gc_store(client.mutator, value_in(WEAK), 0, client_get(KEY));
    add_finalizer(KEY, value_in(WEAK));
    collect_every_way();
    client_drop(KEY);
    gc_collect(client.mutator);
    EXPECT(gc_is_null(key_in(WEAK)) && finalize_next());
    EXPECT(gc_same(client.mutator, gc_load(client.mutator, client_get(TOKEN), 0), client_get(OTHER)));
    client_drop(OTHER);
    client_drop(TOKEN);
    EXPECT_NUMBERS(objects_left(), ==, 1);
}

SUITE_CASE(an_ephemeron_may_be_the_key_or_the_value_of_another, EVERY_CHOICE) {
    open_exact();
    make_pair();
    client_new_numbered(VALUE, 3);
    client_new_ephemeron(OTHER, client_get(WEAK), client_get(VALUE));
    client_new_ephemeron(WEAK, client_get(KEY), client_get(WEAK));
    client_drop(VALUE);
    collect_every_way();
    EXPECT_NUMBERS(client_number_of(gc_weak_value(client.mutator, value_in(WEAK))), ==, 2);
    EXPECT_NUMBERS(client_number_of(value_in(OTHER)), ==, 3);
    client_drop(KEY);
    EXPECT_NUMBERS(objects_left(), ==, 2);
    EXPECT(gc_is_null(key_in(OTHER)));
}

SUITE_CASE(a_finalizer_may_revive_its_object_which_then_dies_again, EVERY_CHOICE) {
    open_exact();
    make_pair();
    client_new_numbered(VALUE, 3);
    gc_store(client.mutator, client_get(KEY), 0, client_get(VALUE));
    client_drop(VALUE);
    for (int life = 0; life < 2; life++) {
        add_finalizer(KEY, gc_from_int(life));
        client_drop(KEY);
        collect_every_way();
        collect_every_way();
        EXPECT(gc_is_null(key_in(WEAK)) && finalize_next() && !finalize_next());
        EXPECT(gc_to_int(client_get(TOKEN)) == life);
        EXPECT_NUMBERS(client_number_of(gc_load(client.mutator, client_get(OTHER), 0)), ==, 3);
        client_set(KEY, client_get(OTHER));
        client_drop(OTHER);
    }
    client_drop(KEY);
    EXPECT(objects_left() == 1 && !finalize_next());
}

SUITE_CASE(an_ephemeron_that_only_a_finalizer_reaches_keeps_its_value, EVERY_CHOICE) {
    open_exact();
    make_pair();
    client_new_numbered(OTHER, 3);
    gc_store(client.mutator, client_get(OTHER), 0, client_get(WEAK));
    add_finalizer(OTHER, gc_null());
    client_drop(WEAK);
    client_drop(OTHER);
    collect_every_way();
    EXPECT(finalize_next());
    client_set(WEAK, gc_load(client.mutator, client_get(OTHER), 0));
    EXPECT_NUMBERS(client_number_of(value_in(WEAK)), ==, 2);
}

/* The young one refers to the old, so a collector that took them in two passes would see the old one kept. */
SUITE_CASE(one_collection_queues_all_that_is_unreachable, EVERY_CHOICE) {
    suite_only_if(!counts_at_once());
    open_exact();
    make_pair();
    add_finalizer(KEY, gc_null());
    gc_collect(client.mutator);
    client_new_numbered(OTHER, 3);
    gc_store(client.mutator, client_get(OTHER), 0, client_get(KEY));
    add_finalizer(OTHER, gc_null());
    client_drop(KEY);
    client_drop(OTHER);
    gc_collect(client.mutator);
    EXPECT(gc_is_null(key_in(WEAK)) && finalize_next() && finalize_next() && !finalize_next());
}

SUITE_CASE(a_minor_collection_clears_what_died_young, EVERY_CHOICE) {
    suite_only_if(suite_abilities().generational);
    open_exact();
    make_pair();
    client_drop(KEY);
    gc_collect_step(client.mutator);
    EXPECT(gc_is_null(key_in(WEAK)));
}

/* The survivor space takes the keys, which are reached first, and has no room for their ephemerons. */
SUITE_CASE(an_old_weak_object_may_point_to_a_young_one, EVERY_CHOICE) {
    suite_only_if(suite_abilities().generational);
    enum { PAIRS = 2000 };
    open_exact();
    client_new(TABLE, gc_array(2 * PAIRS));
    for (size_t i = 0; i < PAIRS; i++) {
        client_new_numbered(KEY, i);
        gc_store(client.mutator, client_get(TABLE), i, client_get(KEY));
        client_new_numbered(VALUE, PAIRS + i);
        client_new_ephemeron(WEAK, client_get(KEY), client_get(VALUE));
        gc_store(client.mutator, client_get(TABLE), PAIRS + i, client_get(WEAK));
    }
    for (int round = 0; round < 3; round++) {
        gc_collect_step(client.mutator);
        for (size_t i = 0; i < PAIRS; i++) {
            client_set(WEAK, gc_load(client.mutator, client_get(TABLE), PAIRS + i));
            EXPECT(client_number_of(key_in(WEAK)) == i && client_number_of(value_in(WEAK)) == PAIRS + i);
        }
    }
}

/* One ephemeron is read after each step, so some are read in every phase. What a read gives must then last.
 */
SUITE_CASE(reading_during_a_cycle_keeps_the_target_or_finds_it_cleared, EVERY_SETTING) {
    suite_only_if(suite_abilities().incremental);
    enum { PAIRS = 3000 };
    open_exact();
    gc_mutator *mutator = client.mutator;
    client_new(TABLE, gc_array(PAIRS));
    client_new(OTHER, gc_array(PAIRS));
    for (size_t i = 0; i < PAIRS; i++) {
        client_new_numbered(KEY, i);
        gc_store(mutator, client_get(OTHER), i, client_get(KEY));
        client_new_numbered(VALUE, PAIRS + i);
        client_new_ephemeron(WEAK, client_get(KEY), client_get(VALUE));
        gc_store(mutator, client_get(TABLE), i, client_get(WEAK));
    }
    gc_collect(mutator);
    client_new(OTHER, gc_array(PAIRS));
    size_t reads = 0, kept = 0;
    for (const uint64_t before = gc_heap_work(client.heap).collections;
         gc_heap_work(client.heap).collections == before;) {
        gc_collect_step(mutator);
        if (reads == PAIRS) continue;
        client_set(WEAK, gc_load(mutator, client_get(TABLE), reads));
        gc_store(mutator, client_get(OTHER), reads++, key_in(WEAK));
    }
    for (size_t i = 0; i < reads; i++) {
        const gc_value read = gc_load(mutator, client_get(OTHER), i);
        client_set(WEAK, gc_load(mutator, client_get(TABLE), i));
        EXPECT(gc_same(mutator, read, key_in(WEAK)));
        if (gc_is_null(read)) continue;
        EXPECT(client_number_of(read) == i && client_number_of(value_in(WEAK)) == PAIRS + i);
        kept++;
    }
    EXPECT(kept > 0 || reads <= 2);
}

SUITE_CASE(the_queue_can_be_emptied_in_every_phase_of_a_cycle, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().incremental);
    enum { OBJECTS = 2000, TAKEN_PER_STEP = 40 };
    open_exact();
    for (size_t i = 0; i < OBJECTS; i++) {
        client_new_numbered(KEY, i);
        add_finalizer(KEY, gc_from_int((intptr_t)i));
    }
    client_drop(KEY);
    gc_collect(client.mutator);
    for (size_t i = 0; i < OBJECTS; i++) {
        if (i % TAKEN_PER_STEP == 0) gc_collect_step(client.mutator);
        EXPECT(finalize_next() &&
               client_number_of(client_get(OTHER)) == (size_t)gc_to_int(client_get(TOKEN)));
    }
    EXPECT(!finalize_next() && objects_left() == 1);
}

/* The table has to grow while a long cycle marks. */
SUITE_CASE(weak_objects_may_be_made_all_through_a_cycle, EVERY_SETTING) {
    suite_only_if(suite_abilities().incremental);
    enum { MADE = 5000 };
    open_exact();
    client_new(OTHER, gc_array(50 * MADE));
    client_new(TABLE, gc_array(MADE));
    client_new_numbered(KEY, 0);
    gc_collect(client.mutator);
    gc_collect_step(client.mutator);
    for (size_t i = 0; i < MADE; i++) {
        client_new_numbered(VALUE, i);
        client_new_ephemeron(WEAK, client_get(KEY), client_get(VALUE));
        gc_store(client.mutator, client_get(TABLE), i, client_get(WEAK));
    }
    gc_collect(client.mutator);
    for (size_t i = 0; i < MADE; i++)
        EXPECT_NUMBERS(
            client_number_of(gc_weak_value(client.mutator, gc_load(client.mutator, client_get(TABLE), i))),
            ==, i);
}

SUITE_CASE(running_out_of_memory_leaves_weak_objects_sound, DEFAULT_SETTINGS) {
    suite_only_if(client_finds_all_garbage());
    client_open((gc_options){.heap_bytes = MIB});
    gc_mutator *mutator = client.mutator;
    client_new_numbered(KEY, 1);
    size_t made = 0;
    while (!gc_is_null(gc_new_ephemeron(mutator, &client.roots[WEAK], 0, client_get(KEY), client_get(WEAK))))
        made++;
    EXPECT_NUMBERS(made, >, MIB / 256);
    for (gc_value link = client_get(WEAK); !gc_is_null(link); link = gc_weak_value(mutator, link)) made--;
    EXPECT_NUMBERS(made, ==, 0);
    client_drop(KEY);
    EXPECT_NUMBERS(objects_left(), ==, 1);
    make_pair();
}

SUITE_CASE(stress_does_not_lose_the_arguments, DEFAULT_SETTINGS) {
    client_open((gc_options){.heap_bytes = 2 * MIB, .stress_interval = 1});
    for (size_t i = 0; i < 40; i++) {
        make_pair();
        add_finalizer(KEY, value_in(WEAK));
        EXPECT(client_number_of(key_in(WEAK)) == 1 && client_number_of(value_in(WEAK)) == 2);
        while (finalize_next())
            EXPECT(client_number_of(client_get(OTHER)) == 1 && client_number_of(client_get(TOKEN)) == 2);
    }
}
