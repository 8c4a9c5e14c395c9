#include "gc/parts/tracing/marker.h"

enum {
    DEFAULT_STACK_SHARE = 512,
    SPILLED_OBJECTS = 32,
    REFILL_OBJECTS = 64,
    /* A choice of what to fetch holds for this long, since probing for it costs a tenth of a short step. */
    CHOICE_UNITS = GC_MARK_BATCH_UNITS / 4,
    PROBED_OBJECTS = 8,
    PROBED_SLOTS = 4,
    /* A second-level cache of today's servers. Asking the machine would make the work differ between them. */
    CACHE_BYTES = 1024 * 1024,
    /* The marks of this much of the heap, on either side of an object, fill that cache. */
    DISTANT_BYTES = CACHE_BYTES / 2 * (GC_STRETCH_BYTES / sizeof(uint64_t)),
};

static size_t fit_stack(void *owner, size_t bytes) {
    gc_marker *marker = owner;
    const size_t entries = gc_max(bytes / sizeof(gc_object *), (size_t)(marker->hot.top - marker->stack));
    marker->hot.limit = marker->stack + entries;
    return entries * sizeof(gc_object *);
}

bool gc_marker_open(gc_marker *marker, gc_budget *budget, gc_large_space *large, size_t most_bytes,
                    size_t stack_bytes) {
    marker->stack = stack_bytes ? gc_budget_take_side(budget, stack_bytes)
                                : gc_budget_take_list(budget, DEFAULT_STACK_SHARE, fit_stack, marker);
    if (!marker->stack || !gc_overflow_open(&marker->overflow, budget, most_bytes)) return false;
    marker->hot = (gc_marking){.top = marker->stack, .marker = marker};
    fit_stack(marker, stack_bytes ? stack_bytes : budget->limit_bytes / DEFAULT_STACK_SHARE);
    marker->large = large;
    return true;
}

void gc_marker_begin(gc_marker *marker, char *start, size_t bytes, uint64_t *bits) {
    GC_ASSERT(marker->hot.top == marker->stack && marker->queue_head == marker->queue_tail);
    marker->hot.start = start;
    marker->hot.bytes = bytes;
    marker->hot.bits = bits;
    gc_overflow_begin(&marker->overflow, start, bytes);
}

bool gc_marker_has_grey(const gc_marker *marker) {
    return marker->hot.top > marker->stack || marker->queue_head != marker->queue_tail || marker->in_pieces ||
           marker->large->grey || marker->overflow.count;
}

GC_OUT_OF_LINE void gc_marker_shade_large(gc_marker *marker, gc_value value) {
    if (gc_large_space_contains(marker->large, value))
        gc_large_space_mark(marker->large, gc_object_of(value));
}

/* Many at a time, so that the misses in the table overlap. */
GC_OUT_OF_LINE gc_object **gc_marker_spill(gc_marker *marker, gc_object **top) {
    const size_t count = gc_min(SPILLED_OBJECTS, (size_t)(top - marker->stack) / 2);
    gc_overflow_add(&marker->overflow, top - count, count);
    return top - count;
}

GC_OUT_OF_LINE ptrdiff_t gc_marker_refill(gc_marker *marker) {
    GC_ASSERT_HOT(marker->overflow.count > 0);
    const size_t most = gc_min(REFILL_OBJECTS, (size_t)(marker->hot.limit - marker->stack));
    size_t searched_words = 0;
    const size_t count = gc_overflow_take(&marker->overflow, marker->stack, most, &searched_words);
    marker->hot.top = marker->stack + count;
    return (ptrdiff_t)(count + searched_words);
}

typedef struct locality {
    unsigned in_order, out_of_order; /* parents, by whether the stack would go on to their neighbour */
    unsigned children, below, distant;
} locality;

static void probe(const gc_marking *state, const gc_object *object, locality *seen) {
    const uint64_t header = object->header;
    if (header & GC_HEADER_MAPPED) {
        seen->out_of_order++;
        return;
    }
    const size_t slots = gc_header_shape(header);
    size_t last_distance = 0;
    for (size_t i = gc_excess(slots, PROBED_SLOTS); i < slots; i++) {
        const gc_value child = {GC_RACY_READ(object->words[i].bits)};
        if (!gc_value_is_within(child, state->start, state->bytes)) continue;
        last_distance = gc_max(child.bits, (uintptr_t)object) - gc_min(child.bits, (uintptr_t)object);
        seen->children++;
        seen->below += child.bits < (uintptr_t)object;
        seen->distant += last_distance > DISTANT_BYTES;
    }
    if (last_distance)
        ++*(last_distance < 2 * gc_header_bytes(header) ? &seen->in_order : &seen->out_of_order);
}

/* The plain stack wins only while it reads memory in order, as in a list or a tree that was built from the
 * bottom up. The elements of a large array each begin with a miss, however they go on. */
static gc_mark_fetch fetch_that_suits(gc_marker *marker) {
    if (marker->order == GC_MARK_STACK) return GC_FETCH_NOTHING;
    const size_t stacked = gc_min((size_t)(marker->hot.top - marker->stack), PROBED_OBJECTS);
    const size_t queued = gc_min(marker->queue_tail - marker->queue_head, PROBED_OBJECTS - stacked);
    locality seen = {0};
    for (size_t i = 1; i <= stacked; i++) probe(&marker->hot, *(marker->hot.top - i), &seen);
    for (size_t i = 0; i < queued; i++)
        probe(&marker->hot, marker->queue[(marker->queue_head + i) % GC_MARK_QUEUE_LENGTH], &seen);
    const bool is_in_order =
        seen.in_order && !seen.out_of_order && (seen.below == 0 || seen.below == seen.children);
    if (marker->order == GC_MARK_AUTO && is_in_order && !marker->in_pieces) return GC_FETCH_NOTHING;
    if (seen.children >= PROBED_OBJECTS) marker->is_distant = 2 * seen.distant > seen.children;
    return marker->is_distant ? GC_FETCH_MARKS : GC_FETCH_OBJECTS;
}

GC_OUT_OF_LINE gc_mark_fetch gc_marker_choose_fetch(gc_marker *marker) {
    if (marker->worked_units < marker->fetch_holds_until) return marker->fetch;
    marker->fetch_holds_until = marker->worked_units + CHOICE_UNITS;
    return marker->fetch = fetch_that_suits(marker);
}

void gc_marker_shade(gc_marker *marker, gc_value value) {
    gc_marking_visit(&marker->hot, &value);
}

void gc_marker_shade_roots(gc_marker *marker, const gc_heap *heap) {
    gc_scan_roots(heap, gc_marking_visit, &marker->hot);
}

GC_FLATTEN void gc_marker_mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units, (gc_mark_policy){.visit = gc_marking_visit});
}
