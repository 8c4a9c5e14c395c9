#include "gc/parts/tracing/batch_copier.h"

enum {
    /* Several times the misses that a core can have in flight, so that the wait for the first counts for
       little. */
    BATCH_SLOTS = 128,
    /* Longer keeps larger structures together. Shorter leaves one that is long and thin, and so meets its
     * misses one by one, sooner to share its batches with others. */
    TURN_BYTES = 4096,
    /* The hardware fetches ahead by itself where the originals span less than this many times their size. */
    IN_ORDER_SPREAD = 8,
    /* Batches only cost instructions then, so a look at some slots decides for each stretch of the scan. */
    SAMPLED_SLOTS = 16,
    STRETCH_BYTES = 16 * 1024,
    ARRAY_AHEAD_SLOTS = 16,
    LINE_BYTES = 64,
};

typedef struct batch {
    gc_copying copying;
    size_t count;
    gc_value **slots;
} batch;

GC_INLINE void forward_all(batch *state) {
    for (size_t i = 0; i < state->count; i++) gc_copying_forward(&state->copying, state->slots[i]);
    state->count = 0;
}

/* No branch could predict which slots hold references, so there is none. */
static inline void gather(void *context, gc_value *slot) {
    batch *state = context;
    const bool is_reference = gc_is_reference(*slot);
    __builtin_prefetch(is_reference ? (void *)gc_object_of(*slot) : (void *)slot, 1);
    state->slots[state->count] = slot;
    state->count += is_reference;
    if (GC_UNLIKELY(state->count == BATCH_SLOTS)) forward_all(state);
}

/* Scans until the copies run out or it has passed `bytes`. */
GC_INLINE void take_turn(batch *state, size_t bytes) {
    gc_copying *copying = &state->copying;
    const char *end = copying->scan + bytes;
    while (copying->scan < copying->top && copying->scan < end) {
        copying->scan = gc_scan_packed(copying->scan, copying->top < end ? copying->top : end, gather, state);
        forward_all(state);
    }
}

/* Forwards a few slots, and tells whether the originals lay in about the order in which it needed them. */
GC_INLINE bool reads_in_order(batch *state) {
    gc_copying *copying = &state->copying;
    const char *top = copying->top;
    while (copying->scan < top && state->count < SAMPLED_SLOTS)
        copying->scan = gc_scan_packed(copying->scan, copying->scan + 1, gather, state);
    const uintptr_t first = state->count ? state->slots[0]->bits : 0;
    const uintptr_t last = state->count ? state->slots[state->count - 1]->bits : 0;
    forward_all(state);
    return gc_max(first, last) - gc_min(first, last) <= IN_ORDER_SPREAD * (size_t)(copying->top - top);
}

GC_FLATTEN static void scan_plainly(gc_copying *shared) {
    gc_copying copying = *shared;
    for (const char *end = copying.scan + STRETCH_BYTES; copying.scan < copying.top && copying.scan < end;)
        copying.scan =
            gc_scan_packed(copying.scan, copying.top < end ? copying.top : end, gc_copying_forward, &copying);
    *shared = copying;
}

GC_INLINE void scan_large(batch *state, gc_large *large) {
    GC_WATCH(GC_DEED_SCANS, .at = gc_large_object(large));
    state->copying.heap->work.traced_bytes += large->bytes;
    gc_value *slots = gc_large_object(large)->words;
    for (size_t done = 0; done < large->values;) {
        if (state->copying.scan < state->copying.top) {
            const size_t count = gc_min(BATCH_SLOTS, large->values - done);
            gc_scan_slots(slots + done, count, gather, state);
            forward_all(state);
            done += count;
        } else {
            const gc_value ahead = slots[gc_min(done + ARRAY_AHEAD_SLOTS, large->values - 1)];
            if (gc_is_reference(ahead)) {
                __builtin_prefetch(gc_object_of(ahead), 1);
                __builtin_prefetch((char *)gc_object_of(ahead) + LINE_BYTES, 1);
            }
            gc_copying_forward(&state->copying, &slots[done++]);
        }
        take_turn(state, TURN_BYTES);
    }
}

GC_FLATTEN void gc_copy_in_batches(gc_copying *copying) {
    gc_value *slots[BATCH_SLOTS];
    batch state = {.copying = *copying, .slots = slots};
    for (;;) {
        if (reads_in_order(&state)) {
            *copying = state.copying;
            scan_plainly(copying);
            state.copying = *copying;
        } else {
            take_turn(&state, STRETCH_BYTES);
        }
        gc_large *large = gc_large_space_pop_grey(&copying->heap->large);
        if (large)
            scan_large(&state, large);
        else if (state.copying.scan == state.copying.top)
            break;
    }
    *copying = state.copying;
}
