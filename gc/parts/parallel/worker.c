#include "gc/parts/parallel/worker.h"

#include "gc/parts/parallel/tracer.h"
#include "gc/parts/tracing/marker.h"

enum {
    SPILLED_OBJECTS = 32,
    REFILL_OBJECTS = 64,
    /* What a worker takes of a large object at a time. */
    PIECE_SLOTS = 32 * GC_MARK_PIECE_SLOTS,
};

void gc_worker_wake_ephemerons(gc_tracing_worker *worker, const gc_object *object) {
    gc_parallel_tracer *tracer = worker->tracer;
    gc_weak_objects *weak = &tracer->heap->heap.weak;
    gc_weak **bucket = gc_weak_bucket(&weak->table, gc_reference_to(object));
    if (!__atomic_load_n(bucket, __ATOMIC_RELAXED)) return;
    pthread_mutex_lock(&tracer->lock);
    if (*bucket) gc_weak_join(&weak->woken, *bucket);
    __atomic_store_n(bucket, NULL, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&tracer->lock);
}

/* Waking writes to weak objects, so none is copied meanwhile. */
gc_object *gc_worker_evacuate_watching(gc_tracing_worker *worker, gc_object *object) {
    gc_parallel_tracer *tracer = worker->tracer;
    const size_t copied_before = worker->evacuator.copied_bytes;
    pthread_mutex_lock(&tracer->lock);
    gc_object *place = gc_evacuate(&tracer->evacuation, &worker->evacuator, object);
    pthread_mutex_unlock(&tracer->lock);
    if (worker->evacuator.copied_bytes != copied_before) gc_worker_wake_ephemerons(worker, object);
    return place;
}

void gc_worker_shade_large(gc_tracing_worker *worker, gc_value value) {
    gc_parallel_tracer *tracer = worker->tracer;
    const gc_large_space *space = &tracer->heap->heap.large;
    if (!gc_large_space_contains(space, value)) return;
    gc_large *large = gc_large_of(gc_object_of(value));
    if (__atomic_load_n(&large->epoch, __ATOMIC_RELAXED) == space->epoch) return;
    GC_YIELD_POINT();
    if (__atomic_exchange_n(&large->epoch, space->epoch, __ATOMIC_RELAXED) == space->epoch) return;
    worker->large_bytes += large->bytes;
    if (tracer->watches) gc_worker_wake_ephemerons(worker, gc_object_of(value));
    if (!large->values) return;
    pthread_mutex_lock(&tracer->lock);
    large->scanned = 0;
    large->next_grey = tracer->grey_large;
    atomic_store_explicit(&tracer->grey_large, large, memory_order_relaxed);
    pthread_mutex_unlock(&tracer->lock);
}

static bool take_piece(gc_tracing_worker *worker) {
    gc_parallel_tracer *tracer = worker->tracer;
    if (!atomic_load_explicit(&tracer->grey_large, memory_order_relaxed)) return false;
    pthread_mutex_lock(&tracer->lock);
    gc_large *large = tracer->grey_large;
    if (large) {
        worker->next_slot = gc_large_object(large)->words + large->scanned;
        large->scanned = gc_min(large->scanned + PIECE_SLOTS, large->values);
        worker->end_slot = gc_large_object(large)->words + large->scanned;
        if (large->scanned == large->values)
            atomic_store_explicit(&tracer->grey_large, large->next_grey, memory_order_relaxed);
    }
    pthread_mutex_unlock(&tracer->lock);
    return large != NULL;
}

gc_object **gc_worker_spill(gc_tracing_worker *worker, gc_object **top) {
    const size_t depth = (size_t)(top - worker->bottom);
    if (depth <= (size_t)(worker->bottom - worker->stack)) {
        memcpy(worker->stack, worker->bottom, depth * sizeof(gc_object *));
        worker->bottom = worker->stack;
        return worker->stack + depth;
    }
    const size_t count = gc_min(SPILLED_OBJECTS, depth / 2);
    gc_backlog_add(&worker->tracer->backlog, top - count, count);
    worker->has_seen = true;
    return top - count;
}

static bool steal_from(gc_tracing_worker *worker, gc_deque *deque) {
    worker->bottom = worker->stack;
    worker->top =
        worker->stack + gc_deque_take(deque, worker->stack, (size_t)(worker->limit - worker->stack));
    return worker->top > worker->stack;
}

bool gc_worker_refill(gc_tracing_worker *worker) {
    if (steal_from(worker, &worker->deque) || take_piece(worker)) return true;
    const size_t most = gc_min(REFILL_OBJECTS, (size_t)(worker->limit - worker->stack));
    worker->top += gc_backlog_take(&worker->tracer->backlog, &worker->block, worker->stack, most);
    return worker->top > worker->stack;
}

/* The oldest objects on a stack lead to the most. If the very oldest has not lain there for a whole batch,
 * the worker is going along a list, and a thief would only take that over. */
void gc_worker_share(gc_tracing_worker *worker, const gc_object *oldest_before) {
    gc_parallel_tracer *tracer = worker->tracer;
    const size_t count = gc_min((size_t)(worker->top - worker->bottom) / 2, GC_DEQUE_ENTRIES);
    if (count && *worker->bottom == oldest_before && gc_deque_is_empty(&worker->deque)) {
        gc_deque_fill(&worker->deque, worker->bottom, count);
        worker->bottom += count;
    }
    if (!gc_deque_is_empty(&worker->deque) || !gc_backlog_is_empty(&tracer->backlog) ||
        atomic_load_explicit(&tracer->grey_large, memory_order_relaxed))
        gc_pool_offer(&tracer->pool);
}

bool gc_worker_steal(gc_tracing_worker *worker) {
    gc_parallel_tracer *tracer = worker->tracer;
    const size_t number = (size_t)(worker - tracer->workers);
    for (size_t i = 1; i < tracer->pool.size; i++)
        if (steal_from(worker, &tracer->workers[(number + i) % tracer->pool.size].deque)) return true;
    return false;
}
