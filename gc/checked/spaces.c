/* The spaces of a heap as they lie now: its regions, divided and named by the plan's table. */
#include "gc/checked/heap_map.h"

#include <stdio.h>

static uintptr_t start_of(const gc_heap *heap, const gc_space_name *space) {
    const void *pointer;
    memcpy((void *)&pointer, (const char *)heap + space->member_offset, sizeof pointer);
    for (size_t i = 0; i < heap->budget.region_count; i++)
        if (pointer == &heap->budget.regions[i]) return (uintptr_t)heap->budget.regions[i].start;
    return (uintptr_t)pointer;
}

static void add(gc_film_spaces *spaces, gc_film_space space, const char *name) {
    snprintf(space.name, sizeof space.name, "%s", name);
    if (spaces->count < GC_FILM_MAX_SPACES) spaces->each[spaces->count++] = space;
}

static void divide(const gc_heap *heap, const gc_region *region, gc_film_spaces *spaces) {
    const uintptr_t first = (uintptr_t)region->start, last = first + gc_region_bytes(region);
    for (uintptr_t start = first, end; start < last; start = end) {
        const char *name = region == heap->large.region ? "large objects" : "small objects";
        end = last;
        for (const gc_space_name *each = gc_linked_plan.spaces; each && each->name; each++) {
            const uintptr_t named = start_of(heap, each);
            if (named == start) name = each->name;
            if (named > start && named < end) end = named;
        }
        add(spaces, (gc_film_space){.start = start, .end = end, .region = first}, name);
    }
}

gc_film_spaces gc_heap_spaces(const gc_heap *heap) {
    gc_film_spaces spaces = {0};
    if (gc_linked_plan.outside_allocator) add(&spaces, (gc_film_space){.end = UINT64_MAX}, "all objects");
    for (size_t i = 0; i < heap->budget.region_count; i++) divide(heap, &heap->budget.regions[i], &spaces);
    return spaces;
}
