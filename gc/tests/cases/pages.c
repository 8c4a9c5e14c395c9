/* The search for a run of free pages, which every space shares. */
#include "../support/suite.h"
#include "gc/parts/memory/budget.h"

static size_t lowest_run(const gc_region *region, size_t pages) {
    size_t first = 0;
    for (size_t page = 0; page < first + pages; page++)
        if (gc_bitmap_test(region->claimed, page)) first = page + 1;
    return first;
}

SUITE_CASE(pages_are_taken_lowest_first_and_small_holes_are_passed_once, DEFAULT_SETTINGS) {
    enum { RUNS = 64, MOST_PAGES = GC_HINTED_PAGES + 8, ROUNDS = 3000 };
    gc_budget budget;
    EXPECT(gc_budget_open(&budget, &(gc_options){.heap_bytes = 16 * MIB, .max_heap_bytes = 16 * MIB}, 0));
    gc_region *region = gc_budget_add_region(&budget, 32 * MIB);
    EXPECT(region);
    char *starts[RUNS] = {0};
    size_t sizes[RUNS] = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        const size_t run = suite_random(RUNS), pages = 1 + suite_random(MOST_PAGES);
        if (starts[run]) gc_region_release(region, starts[run], sizes[run]);
        const size_t expected = lowest_run(region, pages);
        sizes[run] = pages * GC_PAGE_BYTES;
        starts[run] = gc_region_take(region, sizes[run], false);
        EXPECT(starts[run] == region->start + expected * GC_PAGE_BYTES);
        if (pages <= GC_HINTED_PAGES) EXPECT_NUMBERS(region->first_run[pages - 1], ==, expected);
    }
    gc_budget_close(&budget);
}

SUITE_CASE(no_more_is_zeroed_than_was_asked_for, DEFAULT_SETTINGS) {
    enum { RUN_BYTES = 3 * GC_PAGE_BYTES };
    gc_budget budget;
    EXPECT(gc_budget_open(&budget, &(gc_options){.heap_bytes = MIB, .max_heap_bytes = MIB}, 0));
    gc_region *region = gc_budget_add_region(&budget, MIB);
    EXPECT(region);
    for (size_t bytes = GC_PAGE_BYTES; bytes <= RUN_BYTES; bytes += GC_PAGE_BYTES / 2) {
        char *run = gc_region_take(region, RUN_BYTES, false);
        EXPECT(run);
        memset(run, 1, RUN_BYTES);
        gc_region_release(region, run, RUN_BYTES);
        EXPECT(gc_region_take(region, bytes, true) == run);
        for (size_t i = 0; i < gc_round_up(bytes, GC_PAGE_BYTES); i++) EXPECT(run[i] == (i >= bytes));
        gc_region_release(region, run, bytes);
    }
    gc_budget_close(&budget);
}
