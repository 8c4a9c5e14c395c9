/* Many weak objects, on the inlined fast paths. A chain that took a round for each link would not end in
 * time. */
#include "../support/client.h"

#include <stdlib.h>

enum { KEYS, TABLE, HEAD, MADE, TOKEN };
enum { LINKS = SUITE_IS_SLOWED ? 5000 : 50000, HEAP_BYTES = LINKS * 256 + MIB };

typedef enum order { FORWARDS, BACKWARDS, SHUFFLED } order;

/* Ephemeron i has key i, and key i + 1 for its value. Only the first key stays in a root. */
static void make_chain(order made_in) {
    gc_mutator *mutator = client.mutator;
    static size_t numbers[LINKS];
    for (size_t i = 0; i < LINKS; i++) {
        const size_t other = made_in == SHUFFLED ? suite_random(i + 1) : i;
        numbers[i] = numbers[other];
        numbers[other] = made_in == BACKWARDS ? LINKS - 1 - i : i;
    }
    client_new(KEYS, gc_array(LINKS + 1));
    client_new(TABLE, gc_array(LINKS));
    for (size_t i = 0; i <= LINKS; i++) {
        client_new_numbered(MADE, i);
        gc_store(mutator, client_get(KEYS), i, client_get(MADE));
    }
    for (size_t i = 0; i < LINKS; i++) {
        const gc_value keys = client_get(KEYS);
        client_new_ephemeron(MADE, gc_load(mutator, keys, numbers[i]),
                             gc_load(mutator, keys, numbers[i] + 1));
        gc_store(mutator, client_get(TABLE), numbers[i], client_get(MADE));
    }
    client_set(HEAD, gc_load(mutator, client_get(KEYS), 0));
    /* A conservative collector may keep the array. */
    for (size_t i = 0; i <= LINKS; i++) gc_store(mutator, client_get(KEYS), i, gc_null());
    client_drop(KEYS);
    client_drop(MADE);
}

static size_t count_unbroken_links(void) {
    size_t count = 0;
    for (size_t i = 0; i < LINKS; i++) {
        const gc_value value = gc_weak_value(client.mutator, gc_load(client.mutator, client_get(TABLE), i));
        if (!gc_is_null(value)) EXPECT_NUMBERS(client_number_of(value), ==, i + 1);
        count += !gc_is_null(value);
    }
    return count;
}

SUITE_CASE(a_chain_of_ephemerons_resolves_in_any_order, EVERY_CHOICE) {
    suite_only_if(suite_abilities().weak_objects);
    client_open((gc_options){.heap_bytes = (size_t)HEAP_BYTES * (suite_abilities().conservative ? 3 : 1)});
    for (order made_in = FORWARDS; made_in <= SHUFFLED; made_in++) {
        make_chain(made_in);
        gc_collect_step(client.mutator);
        gc_collect(client.mutator);
        client_churn(MIB);
        EXPECT_NUMBERS(count_unbroken_links(), ==, LINKS);
        client_drop(HEAD);
        gc_collect(client.mutator);
        if (client_finds_all_garbage()) EXPECT_NUMBERS(count_unbroken_links(), ==, 0);
    }
}

SUITE_CASE(incremental_steps_stay_small_among_ephemerons, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().incremental);
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    make_chain(BACKWARDS);
    gc_collect(client.mutator);
    size_t steps = 0, long_steps = 0;
    const uint64_t collections = gc_heap_work(client.heap).collections;
    for (gc_work before; (before = gc_heap_work(client.heap)).collections == collections; steps++) {
        gc_collect_step(client.mutator);
        long_steps += gc_heap_work(client.heap).traced_bytes - before.traced_bytes > 32 * KIB;
    }
    /* The library's table counts whole, though it has no slot to scan. */
    EXPECT_NUMBERS(long_steps, <=, 1);
    /* Resolving, waking, clearing and settling each take their steps. */
    EXPECT_NUMBERS(steps, >, 4 * LINKS / 256);
    EXPECT_NUMBERS(count_unbroken_links(), ==, LINKS);
}

/* Were the old ones walked, this would be billions of visits. */
SUITE_CASE(minor_collections_leave_old_weak_objects_alone, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().generational);
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    make_chain(FORWARDS);
    gc_collect(client.mutator);
    const uint64_t traced_before = gc_heap_work(client.heap).traced_bytes;
    for (size_t i = 0; i < 200; i++) {
        client_new_numbered(MADE, i);
        client_new_ephemeron(MADE, client_get(MADE), gc_null());
        gc_collect_step(client.mutator);
        EXPECT(gc_is_null(gc_weak_key(client.mutator, client_get(MADE))));
    }
    EXPECT_NUMBERS(gc_heap_work(client.heap).traced_bytes - traced_before, <, 64 * KIB);
    EXPECT_NUMBERS(count_unbroken_links(), ==, LINKS);
}

/* Several heaps' worth pass through, so records, tables and finalized objects must all be reclaimed. */
SUITE_CASE(every_finalizer_runs_once, EVERY_CHOICE) {
    suite_only_if(suite_abilities().weak_objects);
    enum { OBJECTS = 2 * LINKS };
    static bool has_run[OBJECTS];
    client_open((gc_options){.heap_bytes = 2 * MIB});
    size_t run = 0;
    for (size_t i = 0; i <= OBJECTS; i++) {
        if (i < OBJECTS) {
            EXPECT(gc_finalizer_add(client.mutator, client_new_numbered(HEAD, i), gc_from_int((intptr_t)i)));
        } else {
            client_drop(HEAD);
            gc_collect(client.mutator);
        }
        if (i % 5000 == 0) gc_collect_step(client.mutator);
        for (; gc_finalizer_next(client.mutator, &client.roots[MADE], &client.roots[TOKEN]); run++) {
            const size_t number = client_number_of(client_get(MADE));
            EXPECT(number == (size_t)gc_to_int(client_get(TOKEN)) && !has_run[number]);
            has_run[number] = true;
        }
    }
    EXPECT_NUMBERS(run, >=, client_finds_all_garbage() ? OBJECTS : OBJECTS - OBJECTS / 10);
}
