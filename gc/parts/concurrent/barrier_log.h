/* The references that barriers have logged, on their way to the marker. A mutator fills a buffer of its own,
 * which stays in its cache, and copies it to a ring that any number may add to and one at a time reads. */
#ifndef GC_PARTS_CONCURRENT_BARRIER_LOG_H
#define GC_PARTS_CONCURRENT_BARRIER_LOG_H

#include "gc/parts/spaces/cell_space.h"

#include <stdatomic.h>

/* More make the copies fewer, and the last handshake longer. */
enum { GC_LOG_ENTRIES = 255 };

typedef struct gc_log_buffer {
    size_t count; /* in the ring, zero until the entries are there */
    gc_value entries[GC_LOG_ENTRIES];
} gc_log_buffer;

typedef struct gc_barrier_log {
    _Alignas(GC_CACHE_LINE_BYTES) gc_log_buffer *ring;
    size_t length;
    atomic_size_t added;
    _Alignas(GC_CACHE_LINE_BYTES) atomic_size_t read;
} gc_barrier_log;

bool gc_barrier_log_open(gc_barrier_log *log, gc_budget *budget);

/* Empties a buffer into the ring. False, with nothing changed, if that is full. */
bool gc_barrier_log_add(gc_barrier_log *log, gc_log_buffer *buffer);

/* The oldest buffer of the ring, or null. It stays there until it is dropped. */
const gc_log_buffer *gc_barrier_log_oldest(const gc_barrier_log *log);
void gc_barrier_log_drop_oldest(gc_barrier_log *log);

#endif
