/* What deferred counting has yet to count: the old objects that were stored into since the last collection,
 * each with a snapshot of its slots, and what the roots held then. A large object is logged slot by slot.
 *
 * A barrier may not collect, so a log that is full is abandoned, and the next collection has to trace.
 *
 * Invariant: unless it is abandoned, the log is `lost` references, and then entries. An old small object has
 * one entry if its header lacks GC_HEADER_UNLOGGED, and a large object's slot has one if its bit is set. */
#ifndef GC_PARTS_COUNTING_CHANGE_LOG_H
#define GC_PARTS_COUNTING_CHANGE_LOG_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/scan.h"

/* An entry begins with the address of its object or slot, shifted over the number of values that follow. */
enum { GC_LOG_LENGTH_BITS = GC_HEADER_SLOT_COUNT_BITS };

typedef struct gc_change_log {
    gc_value *start, *top, *nearly_full, *end;
    size_t lost;
    size_t entries, peak_entries;
    bool is_abandoned;
    gc_large_space *large;
} gc_change_log;

bool gc_change_log_open(gc_change_log *log, gc_heap *heap);
/* Empties it, once it has been read. */
void gc_change_log_clear(gc_change_log *log);
/* Empties it unread. The headers are left to the trace that follows. */
void gc_change_log_forget(gc_change_log *log);
/* A visitor of roots, whose context is a log with no entry. */
void gc_change_log_add_root(void *context, gc_value *root);
/* Clears a slot's bit, and returns its owner. `likely_owner` may be null. */
gc_object *gc_change_log_unlog_slot(const gc_change_log *log, const gc_value *slot, gc_object *likely_owner);

GC_INLINE size_t gc_change_log_words(const gc_change_log *log) {
    return (size_t)(log->top - log->start);
}

GC_INLINE size_t gc_log_entry_length(const gc_value *entry) {
    return entry->bits & (gc_bit(GC_LOG_LENGTH_BITS) - 1);
}

GC_INLINE void *gc_log_entry_address(const gc_value *entry) {
    return (void *)(entry->bits >> GC_LOG_LENGTH_BITS);
}

/* Returns where the entry's values go, or null. */
GC_INLINE gc_value *gc_change_log_begin_entry(gc_change_log *log, const void *address, size_t length) {
    gc_value *entry = log->top;
    if (GC_UNLIKELY(length >= (size_t)(log->end - entry))) {
        log->is_abandoned = true;
        return NULL;
    }
    log->top = entry + 1 + length;
    log->entries++;
    entry->bits = (uintptr_t)address << GC_LOG_LENGTH_BITS | length;
    return entry + 1;
}

static inline void gc_change_log_copy_slot(void *cursor, gc_value *slot) {
    *(*(gc_value **)cursor)++ = *slot;
}

/* For the barrier, before it stores. */
GC_INLINE void gc_change_log_add(gc_change_log *log, gc_object *owner, gc_value *slot) {
    const uint64_t header = owner->header;
    if (header & GC_HEADER_LARGE) {
        uint64_t *logged = gc_large_slot_bits(gc_large_of(owner));
        if (gc_bitmap_test(logged, (size_t)(slot - owner->words))) return;
        gc_bitmap_set(logged, (size_t)(slot - owner->words));
        gc_value *value = gc_change_log_begin_entry(log, slot, 1);
        if (value) *value = *slot;
        return;
    }
    owner->header = header ^ GC_HEADER_UNLOGGED;
    const uint32_t shape = gc_header_shape(header);
    gc_value *values =
        gc_change_log_begin_entry(log, owner, header & GC_HEADER_MAPPED ? gc_count_bits(shape) : shape);
    if (values) gc_scan_small(owner, header, gc_change_log_copy_slot, &values);
}

typedef struct gc_log_reader {
    const gc_value *before;
    gc_value *lost;
    gc_slot_visitor *gain;
    void *context;
} gc_log_reader;

static inline void gc_change_log_compare_slot(void *context, gc_value *slot) {
    gc_log_reader *reader = context;
    const gc_value before = *reader->before++;
    if (before.bits == slot->bits) return;
    if (gc_is_reference(before)) *reader->lost++ = before;
    reader->gain(reader->context, slot);
}

/* Unlogs all, and gives `gain` each slot that differs from its snapshot. What those held joins the lost
 * references. A slot that is as it was costs no count, and so no cache miss. */
GC_INLINE void gc_change_log_read(gc_change_log *log, gc_slot_visitor *gain, void *context) {
    enum { ENTRIES_AHEAD = 16 };
    gc_log_reader reader = {log->start + log->lost, log->start + log->lost, gain, context};
    const gc_value *ahead = reader.before, *const top = log->top;
    gc_object *large_owner = NULL;
    for (size_t fetched = 0; reader.before < top; fetched--) {
        for (; fetched < ENTRIES_AHEAD && ahead < top; fetched++, ahead += 1 + gc_log_entry_length(ahead))
            __builtin_prefetch(gc_log_entry_address(ahead), 1);
        void *address = gc_log_entry_address(reader.before++);
        if (gc_large_space_contains(log->large, gc_reference_to(address))) {
            large_owner = gc_change_log_unlog_slot(log, address, large_owner);
            gc_change_log_compare_slot(&reader, address);
        } else {
            gc_object *object = address;
            object->header |= GC_HEADER_UNLOGGED;
            gc_scan_small(object, object->header, gc_change_log_compare_slot, &reader);
        }
    }
    log->lost = (size_t)(reader.lost - log->start);
    log->top = reader.lost;
}

#endif
