/* Tri-colour marking with side mark bits. White is unmarked; grey is marked and waiting on the stack, in the
 * prefetch queue, on the large space's list or in the overflow table; black is marked and scanned.
 *
 * Work is counted in units, so that marking can be put down after a bounded amount. */
#ifndef GC_PARTS_TRACING_MARKER_H
#define GC_PARTS_TRACING_MARKER_H

#include "gc/core/roots.h"
#include "gc/parts/tracing/overflow.h"

#include <gclab/inline/races.h>

enum {
    /* Several times the misses that a core can have in flight, as neighbours in it often share a line. */
    GC_MARK_QUEUE_LENGTH = 128,
    /* This far from the queue's head an object has arrived, and there is time to fetch its children's marks.
     */
    GC_MARK_BITS_AHEAD = 24,
    GC_MARK_PREFETCHED_SLOTS = GC_MARK_BITS_AHEAD,
    /* A slot is one unit. Reaching the object is a likely cache miss, so it counts for more. */
    GC_MARK_OBJECT_UNITS = 4,
    GC_MARK_OVERLAPPING = 16, /* with so many objects in the queue, their misses overlap */
    GC_MARK_PIECE_SLOTS = 128,
    GC_MARK_BATCH_UNITS = 16384,
};

typedef enum gc_mark_order {
    GC_MARK_AUTO,     /* whichever of the next two suits the objects at hand */
    GC_MARK_STACK,    /* depth first: best where that is the order of the addresses */
    GC_MARK_PREFETCH, /* through a queue, fetched while they wait: best where they are scattered */
} gc_mark_order;

/* What one batch of marking fetches before it needs it. Each costs more instructions than the last. */
typedef enum gc_mark_fetch {
    GC_FETCH_NOTHING, /* the plain stack, which leaves it to the hardware */
    GC_FETCH_OBJECTS,
    GC_FETCH_MARKS, /* the objects, and then the mark bits of their children */
} gc_mark_fetch;

#define GC_MARK_STACK_SETTING                                                                                \
    {                                                                                                        \
        .name = "mark-stack", .kind = GC_SETTING_SIZE, .default_text = "auto", .minimum = 64,                \
        .maximum = 1 << 30, .meaning = "Size of the mark stack; auto is 1/512 of the heap",                  \
    }

typedef struct gc_marker gc_marker;

/* What the inner loop uses. It works on a copy, which the compiler keeps in registers. */
typedef struct gc_marking {
    char *start; /* of the small objects to be marked */
    size_t bytes;
    uint64_t *bits; /* one for each word from `start` */
    gc_object **top, **limit;
    gc_marker *marker;
    bool queued; /* a constant in the copy, and false in the marker itself */
} gc_marking;

struct gc_marker {
    gc_marking hot;
    gc_mark_order order;
    bool is_distant; /* the children that were last looked at lay far from their parents */
    gc_mark_fetch fetch;
    uint64_t fetch_holds_until; /* in worked units */
    gc_object **stack;
    gc_object *queue[GC_MARK_QUEUE_LENGTH];
    size_t queue_head, queue_tail;
    gc_overflow overflow;
    gc_large_space *large;
    gc_large *in_pieces;
    void *owner; /* for a policy's own use */
    uint64_t traced_bytes, worked_units;
    uint64_t miss_units; /* those of the units that a policy added for cache misses */
};

/* A constant at each use, so that it folds into the loop. */
typedef struct gc_mark_policy {
    gc_slot_visitor *visit;                                                /* its context is the gc_marking */
    void (*note_live)(gc_marking *state, gc_object *object, size_t bytes); /* may be null */
    /* May be null. It prefetches what `visit` will read, given a word that is likely to be a slot's. */
    void (*look_ahead)(const gc_marking *state, gc_value value);
    bool ignores_layouts; /* visits every word of any object that has a slot */
    /* May be null. The units that an object costs on top, for the cache lines that it may miss after what was
     * fetched for it. A large object's slots then count twice. */
    ptrdiff_t (*miss_units)(const gc_object *object, const gc_object *previous, gc_mark_fetch fetched);
} gc_mark_policy;

