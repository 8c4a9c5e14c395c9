#include "gc/parts/roots/stacks.h"

#include "gc/parts/memory/os.h"
#include "gc/parts/tracing/scan.h"

enum {
    /* More than a collection uses before it scans, and little enough for a small coroutine. */
    WIPED_BYTES = 3072,
    /* The checked gc_coroutine_switch is a call, whose frame holds some registers and is soon overwritten. */
    WRAPPER_WORDS = 16,
    /* How far an undeclared stack is taken to reach from a place on it. */
    STRAY_BYTES_BELOW = 1 << 20,
    STRAY_BYTES_ABOVE = 8 << 20,
};

bool gc_stacks_attach(gc_stacks *stacks) {
    *stacks = (gc_stacks){0};
    return gc_os_stack_bounds(&stacks->thread_start, &stacks->thread_end);
}

GC_OUT_OF_LINE __attribute__((no_sanitize_address)) void gc_stacks_wipe_dead(void) {
    uintptr_t dead[WIPED_BYTES / sizeof(uintptr_t)];
    for (volatile uintptr_t *word = dead; word < dead + sizeof dead / sizeof *dead; word++) *word = 0;
}

gc_object *gc_zero_and_return(gc_object *object, size_t bytes) {
    memset(object->words, 0, bytes - GC_WORD_BYTES);
    return object;
}

static bool is_on(const gc_coroutine *coroutine, uintptr_t place) {
    return place >= (uintptr_t)coroutine->stack && place < (uintptr_t)coroutine->stack_end;
}

static bool is_on_thread(const gc_stacks *stacks, uintptr_t place) {
    return place >= stacks->thread_start && place < stacks->thread_end;
}

void gc_stacks_note_elsewhere(gc_stacks *stacks, const gc_mutator_base *mutator, uintptr_t place) {
    if (is_on(mutator->roots.running, place)) return;
    stacks->lowest_stray = stacks->lowest_stray ? gc_min(stacks->lowest_stray, place) : place;
    stacks->highest_stray = gc_max(stacks->highest_stray, place);
}

GC_OUT_OF_LINE __attribute__((no_sanitize_address)) static void copy_frame(gc_coroutine *coroutine,
                                                                           const uintptr_t *callers_end) {
    const volatile uintptr_t *start = __builtin_frame_address(0);
    const uintptr_t *end = callers_end + WRAPPER_WORDS;
    if (coroutine->stack && (const char *)end > coroutine->stack_end) end = callers_end;
    GC_ASSERT(end - start <= GC_SAVED_WORDS);
    for (size_t i = 0; i < GC_SAVED_WORDS; i++) coroutine->saved[i] = start + i < end ? start[i] : 0;
    coroutine->stack_pointer = (const char *)callers_end;
}

/* The switch that follows puts the registers where no scan may find them. */
GC_OUT_OF_LINE void gc_coroutine_save_registers(gc_coroutine *coroutine) {
    /* Saves every register that a caller may keep a value in to this frame. */
    __builtin_unwind_init();
    copy_frame(coroutine, __builtin_dwarf_cfa());
    /* A tail call would take them off the stack again. */
    __asm__ volatile("" : : : "memory");
}

GC_OUT_OF_LINE __attribute__((no_sanitize_address)) static void copy_left_frame(gc_mutator_roots *own,
                                                                                const uintptr_t *end) {
    const volatile uintptr_t *start = __builtin_frame_address(0);
    own->left_frame_bytes = (uintptr_t)end - (uintptr_t)start;
    if (own->left_frame_bytes > own->left_frame_capacity) {
        gc_os_release(own->left_frame, own->left_frame_capacity);
        own->left_frame_capacity = gc_round_up(own->left_frame_bytes, GC_PAGE_BYTES);
        own->left_frame = gc_os_reserve(own->left_frame_capacity);
        if (!own->left_frame) gc_assertion_failed(__FILE__, __LINE__, "there is memory for a frame's copy");
    }
    for (uintptr_t *copy = own->left_frame; start < end;) *copy++ = *start++;
    own->running->stack_pointer = (const char *)end;
}

GC_OUT_OF_LINE void gc_stacks_save_frame(gc_mutator_base *mutator, const void *end) {
    if (!gc_heap_is_shared(mutator->heap)) return;
    __builtin_unwind_init();
    copy_left_frame(&mutator->roots, end);
    __asm__ volatile("" : : : "memory");
}

typedef struct scan {
    const gc_stacks *stacks;
    gc_heap *heap;
    gc_words_visitor *visit;
    gc_page_test *owns;
} scan;

