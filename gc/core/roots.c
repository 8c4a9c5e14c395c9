/* The lists of globals, ranges and coroutines. A member knows the link that points to it, so it leaves at
 * once. */
#include "gc/core/roots.h"

#include "gc/parts/roots/seals.h"

void gc_set_link(gc_globals **list, gc_globals *set, gc_root *roots, size_t count) {
    *set = (gc_globals){.next = *list, .link = list, .roots = roots, .count = count};
    if (set->next) set->next->link = &set->next;
    *list = set;
}

void gc_globals_link(gc_heap *heap, gc_globals *globals, gc_root *roots, size_t count) {
    for (size_t i = 0; i < count; i++) roots[i].word = 0;
    gc_lists_lock(heap);
    gc_set_link(&heap->roots.globals, globals, roots, count);
    gc_lists_unlock(heap);
}

void gc_globals_unlink(gc_heap *heap, gc_globals *globals) {
    gc_lists_lock(heap);
    GC_ASSERT(*globals->link == globals);
    *globals->link = globals->next;
    if (globals->next) globals->next->link = globals->link;
    gc_lists_unlock(heap);
}

void gc_range_link(gc_heap *heap, gc_range *range, gc_root *roots, size_t capacity) {
    *range = (gc_range){.capacity = capacity};
    gc_lists_lock(heap);
    gc_set_link(&heap->roots.ranges, &range->set, roots, 0);
    gc_lists_unlock(heap);
}

static void suspend(gc_mutator_roots *own, gc_coroutine *coroutine) {
    coroutine->next = own->suspended;
    coroutine->link = &own->suspended;
    if (coroutine->next) coroutine->next->link = &coroutine->next;
    own->suspended = coroutine;
}

void gc_coroutine_link(gc_mutator_roots *own, gc_coroutine *coroutine, const void *stack,
                       size_t stack_bytes) {
    *coroutine =
        (gc_coroutine){.stack = stack, .stack_end = stack ? (const char *)stack + stack_bytes : NULL};
    suspend(own, coroutine);
}

void gc_coroutine_unlink(gc_coroutine *coroutine) {
    GC_ASSERT(coroutine->link && *coroutine->link == coroutine);
    *coroutine->link = coroutine->next;
    if (coroutine->next) coroutine->next->link = coroutine->link;
    coroutine->link = NULL;
}

void gc_coroutine_resume(gc_mutator_roots *own, gc_coroutine *coroutine) {
    GC_ASSERT(!own->running->link);
    own->running->frames = own->frames;
    suspend(own, own->running);
    gc_coroutine_unlink(coroutine);
    own->frames = coroutine->frames;
    own->running = coroutine;
}

void gc_roots_attach(gc_mutator_base *mutator) {
    mutator->roots = (gc_mutator_roots){
        .cards = &mutator->heap->roots.cards,
        .running = &mutator->roots.of_thread,
    };
    gc_roots_watch_from(&mutator->roots, gc_seals_watched_from(mutator->heap));
}
