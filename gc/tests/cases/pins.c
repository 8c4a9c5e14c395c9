/* Buffers that are lent to C. */
#include "../support/client.h"

#include <string.h>

enum { TABLE, BUFFER };

SUITE_CASE(a_pinnable_buffer_stays_while_any_pin_holds_it, EVERY_CHOICE) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    gc_mutator *mutator = client.mutator;
    client_churn(4 * KIB);
    const gc_value buffer = gc_new_pinnable(mutator, &client.roots[BUFFER], gc_tagged(gc_mixed(1, 16), 9));
    gc_pin first, second;
    EXPECT(!gc_is_null(buffer) && gc_pin_add(mutator, &first, buffer) &&
           gc_pin_add(mutator, &second, buffer));
    char *lent = gc_data(mutator, buffer, 1);
    client_new_numbered(TABLE, 4);
    gc_store(mutator, buffer, 0, client_get(TABLE));
    client_drop(TABLE);
    client_drop(BUFFER);
    gc_pin_remove(mutator, &first);
    for (int round = 0; round < 3; round++) {
        memset(lent, 'a' + round, 16);
        client_churn(64 * KIB);
        (round < 2 ? gc_collect_step : gc_collect)(mutator);
        EXPECT(gc_data(mutator, buffer, 1) == lent && lent[15] == 'a' + round);
    }
    EXPECT(gc_tag_of(mutator, buffer) == 9 && gc_size_of(mutator, buffer) == 24);
    EXPECT_NUMBERS(client_number_of(gc_load(mutator, buffer, 0)), ==, 4);
    gc_pin_remove(mutator, &second);
    gc_collect(mutator);
    if (client_finds_all_garbage()) EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 0);
}

SUITE_CASE(which_objects_can_be_pinned_is_an_ability, DEFAULT_SETTINGS) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    gc_pin small, large;
    EXPECT(gc_pin_add(client.mutator, &small, client_new(BUFFER, gc_blob(64))) ==
           suite_abilities().pins_any_object);
    EXPECT(gc_pin_add(client.mutator, &large, client_new(BUFFER, gc_blob(64 * KIB))));
    EXPECT(suite_abilities().pins_any_object || suite_abilities().moves_objects);
}

SUITE_CASE(evacuation_goes_round_pinned_objects, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().pins_any_object && suite_abilities().moves_objects);
    enum { KEPT = 2000, PINS = KEPT / 2 };
    static gc_pin pins[PINS];
    static gc_value before[KEPT];
    client_open((gc_options){.heap_bytes = 4 * MIB});
    gc_mutator *mutator = client.mutator;
    client_new(TABLE, gc_array(KEPT));
    for (size_t i = 0; i < KEPT; i++) {
        client_churn(600);
        before[i] = client_new_numbered(BUFFER, i);
        gc_store(mutator, client_get(TABLE), i, before[i]);
        if (i % 2) EXPECT(gc_pin_add(mutator, &pins[i / 2], before[i]));
    }
    gc_collect(mutator);
    gc_collect(mutator);
    size_t moved = 0;
    for (size_t i = 0; i < KEPT; i++) {
        const gc_value object = gc_load(mutator, client_get(TABLE), i);
        EXPECT(client_number_of(object) == i && (i % 2 == 0 || object.bits == before[i].bits));
        moved += object.bits != before[i].bits;
    }
    EXPECT_NUMBERS(moved, >, 0);
    for (size_t i = 0; i < PINS; i++) gc_pin_remove(mutator, &pins[i]);
}