/* For ranges of up to `most_bytes`. A `stack_bytes` of 0 is the default. */
bool gc_marker_open(gc_marker *marker, gc_budget *budget, gc_large_space *large, size_t most_bytes,
                    size_t stack_bytes);
/* Bit 0 stands for the word at `start`. The caller clears the bits and unmarks the large space. */
void gc_marker_begin(gc_marker *marker, char *start, size_t bytes, uint64_t *bits);
bool gc_marker_has_grey(const gc_marker *marker);

/* Whoever shades a long list should mark when this holds, while the objects are still in the cache. */
GC_INLINE bool gc_marker_is_half_full(const gc_marker *marker) {
    return marker->hot.top - marker->stack >= marker->hot.limit - marker->hot.top;
}

/* The ordinary, precise policy, ready made. */
void gc_marker_shade(gc_marker *marker, gc_value value);
void gc_marker_shade_roots(gc_marker *marker, const gc_heap *heap);
/* Marks for about `units`, or until nothing is grey. */
void gc_marker_mark(gc_marker *marker, ptrdiff_t units);

/* The rest is for policies. */
/* Moves the top of a full stack to the overflow table, and returns the new top. */
__attribute__((cold)) gc_object **gc_marker_spill(gc_marker *marker, gc_object **top);
/* Moves some overflowed objects to the empty stack, and returns the units that it took. */
ptrdiff_t gc_marker_refill(gc_marker *marker);
__attribute__((cold)) void gc_marker_shade_large(gc_marker *marker, gc_value value);
gc_mark_fetch gc_marker_choose_fetch(gc_marker *marker);

GC_INLINE size_t gc_marking_index(const gc_marking *state, const void *object) {
    return (size_t)((const char *)object - state->start) / GC_WORD_BYTES;
}

/* False if it was marked already. */
GC_INLINE bool gc_marking_try_mark(gc_marking *state, const gc_object *object) {
    const size_t index = gc_marking_index(state, object);
    uint64_t *word = &state->bits[index / GC_BITS_PER_WORD];
    const uint64_t before = *word;
    if (before & gc_bit(index)) return false;
    *word = before | gc_bit(index);
    return true;
}

/* For a policy's note_live: marks every word of an object, not just its first. */
GC_INLINE void gc_marking_cover(gc_marking *state, gc_object *object, size_t bytes) {
    const size_t index = gc_marking_index(state, object), words = bytes / GC_WORD_BYTES;
    const size_t shift = index % GC_BITS_PER_WORD;
    if (GC_LIKELY(shift + words < GC_BITS_PER_WORD))
        state->bits[index / GC_BITS_PER_WORD] |= (gc_bit(words) - 1) << shift;
    else
        gc_bitmap_fill(state->bits, index, index + words, true);
}

GC_INLINE void gc_marking_push(gc_marking *state, gc_object *object) {
    if (GC_UNLIKELY(state->top == state->limit)) state->top = gc_marker_spill(state->marker, state->top);
    *state->top++ = object;
    GC_WATCH(GC_DEED_SHADED, .at = object);
}

/* Among scattered objects no branch predicts which are marked, so the queue's loop does without one. */
GC_INLINE void gc_marking_shade(gc_marking *state, gc_object *object) {
    if (!state->queued) {
        if (gc_marking_try_mark(state, object)) gc_marking_push(state, object);
        return;
    }
    if (GC_UNLIKELY(state->top == state->limit)) state->top = gc_marker_spill(state->marker, state->top);
    const size_t index = gc_marking_index(state, object);
    uint64_t *word = &state->bits[index / GC_BITS_PER_WORD];
    const uint64_t before = *word, after = before | gc_bit(index);
    *word = after;
    *state->top = object;
    state->top += after != before;
    if (after != before) GC_WATCH(GC_DEED_SHADED, .at = object);
}

static inline void gc_marking_visit(void *context, gc_value *slot) {
    gc_marking *state = context;
    const gc_value value = *slot;
    if (gc_value_is_within(value, state->start, state->bytes)) {
        gc_marking_shade(state, gc_object_of(value));
    } else if (GC_UNLIKELY(gc_is_reference(value))) {
        gc_marker_shade_large(state->marker, value);
    }
}

