/* Tags, sizes, immediates and hashes. */
#include "../support/client.h"

#include <stdlib.h>

enum { TABLE, OBJECT };

static void age_and_move(void) {
    client_churn(64 * KIB);
    gc_collect_step(client.mutator);
    gc_collect(client.mutator);
}

SUITE_CASE(tags_sizes_and_hashes_last_beside_each_other, EVERY_CHOICE) {
    const struct {
        gc_layout layout;
        size_t bytes, slots;
    } kinds[] = {
        {gc_array(0), 0, 0},
        {gc_blob(3), 8, 0},
        {gc_mixed(2, 17), 40, 2},
        {gc_array(1023), 8184, 1023},
        {gc_mixed(1024, 1), 8200, 1024},
        {gc_record(3, 5), 24, 2},
        {gc_record(24, 0x800002), 192, 2},
    };
    enum { KINDS = sizeof kinds / sizeof *kinds };
    client_open((gc_options){.heap_bytes = 4 * MIB});
    gc_mutator *mutator = client.mutator;
    client_new(TABLE, gc_array(KINDS));
    uint32_t hashes[KINDS];
    for (unsigned i = 0; i < KINDS; i++) {
        client_churn(KIB);
        hashes[i] = gc_hash(mutator, client_new(OBJECT, gc_tagged(kinds[i].layout, GC_TAG_MAX - i)));
        gc_store(mutator, client_get(TABLE), i, client_get(OBJECT));
    }
    age_and_move();
    for (unsigned i = 0; i < KINDS; i++) {
        const gc_value object = gc_load(mutator, client_get(TABLE), i);
        EXPECT_NUMBERS(gc_tag_of(mutator, object), ==, GC_TAG_MAX - i);
        EXPECT(gc_has_tag(mutator, object, GC_TAG_MAX - i) && !gc_has_tag(mutator, object, 1));
        EXPECT_NUMBERS(gc_size_of(mutator, object), ==, kinds[i].bytes);
        EXPECT_NUMBERS(gc_slots_of(mutator, object), ==, kinds[i].slots);
        EXPECT_NUMBERS(gc_hash(mutator, object), ==, hashes[i]);
    }
}

SUITE_CASE(a_long_record_keeps_its_map_where_the_tag_would_be, DEFAULT_SETTINGS) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    gc_mutator *mutator = client.mutator;
    const gc_layout wide = gc_record(32, 0x81000000);
    EXPECT(gc_is_null(gc_new(mutator, &client.roots[TABLE], gc_tagged(wide, 1))));
    EXPECT(gc_is_null(gc_new(mutator, &client.roots[TABLE], gc_tagged(gc_array(1), GC_TAG_MAX + 1))));
    const uint32_t hash = gc_hash(mutator, client_new(TABLE, wide));
    client_new_numbered(OBJECT, 5);
    gc_store(mutator, client_get(TABLE), 31, client_get(OBJECT));
    client_drop(OBJECT);
    age_and_move();
    EXPECT_NUMBERS(client_number_of(gc_load(mutator, client_get(TABLE), 31)), ==, 5);
    EXPECT_NUMBERS(gc_hash(mutator, client_get(TABLE)), ==, hash);
    if (!suite_abilities().headers) return;
    EXPECT_NUMBERS(gc_tag_of(mutator, client_get(TABLE)), ==, 0);
    EXPECT_NUMBERS(gc_slots_of(mutator, client_get(TABLE)), ==, 2);
}

SUITE_CASE(immediates_are_told_apart_and_never_followed, DEFAULT_SETTINGS) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    gc_mutator *mutator = client.mutator;
    const uint64_t most = (UINT64_C(1) << GC_IMMEDIATE_PAYLOAD_BITS) - 1;
    const uint64_t like_an_address = client_new(OBJECT, gc_array(1)).bits >> 8 & most;
    const gc_value values[] = {
        gc_from_immediate(0, 0),
        gc_from_immediate(3, like_an_address),
        gc_from_immediate(GC_IMMEDIATE_KINDS - 1, most),
        gc_from_char(0x10ffff),
        gc_from_bool(false),
        gc_from_bool(true),
        gc_from_int(-1),
        gc_null(),
    };
    enum { VALUES = sizeof values / sizeof *values };
    client_new(TABLE, gc_array(VALUES));
    for (size_t i = 0; i < VALUES; i++) gc_store(mutator, client_get(TABLE), i, values[i]);
    age_and_move();
    for (size_t i = 0; i < VALUES; i++) {
        const gc_value value = gc_load(mutator, client_get(TABLE), i);
        EXPECT(gc_same(mutator, value, values[i]) && !gc_is_reference(value) &&
               !gc_has_tag(mutator, value, 1));
        int kinds = gc_is_char(value) + gc_is_bool(value) + gc_is_int(value) + gc_is_null(value);
        for (unsigned kind = 0; kind < GC_IMMEDIATE_KINDS; kind++) kinds += gc_is_immediate(value, kind);
        EXPECT(kinds == 1);
    }
    EXPECT(gc_is_immediate(values[1], 3) && gc_to_immediate(values[1]) == like_an_address);
    EXPECT(gc_to_immediate(values[2]) == most && gc_to_char(values[3]) == 0x10ffff);
}

static int compare_hashes(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Each is born where an earlier one was, under a collector with a nursery. */
SUITE_CASE(hashes_spread_and_no_object_grows, DEFAULT_SETTINGS) {
    enum { OBJECTS = 20000, BUCKETS = 64 };
    static uint32_t hashes[OBJECTS];
    size_t in_bucket[BUCKETS] = {0}, repeats = 0;
    client_open((gc_options){.heap_bytes = 4 * MIB});
    client_new(TABLE, gc_array(OBJECTS));
    for (size_t i = 0; i < OBJECTS; i++) {
        if (i % 5000 == 0) gc_collect_step(client.mutator);
        hashes[i] = gc_hash(client.mutator, client_new(OBJECT, gc_array(1)));
        gc_store(client.mutator, client_get(TABLE), i, client_get(OBJECT));
        in_bucket[hashes[i] % BUCKETS]++;
    }
    gc_collect(client.mutator);
    if (suite_abilities().moves_objects)
        EXPECT_NUMBERS(gc_heap_census(client.heap).bytes, ==,
                       gc_layout_standard_bytes(gc_array(OBJECTS)) +
                           OBJECTS * gc_layout_standard_bytes(gc_array(1)));
    qsort(hashes, OBJECTS, sizeof *hashes, compare_hashes);
    for (size_t i = 1; i < OBJECTS; i++) repeats += hashes[i] == hashes[i - 1];
    EXPECT_NUMBERS(repeats, <, 10);
    for (size_t i = 0; i < BUCKETS; i++) EXPECT_NUMBERS(in_bucket[i], >, OBJECTS / BUCKETS / 2);
}
