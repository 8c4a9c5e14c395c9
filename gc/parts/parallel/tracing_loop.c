/* What each worker does while the heap is traced. It works in batches, each in one of two orders:
 *
 *   depth first   where children lie beside their parents. One atomic operation marks a stretch of objects.
 *   queued        where they are scattered. Objects are fetched while they wait in a queue, and the backlog's
 *                 table keeps each from being pushed twice, for one more atomic operation.
 */
#include "gc/parts/parallel/pen.h"
#include "gc/parts/parallel/tracer.h"
#include "gc/parts/tracing/marker.h"

enum {
    PROBED_OBJECTS = 8,
    PROBED_SLOTS = 4,
    NEAR_BYTES = 16 * 1024,
};

typedef struct queue {
    gc_object *objects[GC_MARK_QUEUE_LENGTH];
    size_t head, tail;
} queue;

/* What the inner loop keeps in registers. */
typedef struct hand {
    bool queued, careful; /* constants at each use; a careful loop can evacuate and wake ephemerons */
    gc_pen pen;
    size_t bytes; /* of the space */
    uint64_t *seen;
    gc_object **top;
    gc_tracing_worker *worker;
} hand;

static inline hand pick_up(gc_tracing_worker *worker, bool queued, bool careful) {
    const gc_line_space *lines = &worker->tracer->heap->lines;
    return (hand){
        .queued = queued,
        .careful = careful,
        .pen = gc_pen_open(lines),
        .bytes = gc_region_bytes(lines->region),
        .seen = worker->tracer->backlog.seen,
        .top = worker->top,
        .worker = worker,
    };
}

static inline void put_down(const hand *state) {
    gc_pen_close(&state->pen);
    state->worker->top = state->top;
}

static inline void push(hand *state, gc_object *object) {
    if (GC_UNLIKELY(state->top == state->worker->limit))
        state->top = gc_worker_spill(state->worker, state->top);
    *state->top++ = object;
    GC_WATCH(GC_DEED_SHADED, .at = object);
}

/* The small object that a slot refers to, after evacuation; or null. A slot that another worker has updated
 * leads to that worker's copy, hence acquire and release. */
static inline gc_object *follow(const hand *state, gc_value *slot) {
    const gc_value value = {state->careful ? __atomic_load_n(&slot->bits, __ATOMIC_ACQUIRE) : slot->bits};
    if (!gc_value_is_within(value, state->pen.start, state->bytes)) {
        if (GC_UNLIKELY(gc_is_reference(value))) gc_worker_shade_large(state->worker, value);
        return NULL;
    }
    gc_object *object = gc_object_of(value);
    gc_parallel_tracer *tracer = state->worker->tracer;
    if (state->careful && gc_line_block_of(&tracer->heap->lines, object)->evacuating) {
        object = tracer->watches ? gc_worker_evacuate_watching(state->worker, object)
                                 : gc_evacuate(&tracer->evacuation, &state->worker->evacuator, object);
        __atomic_store_n(&slot->bits, (uintptr_t)object, __ATOMIC_RELEASE);
    }
    if (!object) __builtin_unreachable();
    return object;
}

static inline void visit(void *context, gc_value *slot) {
    hand *state = context;
    gc_object *object = follow(state, slot);
    if (object && (state->queued ? gc_backlog_see(state->seen, gc_pen_index(&state->pen, object))
                                 : !gc_pen_is_marked(&state->pen, object)))
        push(state, object);
}

static inline gc_value peek(const gc_value *slot) {
    return (gc_value){__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)};
}

static inline uint64_t header_of(const gc_object *object) {
    return __atomic_load_n(&object->header, __ATOMIC_RELAXED);
}

static inline void prefetch_seen(const hand *state, const gc_value *slot) {
    const size_t offset = peek(slot).bits - (uintptr_t)state->pen.start;
    __builtin_prefetch(&state->seen[(offset < state->bytes ? offset : 0) / GC_STRETCH_BYTES], 1);
}

