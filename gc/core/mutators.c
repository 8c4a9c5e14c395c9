/* A heap's mutators. Each has allocation buffers, windows on the remembered sets and frames of its own. */
#include "gc/core/roots.h"
#include "gc/parts/memory/os.h"

static const gc_plan *const plan = &gc_linked_plan;

bool gc_mutators_open(gc_heap *heap) {
    heap->detached = gc_os_reserve(plan->mutator_bytes);
    if (heap->detached) heap->detached->heap = heap;
    return heap->detached != NULL;
}

static void release_all(gc_mutator_base *mutator) {
    for (gc_mutator_base *next; mutator; mutator = next) {
        next = mutator->next;
        gc_ledger_close(&mutator->roots);
        gc_os_release(mutator, plan->mutator_bytes);
    }
}

void gc_mutators_close(gc_heap *heap) {
    release_all(heap->mutators);
    release_all(heap->detached);
}

static void move_between(gc_mutator_base *mutator, gc_mutator_base **from, gc_mutator_base **to) {
    while (*from != mutator) from = &(*from)->next;
    *from = mutator->next;
    mutator->next = *to;
    *to = mutator;
}

gc_mutator *gc_heap_attach(gc_heap *heap) {
    gc_mutator_base *mutator = heap->detached;
    if (heap->mutators || (plan->attach && !plan->attach((gc_mutator *)mutator))) return NULL;
    mutator->work_is_due = heap->work_is_due;
    gc_roots_attach(mutator);
    move_between(mutator, &heap->detached, &heap->mutators);
    return (gc_mutator *)mutator;
}

void gc_heap_detach(gc_mutator *mutator) {
    gc_heap *heap = gc_heap_of(mutator);
    if (plan->retire) plan->retire(mutator);
    if (plan->detach) plan->detach(mutator);
    gc_ledger_close(&gc_base_of(mutator)->roots);
    move_between(gc_base_of(mutator), &heap->mutators, &heap->detached);
}

void gc_mutators_retire(gc_heap *heap) {
    if (!plan->retire) return;
    GC_EACH_MUTATOR (mutator, heap) plan->retire((gc_mutator *)mutator);
}

void gc_heap_set_work_due(gc_heap *heap, bool is_due) {
    heap->work_is_due = is_due;
    GC_EACH_MUTATOR (mutator, heap) mutator->work_is_due = is_due;
}