/* In a large heap the mark bits miss the cache too. */
GC_INLINE void gc_marking_prefetch_mark(const gc_marking *state, gc_value value) {
    const size_t offset = value.bits - (uintptr_t)state->start;
    __builtin_prefetch(&state->bits[(offset < state->bytes ? offset : 0) / GC_STRETCH_BYTES], 1);
}

GC_INLINE void gc_marking_look_ahead(const gc_marking *state, const gc_value *slot, gc_mark_policy policy) {
    const gc_value value = {GC_RACY_READ(slot->bits)};
    gc_marking_prefetch_mark(state, value);
    if (policy.look_ahead) policy.look_ahead(state, value);
}

GC_INLINE void gc_marking_scan_wide(gc_marking *state, gc_value *slots, size_t count, gc_mark_policy policy) {
    for (size_t ahead = 0; ahead < count + GC_MARK_BITS_AHEAD; ahead++) {
        if (ahead < count) gc_marking_look_ahead(state, &slots[ahead], policy);
        if (ahead >= GC_MARK_BITS_AHEAD) policy.visit(state, &slots[ahead - GC_MARK_BITS_AHEAD]);
    }
}

/* Scans a piece of a large object, and returns the units that it took. */
GC_INLINE ptrdiff_t gc_marking_scan_piece(gc_marking *state, gc_mark_policy policy) {
    gc_marker *marker = state->marker;
    gc_large *large = marker->in_pieces ? marker->in_pieces : gc_large_space_pop_grey(marker->large);
    const size_t slots =
        policy.ignores_layouts && large->values ? large->bytes / GC_WORD_BYTES - 1 : large->values;
    const size_t first = large->scanned, count = gc_min(slots - first, GC_MARK_PIECE_SLOTS);
    large->scanned += count;
    marker->in_pieces = large->scanned < slots ? large : NULL;
    marker->traced_bytes += marker->in_pieces ? count * GC_WORD_BYTES : large->bytes - first * GC_WORD_BYTES;
    gc_marking_scan_wide(state, gc_large_object(large)->words + first, count, policy);
    return (ptrdiff_t)count + (first ? 0 : 4 * GC_MARK_OBJECT_UNITS);
}

/* Returns the object's size, and takes its cost from `units`. */
GC_INLINE size_t gc_marking_scan(gc_marking *state, gc_object *object, gc_mark_policy policy,
                                 ptrdiff_t *units) {
    GC_WATCH(GC_DEED_SCANS, .at = object);
    const uint64_t header = object->header;
    const size_t bytes = gc_header_bytes(header);
    if (policy.note_live) policy.note_live(state, object, bytes);
    size_t slots = gc_header_shape(header);
    if (policy.ignores_layouts) slots = slots ? bytes / GC_WORD_BYTES - 1 : 0;
    if (!policy.ignores_layouts && GC_UNLIKELY(header & GC_HEADER_MAPPED)) {
        gc_scan_mapped(object->words, slots, policy.visit, state);
        slots = gc_count_bits(slots);
    } else if (state->queued && GC_UNLIKELY(slots > GC_MARK_BITS_AHEAD)) {
        gc_marking_scan_wide(state, object->words, slots, policy);
    } else {
        gc_scan_slots(object->words, slots, policy.visit, state);
    }
    *units -= (ptrdiff_t)slots + GC_MARK_OBJECT_UNITS;
    return bytes;
}

/* It may read plain data that a mutator is writing, which does no harm to a hint. */
GC_INLINE void gc_marking_look_at_children(const gc_marking *state, const gc_object *object,
                                           gc_mark_policy policy) {
#ifdef GC_SANITIZES_THREADS
    if (object->header & GC_HEADER_MAPPED) return;
#endif
    const size_t words = gc_header_bytes(object->header) / GC_WORD_BYTES - 1;
    const size_t likely_slots =
        gc_min(gc_min(gc_header_shape(object->header), words), GC_MARK_PREFETCHED_SLOTS);
    for (size_t i = 0; i < likely_slots; i++) gc_marking_look_ahead(state, &object->words[i], policy);
}