static inline void scan_wide(hand *state, gc_value *slots, size_t count) {
    for (size_t ahead = 0; ahead < count + GC_MARK_BITS_AHEAD; ahead++) {
        if (state->queued && ahead < count) prefetch_seen(state, &slots[ahead]);
        if (ahead >= GC_MARK_BITS_AHEAD) visit(state, &slots[ahead - GC_MARK_BITS_AHEAD]);
    }
}

/* Takes its cost from `units`. Going depth first, it returns the last child instead of pushing it. */
static inline gc_object *mark_and_scan(hand *state, gc_object *object, ptrdiff_t *units) {
    *units -= GC_MARK_OBJECT_UNITS;
    if (GC_UNLIKELY(gc_pen_is_marked(&state->pen, object))) return NULL;
    GC_WATCH(GC_DEED_SCANS, .at = object);
    const uint64_t header = header_of(object);
    GC_YIELD_POINT();
    gc_pen_cover(&state->pen, object, gc_header_bytes(header));
    if (state->careful && state->worker->tracer->watches) gc_worker_wake_ephemerons(state->worker, object);
    const size_t shape = gc_header_shape(header);
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED)) {
        gc_scan_mapped(object->words, shape, visit, state);
        return NULL;
    }
    if (!shape) return NULL;
    *units -= (ptrdiff_t)shape;
    if (!state->queued) {
        gc_scan_slots(object->words, shape - 1, visit, state);
        return follow(state, &object->words[shape - 1]);
    }
    if (GC_UNLIKELY(shape > GC_MARK_BITS_AHEAD))
        scan_wide(state, object->words, shape);
    else
        gc_scan_slots(object->words, shape, visit, state);
    return NULL;
}

/* Puts an object in the queue. Returns the oldest if that made it full, and else null. */
static inline gc_object *pass_through(const hand *state, queue *waiting, gc_object *object) {
    __builtin_prefetch(object, 0, 1);
    __builtin_prefetch(&object->words[3], 0, 1);
    gc_object **place = &waiting->objects[waiting->tail++ % GC_MARK_QUEUE_LENGTH];
    if (waiting->tail - waiting->head <= GC_MARK_QUEUE_LENGTH) {
        *place = object;
        return NULL;
    }
    gc_object *oldest = *place;
    *place = object;
    const gc_object *soon = waiting->objects[(++waiting->head + GC_MARK_BITS_AHEAD) % GC_MARK_QUEUE_LENGTH];
    const uint64_t header = header_of(soon);
    const size_t words = gc_header_bytes(header) / GC_WORD_BYTES - 1;
    const size_t likely_slots = gc_min(gc_min(gc_header_shape(header), words), GC_MARK_PREFETCHED_SLOTS);
    __builtin_prefetch(gc_pen_marks_of(&state->pen, soon), 1);
    for (size_t i = 0; i < likely_slots; i++) prefetch_seen(state, &soon->words[i]);
    return oldest;
}

/* False if it ran out of work. */
GC_INLINE bool run_batch(gc_tracing_worker *worker, queue *waiting, bool queued, bool careful) {
    hand state = pick_up(worker, queued, careful);
    ptrdiff_t units = worker->tracer->batch_units;
    while (units > 0) {
        gc_object *object;
        if (GC_LIKELY(state.top > worker->bottom)) {
            object = *--state.top;
            if (queued && !(object = pass_through(&state, waiting, object))) continue;
        } else if (worker->next_slot != worker->end_slot) {
            const size_t count = gc_min((size_t)(worker->end_slot - worker->next_slot), GC_MARK_PIECE_SLOTS);
            scan_wide(&state, worker->next_slot, count);
            worker->next_slot += count;
            units -= (ptrdiff_t)count;
            continue;
        } else {
            /* Before the queue runs dry, as only a full one fetches ahead. */
            const bool refilled = gc_worker_refill(worker);
            state.top = worker->top;
            if (refilled) continue;
            if (waiting->head == waiting->tail) break;
            object = waiting->objects[waiting->head++ % GC_MARK_QUEUE_LENGTH];
        }
        while ((object = mark_and_scan(&state, object, &units)) && GC_LIKELY(units > 0)) continue;
        if (object) push(&state, object);
    }
    put_down(&state);
    return units <= 0;
}

