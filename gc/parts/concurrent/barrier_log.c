#include "gc/parts/concurrent/barrier_log.h"

#include <gclab/inline/races.h>

/* A longer ring outlasts a longer absence of the marker. A handshake may have to read all of it. */
enum { LEAST_BUFFERS = 2, MOST_BUFFERS = 256, HEAP_SHARE = 256, SMALLEST_HEAP_SHARE = 32 };

bool gc_barrier_log_open(gc_barrier_log *log, gc_budget *budget) {
    const size_t bytes = gc_min(budget->most_bytes / HEAP_SHARE, budget->limit_bytes / SMALLEST_HEAP_SHARE);
    log->length = gc_min(gc_max(bytes / sizeof *log->ring, LEAST_BUFFERS), MOST_BUFFERS);
    log->ring = gc_budget_take_side(budget, log->length * sizeof *log->ring);
    return log->ring != NULL;
}

bool gc_barrier_log_add(gc_barrier_log *log, gc_log_buffer *buffer) {
    GC_ASSERT(buffer->count > 0);
    size_t number = atomic_load_explicit(&log->added, memory_order_relaxed);
    do {
        if (number >= atomic_load_explicit(&log->read, memory_order_acquire) + log->length) return false;
        GC_YIELD_POINT();
    } while (!atomic_compare_exchange_weak(&log->added, &number, number + 1));
    gc_log_buffer *copy = &log->ring[number % log->length];
    memcpy(copy->entries, buffer->entries, buffer->count * sizeof *buffer->entries);
    GC_YIELD_POINT();
    __atomic_store_n(&copy->count, buffer->count, __ATOMIC_RELEASE);
    buffer->count = 0;
    return true;
}

const gc_log_buffer *gc_barrier_log_oldest(const gc_barrier_log *log) {
    const gc_log_buffer *oldest =
        &log->ring[atomic_load_explicit(&log->read, memory_order_relaxed) % log->length];
    return __atomic_load_n(&oldest->count, __ATOMIC_ACQUIRE) ? oldest : NULL;
}

void gc_barrier_log_drop_oldest(gc_barrier_log *log) {
    const size_t number = atomic_load_explicit(&log->read, memory_order_relaxed);
    log->ring[number % log->length].count = 0;
    atomic_store_explicit(&log->read, number + 1, memory_order_release);
}