static void visit_between(const scan *self, uintptr_t start, uintptr_t end) {
    start = gc_round_up(start, GC_WORD_BYTES);
    end -= end % GC_WORD_BYTES;
    if (start < end) self->visit(self->heap, (const void *)start, (const void *)end);
}

static void visit_unowned(void *context, uintptr_t start, uintptr_t end) {
    const scan *self = context;
    for (uintptr_t next; start < end; start = next) {
        const uintptr_t page = start - start % GC_PAGE_BYTES;
        next = gc_min(page + GC_PAGE_BYTES, end);
        if (!self->owns(self->heap, (const void *)page)) visit_between(self, start, next);
    }
}

static void visit_mapping(void *context, uintptr_t start, uintptr_t end, bool is_malloc_heap) {
    const gc_stacks *stacks = ((const scan *)context)->stacks;
    if (is_malloc_heap)
        visit_unowned(context, start, end);
    else if (start < stacks->thread_end && end >= stacks->thread_end)
        visit_unowned(context, gc_max(start, stacks->thread_start), stacks->thread_end);
    if (!is_malloc_heap && start <= stacks->highest_stray && end > stacks->lowest_stray)
        visit_unowned(context, gc_max(start, gc_excess(stacks->lowest_stray, STRAY_BYTES_BELOW)),
                      gc_min(end, stacks->highest_stray + STRAY_BYTES_ABOVE));
}

/* Returns the lowest place in use on the thread's stack, as far as this coroutine shows. One that has a stack
 * and stands elsewhere has all of it scanned. */
static uintptr_t visit_stack(const scan *self, const gc_coroutine *coroutine, uintptr_t place) {
    visit_between(self, is_on(coroutine, place) ? place : (uintptr_t)coroutine->stack,
                  (uintptr_t)coroutine->stack_end);
    return is_on_thread(self->stacks, place) ? place : UINTPTR_MAX;
}

static void scan_from(gc_stacks *stacks, const gc_mutator_base *mutator, uintptr_t place, scan *self) {
    if (!is_on_thread(stacks, place)) gc_stacks_note_elsewhere(stacks, mutator, place);
    uintptr_t thread_from = visit_stack(self, mutator->roots.running, place);
    const bool runs_on_thread = is_on_thread(stacks, place) && !is_on(mutator->roots.running, place);
    GC_EACH_SUSPENDED (each, &mutator->roots) {
        const uintptr_t from = visit_stack(self, each, (uintptr_t)each->stack_pointer);
        if (!runs_on_thread) thread_from = gc_min(thread_from, from);
        visit_between(self, (uintptr_t)each->saved, (uintptr_t)(each->saved + GC_SAVED_WORDS));
    }
    GC_ASSERT(thread_from < stacks->thread_end || stacks->lowest_stray);
    if (thread_from < stacks->thread_end) visit_between(self, thread_from, stacks->thread_end);
    if (!stacks->lowest_stray) return;
    gc_os_each_static_data(visit_unowned, self);
    gc_os_each_writable_mapping(visit_mapping, self);
}

GC_OUT_OF_LINE static void scan_from_here(gc_stacks *stacks, scan *self) {
    scan_from(stacks, gc_heap_holder(self->heap), (uintptr_t)__builtin_frame_address(0), self);
    __asm__ volatile("" : : : "memory");
}

GC_OUT_OF_LINE void gc_stacks_scan(gc_stacks *stacks, gc_heap *heap, gc_words_visitor *visit,
                                   gc_page_test *owns) {
    scan self = {stacks, heap, visit, owns};
    __builtin_unwind_init();
    scan_from_here(stacks, &self);
    __asm__ volatile("" : : : "memory");
}

void gc_stacks_park(gc_mutator *mutator) {
    gc_mutator_roots *own = &gc_base_of(mutator)->roots;
    gc_coroutine_save_registers(own->running);
    own->left_frame_bytes = 0;
}

void gc_stacks_scan_safe(gc_stacks *stacks, const gc_mutator_base *mutator, gc_words_visitor *visit,
                         gc_page_test *owns) {
    scan self = {stacks, mutator->heap, visit, owns};
    const gc_mutator_roots *own = &mutator->roots;
    const uintptr_t saved =
        own->left_frame_bytes ? (uintptr_t)own->left_frame : (uintptr_t)own->running->saved;
    visit_between(&self, saved,
                  saved + (own->left_frame_bytes ? own->left_frame_bytes : sizeof own->running->saved));
    scan_from(stacks, mutator, (uintptr_t)own->running->stack_pointer, &self);
}
