/* A heap's mutators. Each has allocation buffers, windows on the remembered sets and frames of its own. All
 * are made with the heap, so that attaching cannot run out of memory, and the checked build can tell a late
 * use. */
#include "gc/core/roots.h"
#include "gc/parts/memory/os.h"

/* Processors fetch cache lines in pairs, and no two mutators should share one. */
enum { ALIGNMENT_BYTES = 128, HASH_DRAWS_SHIFT = 48 };

static const gc_plan *const plan = &gc_linked_plan;

static size_t stride_bytes(void) {
    return gc_round_up(plan->mutator_bytes, ALIGNMENT_BYTES);
}

size_t gc_mutators_bytes(const gc_heap *heap) {
    return heap->options.max_mutators * stride_bytes();
}

gc_mutator_base *gc_mutator_numbered(const gc_heap *heap, unsigned number) {
    return (gc_mutator_base *)(heap->all_mutators + number * stride_bytes());
}

bool gc_mutators_open(gc_heap *heap) {
    heap->all_mutators = gc_os_reserve(gc_mutators_bytes(heap));
    for (unsigned number = 0; heap->all_mutators && number < heap->options.max_mutators; number++)
        *gc_mutator_numbered(heap, number) = (gc_mutator_base){
            .heap = heap,
            .number = number,
            .hashes_drawn = (uint64_t)number << HASH_DRAWS_SHIFT,
        };
    return heap->all_mutators != NULL;
}

static void release_roots(gc_mutator_base *mutator) {
    gc_ledger_close(&mutator->roots);
    gc_os_release(mutator->roots.left_frame, mutator->roots.left_frame_capacity);
}

void gc_mutators_close(gc_heap *heap) {
    GC_EACH_MUTATOR (mutator, heap) release_roots(mutator);
    gc_os_release(heap->all_mutators, gc_mutators_bytes(heap));
}

/* The only mutator of a heap may pass from thread to thread. */
static gc_mutator_base *find_running_on_this_thread(const gc_heap *heap) {
    for (unsigned number = 0; number < heap->options.max_mutators; number++) {
        gc_mutator_base *mutator = gc_mutator_numbered(heap, number);
        if (!mutator->thread || mutator->has_left) continue;
        if (mutator->thread == gc_this_thread() || heap->options.max_mutators == 1) return mutator;
    }
    return NULL;
}

gc_mutator_base *gc_mutator_of_this_thread(gc_heap *heap) {
    pthread_mutex_lock(&heap->world.mutex);
    gc_mutator_base *mutator = find_running_on_this_thread(heap);
    pthread_mutex_unlock(&heap->world.mutex);
    return mutator;
}

/* With two running, a thread would wait for itself in the first collection. */
static gc_mutator_base *reserve(gc_heap *heap) {
    if (gc_mutator_of_this_thread(heap)) return NULL;
    gc_mutator_base *found = NULL;
    pthread_mutex_lock(&heap->world.mutex);
    for (unsigned number = 0; !found && number < heap->options.max_mutators; number++)
        if (!gc_mutator_numbered(heap, number)->thread) found = gc_mutator_numbered(heap, number);
    if (found) found->thread = gc_this_thread();
    pthread_mutex_unlock(&heap->world.mutex);
    return found;
}

gc_mutator *gc_heap_attach(gc_heap *heap) {
    gc_mutator_base *mutator = reserve(heap);
    if (!mutator) return NULL;
    gc_heap_lock(heap, NULL);
    gc_world_admit(mutator);
    mutator->hash_origin = (uintptr_t)heap->large.start;
    const bool is_ready = !plan->attach || plan->attach((gc_mutator *)mutator);
    if (is_ready) {
        gc_roots_attach(mutator);
        mutator->next = heap->mutators;
        heap->mutators = mutator;
    } else {
        gc_world_dismiss(mutator);
    }
    gc_heap_unlock(heap);
    if (!is_ready) return NULL;
    gc_heap_tell(heap, heap->options.thread_listener.mutator_attached);
    return (gc_mutator *)mutator;
}

void gc_heap_detach(gc_mutator *mutator) {
    gc_mutator_base *base = gc_base_of(mutator);
    gc_heap *heap = base->heap;
    gc_heap_lock(heap, base);
    if (plan->retire) plan->retire(mutator);
    if (plan->detach) plan->detach(mutator);
    gc_world_resume(heap);
    release_roots(base);
    gc_mutator_base **link = &heap->mutators;
    while (*link != base) link = &(*link)->next;
    *link = base->next;
    gc_world_dismiss(base);
    gc_heap_unlock(heap);
    gc_heap_tell(heap, heap->options.thread_listener.mutator_detached);
}

void gc_mutators_retire(gc_heap *heap) {
    GC_ASSERT(!gc_heap_is_shared(heap) || heap->world.state == GC_WORLD_STOPPED);
    if (!plan->retire) return;
    GC_EACH_MUTATOR (mutator, heap) plan->retire((gc_mutator *)mutator);
}

/* Whoever sees the heap's flag unchanged after copying it has left the copies right. */
void gc_heap_set_work_due(gc_heap *heap, bool is_due) {
    if (heap->work_is_due == is_due) return;
    heap->work_is_due = is_due;
    do {
        is_due = heap->work_is_due;
        GC_YIELD_POINT();
        for (unsigned number = 0; number < heap->options.max_mutators; number++)
            gc_mutator_set_due(gc_mutator_numbered(heap, number), GC_DUE_WORK, is_due);
    } while (heap->work_is_due != is_due);
}
