/* Where a copying collector puts things, which decides the program's locality afterwards. */
#include "../support/client.h"

#include <string.h>

enum { TABLE, NODE };
enum { CHAINS = 2000, LINKS = 3 };

static bool has_choice_of_scan(void) {
    for (const gc_setting *each = gc_this_collector()->settings; each && each->name; each++)
        if (strcmp(each->name, "scan") == 0) return true;
    return false;
}

SUITE_CASE(only_the_plain_scan_parts_what_hangs_from_a_large_array, EVERY_CHOICE) {
    suite_only_if(has_choice_of_scan());
    client_open((gc_options){.heap_bytes = 2 * MIB});
    client_new(TABLE, gc_array(CHAINS));
    for (size_t link = 0; link < LINKS; link++) {
        for (size_t chain = 0; chain < CHAINS; chain++) {
            const gc_value node = client_new_numbered(NODE, chain);
            gc_store(client.mutator, node, 0, gc_load(client.mutator, client_get(TABLE), chain));
            gc_store(client.mutator, client_get(TABLE), chain, node);
        }
    }
    client_drop(NODE);
    gc_collect(client.mutator);
    size_t together = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        const gc_value first = gc_load(client.mutator, client_get(TABLE), chain);
        const gc_value second = gc_load(client.mutator, first, 0);
        EXPECT_NUMBERS(client_number_of(second), ==, chain);
        together +=
            (uintptr_t)gc_data(client.mutator, second, 1) - (uintptr_t)gc_data(client.mutator, first, 1) < 64;
    }
    EXPECT_NUMBERS(together, ==, strstr(suite_this_variant()->settings, "scan=plain") ? 0 : CHAINS);
}
