/* Bump allocation that never reclaims: what allocation alone costs. The budget only says how much memory is
 * touched beforehand. Past that the program pays for page faults, until memory or address space runs out.
 *
 * Invariant: no address is handed out twice. */
#include "gc/core/plan.h"
#include "gc/parts/memory/os.h"
#include "gc/parts/spaces/packed.h"
#include "gc/parts/tracing/scan.h"

enum { GROWTH_BYTES = 256 * 1024 };

typedef struct nogc {
    gc_heap heap;
    char *start;
    size_t capacity;
    gc_packed small;
    char *large_start; /* large objects fill the mapping from its end */
    size_t large_objects;
} nogc;

static char *mapping_end(const nogc *self) {
    return self->start + self->capacity;
}

static void retire(gc_mutator *mutator) {
    gc_packed_take_back(&((nogc *)mutator->base.heap)->small, &mutator->bump);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    nogc *self = (nogc *)mutator->base.heap;
    retire(mutator);
    char *end = self->small.top + gc_min(GROWTH_BYTES, (size_t)(self->large_start - self->small.top));
    return gc_packed_lend_and_take(&self->small, end, SIZE_MAX, &mutator->bump, bytes);
}

static gc_object *allocate_large(gc_mutator *mutator, gc_layout layout) {
    nogc *self = (nogc *)mutator->base.heap;
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (sizeof(gc_large) + bytes > (size_t)(self->large_start - self->small.top)) return NULL;
    self->large_start -= sizeof(gc_large) + bytes;
    self->large_objects++;
    gc_large *large = (gc_large *)self->large_start;
    *large = (gc_large){.values = layout.values, .bytes = bytes};
    gc_large_object(large)->header = GC_HEADER_TAG | GC_HEADER_LARGE;
    return gc_large_object(large);
}

static bool start(gc_heap *heap) {
    nogc *self = (nogc *)heap;
    self->capacity = gc_max(heap->options.heap_bytes, gc_os_memory_bytes() / 4 * 3);
    self->start = gc_os_reserve_most(&self->capacity, heap->options.heap_bytes);
    if (!self->start) return false;
    gc_os_touch(self->start, heap->options.heap_bytes);
    gc_os_prefer_huge_pages(self->start, self->capacity);
    self->large_start = mapping_end(self);
    self->small = (gc_packed){self->start, self->start};
    return true;
}

static void stop(gc_heap *heap) {
    gc_os_release(((nogc *)heap)->start, ((nogc *)heap)->capacity);
}

static size_t small_bytes(const nogc *self) {
    return gc_packed_bytes(&self->small) - gc_buffers_unused_bytes(&self->heap);
}

static size_t large_bytes(const nogc *self) {
    return (size_t)(mapping_end(self) - self->large_start);
}

static bool holds(gc_heap *heap, const gc_object *object) {
    const nogc *self = (nogc *)heap;
    return gc_packed_holds(&self->small, heap, object) ||
           gc_value_is_within(gc_reference_to(object), self->large_start, large_bytes(self));
}

static void count(gc_heap *heap, gc_census *census) {
    const nogc *self = (nogc *)heap;
    gc_count_packed(self->start, self->small.top, census);
    census->objects += self->large_objects;
    census->bytes += large_bytes(self) - self->large_objects * sizeof(gc_large);
}

static void add_work(const gc_heap *heap, gc_work *work) {
    work->peak_footprint_bytes = small_bytes((const nogc *)heap) + large_bytes((const nogc *)heap);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "nogc",
            .summary = "Bump allocation that never reclaims: a reference line, outside the budget",
            .abilities = {.outside_budget = true, .headers = true, .pins_any_object = true},
        },
    .heap_struct_bytes = sizeof(nogc),
    .mutator_bytes = sizeof(gc_mutator),
    .outside_allocator = true,
    .start = start,
    .retire = retire,
    .stop = stop,
    .allocate_large = allocate_large,
    .holds = holds,
    .count = count,
    .add_work = add_work,
};
