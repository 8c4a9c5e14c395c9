/* The map of a random graph with ephemerons, against the verifier's walk and the collector's census. */
#include "gc/checked/heap_map.h"
#include "workloads/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROOTS = 200, ROUNDS = 20, OBJECTS_IN_A_ROUND = 2000, SLOTS = 3, PAIR = 1, CELL_BYTES = 512 };

static gc_film_bytes total_of(gc_heap_map *map, bool finds_copies) {
    const gc_film_cells cells = gc_heap_map_draw(map, finds_copies);
    gc_film_bytes total = {0};
    for (const gc_film_cell *cell = cells.each; cell < cells.each + cells.count; cell++) {
        assert_in_range(cell->bytes.live, cell->bytes.copied, cell->bytes.held);
        assert_in_range(cell->bytes.claimed, cell->bytes.held, CELL_BYTES);
        total.copied += cell->bytes.copied;
        total.live += cell->bytes.live;
        total.held += cell->bytes.held;
    }
    return total;
}

static void add_object(gc_mutator *mutator, gc_root *roots, random_state *random) {
    gc_root *root = &roots[random_below(random, ROOTS)];
    const gc_value key = gc_root_get(mutator, &roots[random_below(random, ROOTS)]);
    const gc_value value = gc_root_get(mutator, &roots[random_below(random, ROOTS)]);
    if (gc_is_reference(key) && random_below(random, 3) == 0) {
        assert_true(gc_is_reference(gc_new_ephemeron(mutator, root, 0, key, value)));
        return;
    }
    const size_t bytes = random_below(random, 100) ? random_below(random, 100) : 10000;
    const gc_value object = gc_new(mutator, root, gc_tagged(gc_mixed(SLOTS, bytes), PAIR));
    gc_store(mutator, object, random_below(random, SLOTS),
             gc_root_get(mutator, &roots[random_below(random, ROOTS)]));
}

static void agrees_with_the_verifier(void **state) {
    (void)state;
    gc_error error;
    gc_heap *heap = gc_heap_create(&(gc_options){.heap_bytes = 8 << 20, .check = true}, &error);
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_globals globals;
    gc_root roots[ROOTS] = {0};
    gc_globals_add(mutator, &globals, roots, ROOTS);
    gc_heap_map *map = gc_heap_map_open(heap, CELL_BYTES);
    random_state random = random_seeded(1);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < OBJECTS_IN_A_ROUND; i++) add_object(mutator, roots, &random);
        const gc_film_bytes before = total_of(map, false);
        assert_int_equal(before.live, gc_heap_reachable(heap).bytes);
        assert_true(before.held > before.live);

        gc_collect(mutator);
        const gc_film_bytes after = total_of(map, true);
        assert_int_equal(after.live, before.live);
        assert_int_equal(after.live, gc_heap_census(heap).bytes);
        assert_int_equal(after.copied > 0, gc_this_collector()->abilities.moves_objects);
    }
    gc_heap_map_close(map);
    gc_globals_remove(mutator, &globals);
    gc_mutator_detach(mutator);
    gc_heap_destroy(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_verifier)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
