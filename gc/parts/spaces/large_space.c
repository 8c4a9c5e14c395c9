#include "gc/parts/spaces/large_space.h"

#include "gc/parts/tracing/scan.h"

bool gc_large_space_open(gc_large_space *space, gc_budget *budget, bool generational, bool overwrites_dead) {
    /* Twice the budget, so that a hole of the wrong size costs address space and no memory. */
    gc_region *region = gc_budget_add_region(budget, 2 * budget->most_bytes);
    if (!region) return false;
    *space = (gc_large_space){
        .region = region,
        .start = region->start,
        .bytes = gc_region_bytes(region),
        .first_pages = gc_budget_take_table(budget, gc_bitmap_bytes(region->pages)),
        .generational = generational,
        .overwrites_dead = overwrites_dead,
    };
    gc_region_touch(region, gc_budget_spare_bytes(budget));
    return space->first_pages != NULL;
}

static size_t page_of(const gc_large_space *space, const void *address) {
    return (size_t)((const char *)address - space->start) / GC_PAGE_BYTES;
}

static gc_large *large_at(const gc_large_space *space, size_t page) {
    return (gc_large *)(space->start + page * GC_PAGE_BYTES);
}

gc_object *gc_large_space_allocate(gc_large_space *space, gc_layout layout) {
    const size_t bytes = gc_layout_standard_bytes(layout);
    const size_t needed = gc_large_space_bytes_for(space, layout.values, bytes);
    gc_budget *budget = space->region->budget;
    if (needed > gc_budget_available(budget)) gc_sizing_grow_if_early(budget, needed);
    gc_large *large = (gc_large *)gc_region_take(space->region, needed, true);
    if (!large) return NULL;
    *large = (gc_large){.values = layout.values, .bytes = bytes, .epoch = space->epoch};
    if (space->generational) {
        large->young = true;
        large->next_young = space->young;
        space->young = large;
    }
    gc_poison((char *)large + needed, gc_round_up(needed, GC_PAGE_BYTES) - needed);
    GC_ASSERT(!gc_bitmap_test(space->first_pages, page_of(space, large)));
    gc_bitmap_set(space->first_pages, page_of(space, large));
    space->end_page = gc_max(space->end_page, page_of(space, large) + 1);
    gc_large_object(large)->header = GC_HEADER_TAG | GC_HEADER_LARGE;
    return gc_large_object(large);
}

void gc_large_space_free(gc_large_space *space, gc_object *object) {
    gc_large *large = gc_large_of(object);
    GC_ASSERT(gc_bitmap_test(space->first_pages, page_of(space, large)));
    gc_bitmap_clear(space->first_pages, page_of(space, large));
    if (space->overwrites_dead) gc_overwrite_dead(object, large->bytes);
    gc_region_release(space->region, (char *)large,
                      gc_large_space_bytes_for(space, large->values, large->bytes));
}

void gc_large_space_unmark(gc_large_space *space) {
    space->epoch++;
    space->grey = NULL;
    space->sweep_page = 0;
}

void gc_large_space_unmark_young(gc_large_space *space) {
    for (gc_large *large = space->young; large; large = large->next_young) large->epoch = space->epoch - 1;
}

void gc_large_space_mark(gc_large_space *space, gc_object *object) {
    gc_large *large = gc_large_of(object);
    if (gc_large_is_marked(space, large)) return;
    large->epoch = space->epoch;
    large->scanned = 0;
    large->next_grey = space->grey;
    space->grey = large;
}

gc_large *gc_large_space_pop_grey(gc_large_space *space) {
    gc_large *large = space->grey;
    if (large) space->grey = large->next_grey;
    return large;
}

static void sweep_one(gc_large_space *space, gc_large *large) {
    GC_ASSERT(!space->grey && gc_bitmap_test(space->first_pages, page_of(space, large)));
    space->swept_bytes += large->bytes;
    if (!gc_large_is_marked(space, large)) gc_large_space_free(space, gc_large_object(large));
}

bool gc_large_space_sweep_some(gc_large_space *space, size_t objects) {
    for (; objects > 0; objects--) {
        const size_t page = gc_bitmap_find(space->first_pages, space->sweep_page, space->end_page, true);
        if (page >= space->end_page) {
            space->sweep_page = space->region->pages;
            return true;
        }
        space->sweep_page = page + 1;
        sweep_one(space, large_at(space, page));
    }
    return false;
}

void gc_large_space_sweep(gc_large_space *space) {
    for (; space->young; space->young = space->young->next_young) space->young->young = false;
    gc_large_space_sweep_some(space, SIZE_MAX);
}

size_t gc_large_space_sweep_young(gc_large_space *space) {
    size_t promoted_bytes = 0;
    while (space->young) {
        gc_large *large = space->young;
        space->young = large->next_young;
        large->young = false;
        if (gc_large_is_marked(space, large)) promoted_bytes += large->bytes;
        sweep_one(space, large);
    }
    return promoted_bytes;
}

gc_large *gc_large_space_next(const gc_large_space *space, const gc_large *after) {
    const size_t first = after ? page_of(space, after) + 1 : 0;
    const size_t page = gc_bitmap_find(space->first_pages, first, space->end_page, true);
    return page < space->end_page ? large_at(space, page) : NULL;
}

gc_object *gc_large_space_find(const gc_large_space *space, uintptr_t address) {
    const size_t offset = address - (uintptr_t)space->start;
    if (offset >= space->bytes || !gc_bitmap_test(space->region->claimed, offset / GC_PAGE_BYTES))
        return NULL;
    gc_large *large = large_at(space, gc_bitmap_find_back(space->first_pages, offset / GC_PAGE_BYTES));
    gc_object *object = gc_large_object(large);
    return address - (uintptr_t)object < large->bytes ? object : NULL;
}

void gc_large_space_count(const gc_large_space *space, gc_census *census) {
    for (gc_large *large = NULL; (large = gc_large_space_next(space, large));) {
        census->objects++;
        census->bytes += large->bytes;
    }
}
