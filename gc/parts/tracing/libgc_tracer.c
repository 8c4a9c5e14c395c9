#include "gc/parts/tracing/libgc_tracer.h"

#include "gc/parts/memory/os.h"
#include "gc/parts/tracing/phases.h"

#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

/* Where in one of libgc's objects a reference may point: at its start, or past a label. */
static const size_t DISPLACEMENTS[] = {0, sizeof(gc_value), 3 * sizeof(gc_value)};

/* libgc lends out its mark stack only while it marks. This one is outside the budget, as that one's growth
 * is. */
typedef struct marking {
    gc_heap *heap;
    uintptr_t **grey;
    size_t count, capacity;
} marking;

static void push(marking *state, uintptr_t *object) {
    GC_ASSERT_HOT(GC_is_marked(object));
    if (state->count == state->capacity) {
        const size_t bytes = state->capacity * sizeof *state->grey, larger_bytes = 2 * bytes + GC_PAGE_BYTES;
        uintptr_t **larger = gc_os_reserve(larger_bytes);
        if (!larger) gc_assertion_failed(__FILE__, __LINE__, "there is memory for a mark stack");
        if (bytes) memcpy((void *)larger, (void *)state->grey, bytes);
        gc_os_release((void *)state->grey, bytes);
        state->grey = larger;
        state->capacity = larger_bytes / sizeof *larger;
    }
    state->grey[state->count++] = object;
}

static void consider(marking *state, uintptr_t word) {
    enum { COUNT = sizeof DISPLACEMENTS / sizeof *DISPLACEMENTS };
    uintptr_t *object = gc_is_reference((gc_value){word}) ? GC_base((void *)word) : NULL;
    if (!object || GC_is_marked(object)) return;
    bool is_honoured = false;
    for (size_t i = 0; i < COUNT; i++) is_honoured |= word == (uintptr_t)object + DISPLACEMENTS[i];
    if (!is_honoured) return;
    for (size_t i = 0; state->heap->weak.waiting && i < COUNT; i++)
        gc_weak_wake(&state->heap->weak, (gc_value){(uintptr_t)object + DISPLACEMENTS[i]});
    GC_set_mark_bit(object);
    if (GC_get_kind_and_size(object, NULL) != GC_I_PTRFREE) push(state, object);
}

static void keep(void *context, gc_value reference) {
    consider(context, reference.bits);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a tracer that works in steps writes it. */
static bool trace(void *context, ptrdiff_t *units, bool watching) {
    (void)units, (void)watching;
    marking *state = context;
    while (state->count) {
        const uintptr_t *object = state->grey[--state->count];
        for (size_t i = 0, words = GC_size(object) / sizeof *object; i < words; i++)
            consider(state, object[i]);
    }
    return true;
}

static bool survived(void *context, gc_value reference) {
    (void)context;
    return GC_is_marked(GC_base((void *)reference.bits));
}

static void leave_to_libgc(void *context) {
    (void)context;
}

static const gc_tracer tracer = {
    .keep_roots = leave_to_libgc,
    .keep = keep,
    .trace = trace,
    .survived = survived,
    .reclaim = leave_to_libgc,
};

void gc_libgc_resolve_weak_objects(gc_heap *heap) {
    marking state = {.heap = heap};
    gc_phases_run((gc_phases){.heap = heap, .tracer = &tracer, .context = &state, .oldest = GC_OLD});
    GC_ASSERT(state.count == 0);
    gc_os_release((void *)state.grey, state.capacity * sizeof *state.grey);
}
