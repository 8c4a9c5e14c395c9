/* AddressSanitizer catches a stale reference, in each kind of space. */

#include <string.h>

/* Null unless the program has AddressSanitizer. */
__attribute__((weak)) void __asan_init(void); /* NOLINT */
#include "../support/client.h"

enum { BEFORE, STALE, AFTER };

static gc_layout layout;

static void read_a_dead_object(void) {
    client_open((gc_options){.heap_bytes = 8 * MIB});
    /* Its neighbours survive, so a small object's page does. */
    client_new(BEFORE, layout);
    client_new(AFTER, layout);
    const gc_value stale = client_new(STALE, layout);
    client_drop(STALE);
    gc_collect(client.mutator);
    (void)*(volatile gc_value *)gc_data(client.mutator, stale, 0);
}

SUITE_CASE(a_stale_read_is_caught_by_the_address_sanitizer, DEFAULT_SETTINGS) {
    suite_only_if(__asan_init && suite_abilities().headers && !suite_abilities().outside_budget &&
                  !suite_abilities().conservative);
    const gc_layout layouts[] = {gc_array(2), gc_blob(1000), gc_blob(100 * KIB)};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        layout = layouts[i];
        suite_outcome outcome;
        suite_isolate(read_a_dead_object, &outcome);
        EXPECT_THAT(strstr(outcome.errors, "use-after-poison"), "layout %zu: %s", i, outcome.errors);
    }
}