GC_INLINE void gc_marking_prefetch_object(const gc_object *object, gc_mark_fetch fetch) {
    if (fetch == GC_FETCH_MARKS) {
        /* The second-level cache can have more misses in flight, and the look at its children brings it on.
         */
        __builtin_prefetch(object, 0, 1);
        __builtin_prefetch(&object->words[3], 0, 1);
    } else {
        __builtin_prefetch(object);
        __builtin_prefetch(&object->words[3]);
    }
}

GC_INLINE void gc_marker_drain(gc_marker *marker, ptrdiff_t units, gc_mark_policy policy,
                               gc_mark_fetch fetch) {
    gc_marking state = marker->hot;
    state.queued = fetch != GC_FETCH_NOTHING;
    gc_object **const bottom = marker->stack;
    size_t traced_bytes = 0, tail = marker->queue_tail, waiting = tail - marker->queue_head;
    const gc_object *previous = NULL;
    ptrdiff_t miss_units = 0;
    marker->worked_units += (uint64_t)units;
    while (units > miss_units) {
        gc_object *object;
        if (GC_LIKELY(state.top > bottom)) {
            object = *--state.top;
            if (state.queued) {
                gc_marking_prefetch_object(object, fetch);
                gc_object **place = &marker->queue[tail++ % GC_MARK_QUEUE_LENGTH];
                gc_object *oldest = *place;
                *place = object;
                if (GC_UNLIKELY(waiting < GC_MARK_QUEUE_LENGTH)) {
                    waiting++;
                    continue;
                }
                object = oldest;
                if (fetch == GC_FETCH_MARKS || policy.look_ahead)
                    gc_marking_look_at_children(
                        &state, marker->queue[(tail + GC_MARK_BITS_AHEAD) % GC_MARK_QUEUE_LENGTH], policy);
            }
        } else if (marker->in_pieces || marker->large->grey) {
            const ptrdiff_t piece_units = gc_marking_scan_piece(&state, policy);
            units -= piece_units;
            if (policy.miss_units) miss_units += piece_units;
            continue;
        } else if (marker->overflow.count) {
            /* Before the queue runs dry, as only a full one fetches ahead. */
            units -= gc_marker_refill(marker);
            state.top = marker->hot.top;
            continue;
        } else if (waiting) {
            object = marker->queue[(tail - waiting--) % GC_MARK_QUEUE_LENGTH];
        } else {
            break;
        }
        if (policy.miss_units) {
            const bool has_waited = waiting >= GC_MARK_OVERLAPPING;
            miss_units += policy.miss_units(object, previous, has_waited ? fetch : GC_FETCH_NOTHING);
            previous = object;
        }
        traced_bytes += gc_marking_scan(&state, object, policy, &units);
    }
    marker->queue_head = tail - waiting;
    marker->queue_tail = tail;
    marker->hot.top = state.top;
    marker->traced_bytes += traced_bytes;
    marker->worked_units -= (uint64_t)(units - miss_units);
    marker->miss_units += (uint64_t)miss_units;
}

GC_INLINE void gc_marker_mark_by(gc_marker *marker, ptrdiff_t units, gc_mark_policy policy) {
    for (; units > 0 && gc_marker_has_grey(marker); units -= GC_MARK_BATCH_UNITS) {
        const ptrdiff_t batch = units < GC_MARK_BATCH_UNITS ? units : GC_MARK_BATCH_UNITS;
        const gc_mark_fetch fetch = gc_marker_choose_fetch(marker);
        if (fetch == GC_FETCH_NOTHING)
            gc_marker_drain(marker, batch, policy, GC_FETCH_NOTHING);
        else if (fetch == GC_FETCH_OBJECTS)
            gc_marker_drain(marker, batch, policy, GC_FETCH_OBJECTS);
        else
            gc_marker_drain(marker, batch, policy, GC_FETCH_MARKS);
    }
}

#endif