GC_FLATTEN static bool run_depth_first(gc_tracing_worker *worker, queue *waiting) {
    return run_batch(worker, waiting, false, false);
}

GC_FLATTEN static bool run_queued(gc_tracing_worker *worker, queue *waiting) {
    return run_batch(worker, waiting, true, false);
}

GC_FLATTEN static bool run_depth_first_carefully(gc_tracing_worker *worker, queue *waiting) {
    return run_batch(worker, waiting, false, true);
}

GC_FLATTEN static bool run_queued_carefully(gc_tracing_worker *worker, queue *waiting) {
    return run_batch(worker, waiting, true, true);
}

static bool are_near(uintptr_t one, uintptr_t other) {
    return one - other + NEAR_BYTES < 2 * NEAR_BYTES;
}

/* Whether the next objects are far from their children; or, if they have none, from each other. */
static bool wants_queue(const gc_tracing_worker *worker, const queue *waiting) {
    const gc_line_space *lines = &worker->tracer->heap->lines;
    const gc_object *probed[PROBED_OBJECTS];
    size_t count = 0;
    for (gc_object **entry = worker->top; entry > worker->bottom && count < PROBED_OBJECTS;)
        probed[count++] = *--entry;
    for (size_t place = waiting->head; place < waiting->tail && count < PROBED_OBJECTS; place++)
        probed[count++] = waiting->objects[place % GC_MARK_QUEUE_LENGTH];
    if (count < 2) return false;

    size_t children = 0, near_children = 0, neighbours = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t header = header_of(probed[i]);
        const size_t slots = header & GC_HEADER_MAPPED ? 0 : gc_min(gc_header_shape(header), PROBED_SLOTS);
        for (size_t slot = 0; slot < slots; slot++) {
            const gc_value child = peek(&probed[i]->words[slot]);
            if (!gc_value_is_within(child, lines->start, gc_region_bytes(lines->region))) continue;
            children++;
            near_children += are_near(child.bits, (uintptr_t)probed[i]);
        }
        neighbours += i > 0 && are_near((uintptr_t)probed[i - 1], (uintptr_t)probed[i]);
    }
    return children ? 2 * near_children < children : 2 * neighbours < count;
}

void gc_parallel_trace(void *context, size_t number) {
    gc_parallel_tracer *tracer = context;
    gc_tracing_worker *worker = &tracer->workers[number];
    const bool careful = tracer->evacuates || tracer->watches;
    queue waiting;
    waiting.head = waiting.tail = 0;
    for (;;) {
        const gc_object *oldest = worker->top > worker->bottom ? *worker->bottom : NULL;
        const bool queued = wants_queue(worker, &waiting);
        worker->has_seen |= queued;
        const bool has_more = queued
                                  ? (careful ? run_queued_carefully : run_queued)(worker, &waiting)
                                  : (careful ? run_depth_first_carefully : run_depth_first)(worker, &waiting);
        if (!has_more && !gc_worker_steal(worker)) return;
        if (has_more && tracer->pool.size > 1) gc_worker_share(worker, oldest);
    }
}

GC_FLATTEN void gc_parallel_shade_roots(gc_parallel_tracer *tracer) {
    hand state = pick_up(&tracer->workers[0], false, true);
    gc_scan_roots(&tracer->heap->heap, visit, &state);
    put_down(&state);
}

GC_FLATTEN void gc_parallel_keep(gc_parallel_tracer *tracer, gc_value reference) {
    hand state = pick_up(&tracer->workers[0], false, true);
    gc_object *object = follow(&state, &reference);
    gc_object *child = object ? mark_and_scan(&state, object, &(ptrdiff_t){0}) : NULL;
    if (child) push(&state, child);
    put_down(&state);
}
