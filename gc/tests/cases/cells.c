/* Where a heap of size classes that stops the world finds its free cells. */
#include "../support/client.h"

enum { KEPT, NEWEST, HEAP_BYTES = 8 * MIB };

static void open_cells(size_t max_heap_bytes) {
    const gc_abilities can = suite_abilities();
    suite_only_if(can.headers && can.reclaims_cycles && !can.moves_objects && !can.counts_references &&
                  !can.incremental && !can.concurrent);
    client_open((gc_options){.heap_bytes = HEAP_BYTES, .max_heap_bytes = max_heap_bytes});
}

/* Allocates `bytes` in objects that have a slot, and keeps one in `kept_share`. */
static void leave_survivors(gc_layout layout, size_t bytes, size_t kept_share) {
    for (size_t i = 0; i < bytes / gc_layout_standard_bytes(layout); i++) {
        const gc_value made = client_new(NEWEST, layout);
        if (i % kept_share) continue;
        gc_init(client.mutator, made, 0, client_get(KEPT));
        client_set(KEPT, made);
    }
    gc_collect(client.mutator);
}

/* Holes lie between full stretches. A heap that resizes sweeps all its blocks at once. */
SUITE_CASE(every_hole_is_filled_in_the_order_of_addresses, DEFAULT_SETTINGS) {
    enum { BYTES = 512 * KIB, CELL_BYTES = 64, CELLS = BYTES / CELL_BYTES, RUN = 37 };
    open_cells(2 * HEAP_BYTES);
    uintptr_t end = 0;
    size_t holes = 0;
    for (size_t i = 0; i < CELLS; i++) {
        const gc_value made = client_new(NEWEST, gc_array(CELL_BYTES / GC_WORD_BYTES - 1));
        end = made.bits;
        if ((CELLS - 1 - i) / RUN % 2) {
            holes++;
            continue;
        }
        gc_init(client.mutator, made, 0, client_get(KEPT));
        client_set(KEPT, made);
    }
    gc_collect(client.mutator);
    size_t filled = 0;
    for (uintptr_t last = 0;; filled++) {
        const uintptr_t address = client_new(NEWEST, gc_array(CELL_BYTES / GC_WORD_BYTES - 1)).bits;
        if (address > end) break;
        EXPECT_NUMBERS(address, >, last);
        last = address;
    }
    /* A stale word may keep an object or two. */
    EXPECT_NUMBERS(filled + (suite_abilities().conservative ? 4 : 0), >=, holes);
}

/* Sparse blocks take four fifths of the heap, and the program goes on with another size. */
static uint64_t collections_beside(gc_layout survivor) {
    leave_survivors(survivor, HEAP_BYTES / 5 * 4, 4);
    const uint64_t before = gc_heap_work(client.heap).collections;
    for (size_t bytes = 0; bytes < 4 * HEAP_BYTES; bytes += 256) client_new(NEWEST, gc_blob(248));
    const uint64_t collections = gc_heap_work(client.heap).collections - before;
    gc_globals_remove(client.mutator, &client.globals);
    gc_heap_destroy(client.heap);
    return collections;
}

SUITE_CASE(blocks_are_borrowed_only_where_collecting_costs_more, DEFAULT_SETTINGS) {
    enum { WORDS = 511, FEW_SLOTS = WORDS / 8 };
    /* It scans every word of an object that has a slot, so both cost it the same. */
    suite_only_if(!suite_abilities().conservative);
    open_cells(0);
    const uint64_t cheap = collections_beside(gc_mixed(FEW_SLOTS, (WORDS - FEW_SLOTS) * GC_WORD_BYTES));
    open_cells(0);
    EXPECT_NUMBERS(2 * collections_beside(gc_array(WORDS)), <=, cheap);
}

SUITE_CASE(sizes_that_went_out_of_use_do_not_make_collecting_look_costly, DEFAULT_SETTINGS) {
    enum { WORDS = 511, SLOTS = WORDS / 4, BYTES_OF_EACH = 16 * KIB };
    const gc_layout survivor = gc_mixed(SLOTS, (WORDS - SLOTS) * GC_WORD_BYTES);
    suite_only_if(!suite_abilities().conservative);
    open_cells(0);
    const uint64_t without_history = collections_beside(survivor);
    open_cells(0);
    for (size_t bytes = GC_WORD_BYTES; bytes < 8 * KIB; bytes += bytes / 16 + GC_WORD_BYTES)
        for (size_t i = 0; i < BYTES_OF_EACH / bytes; i++) client_new(NEWEST, gc_blob(bytes));
    client_set(NEWEST, gc_null());
    gc_collect(client.mutator);
    EXPECT_NUMBERS(collections_beside(survivor), ==, without_history);
}

/* The holes between the first survivors can hold the later ones, and no large object. */
SUITE_CASE(small_survivors_in_a_tight_heap_leave_the_pages_that_large_objects_used, DEFAULT_SETTINGS) {
    enum { LARGE_BYTES = 64 * KIB, LARGE_OBJECTS = 12 };
    const gc_layout large = gc_mixed(1, LARGE_BYTES);
    open_cells(0);
    for (size_t i = 0; i < 3 * LARGE_OBJECTS; i++) client_new(NEWEST, large);
    client_set(NEWEST, gc_null());
    gc_collect(client.mutator);
    leave_survivors(gc_array(15), HEAP_BYTES / 10 * 3, 1);
    leave_survivors(gc_array(15), HEAP_BYTES / 2, 2);
    leave_survivors(gc_array(3), 4 * KIB, 1);
    leave_survivors(gc_array(3), HEAP_BYTES / 5, 1);
    leave_survivors(large, LARGE_OBJECTS * gc_layout_standard_bytes(large), 1);
    size_t kept = 0;
    for (gc_value node = client_get(KEPT); gc_slots_of(client.mutator, node) == 1; kept++)
        node = gc_load(client.mutator, node, 0);
    EXPECT_NUMBERS(kept, ==, LARGE_OBJECTS);
}
