/* The memory in which a conservative collector looks for the program's locals: the registers, the thread's
 * stack and the stacks of coroutines.
 *
 * A program may also run on a stack that it has not declared. Neither that stack's bounds nor the place of
 * the saved registers is known then, so from the first sight of one the scan takes in the memory around it,
 * the static data and malloc's main heap too. That is slow, and keeps more garbage. */
#ifndef GC_PARTS_ROOTS_STACKS_H
#define GC_PARTS_ROOTS_STACKS_H

#include "gc/core/plan.h"

typedef struct gc_stacks {
    uintptr_t thread_start, thread_end;
    uintptr_t lowest_stray, highest_stray; /* of the places on undeclared stacks that it has seen; or 0 */
} gc_stacks;

/* Gets whole words. */
typedef void gc_words_visitor(gc_heap *heap, const void *start, const void *end);
/* Whether a page is the collector's, and so no root. */
typedef bool gc_page_test(const gc_heap *heap, const void *page);

/* For the calling thread. False if the system does not say where its stack is. */
bool gc_stacks_attach(gc_stacks *stacks);
/* For the mutator that collects. */
void gc_stacks_scan(gc_stacks *stacks, gc_heap *heap, gc_words_visitor *visit, gc_page_test *owns);
/* For another, which has left or been through gc_stacks_park, the plan's `park`. */
void gc_stacks_scan_safe(gc_stacks *stacks, const gc_mutator_base *mutator, gc_words_visitor *visit,
                         gc_page_test *owns);
void gc_stacks_park(gc_mutator *mutator);

/* Zeroes the memory that the caller's next calls will use. Their frames have gaps, which would otherwise show
 * the scan what earlier calls left there. */
void gc_stacks_wipe_dead(void);

void gc_stacks_note_elsewhere(gc_stacks *stacks, const gc_mutator_base *mutator, uintptr_t place);

/* Whether the caller runs on the thread's own stack. */
GC_INLINE bool gc_stacks_is_on_thread(const gc_stacks *stacks) {
    const uintptr_t place = (uintptr_t)__builtin_dwarf_cfa();
    return GC_LIKELY(place >= stacks->thread_start && place <= stacks->thread_end);
}

/* For allocation's slow path, so that a stack is known of before a collection finds it suspended. */
GC_INLINE void gc_stacks_note(gc_stacks *stacks, const gc_mutator_base *mutator) {
    if (!gc_stacks_is_on_thread(stacks))
        gc_stacks_note_elsewhere(stacks, mutator, (uintptr_t)__builtin_dwarf_cfa());
}

#endif
