/* What each worker does while the heap is traced. It works in batches, each in the order that suits the
 * objects at hand:
 *
 *   in order    depth first, where that follows the addresses. One atomic operation marks a stretch of
 * objects. clustered   through a queue, in which objects are fetched while they wait. A pad gathers their
 * marks. scattered   through the queue too. Marking each takes an atomic operation, and so does the backlog's
 *               table, which keeps it from being pushed twice.
 */
#include "gc/parts/parallel/pad.h"
#include "gc/parts/parallel/tracer.h"
#include "gc/parts/tracing/copier.h"
#include "gc/parts/tracing/marker.h"

enum {
    PROBED_OBJECTS = 16,
    PROBED_SLOTS = 4,
    NEAR_BYTES = 16 * 1024,
    /* Once depth first has proved to be out of order, it is not tried for so many batches. */
    QUEUED_BATCHES = 16,
};

typedef enum order { IN_ORDER, CLUSTERED, SCATTERED } order;

typedef struct queue {
    gc_object **objects; /* GC_MARK_QUEUE_LENGTH of them */
    size_t head, tail;
    gc_pad *pad; /* null until a batch needs it */
} queue;

/* What the inner loop keeps in registers. */
typedef struct hand {
    order order;  /* this and the next are constants at each use */
    bool careful; /* it can evacuate and wake ephemerons */
    gc_pen pen;
    gc_pad *pad;
    size_t bytes; /* of the space */
    const gc_line_block *blocks;
    uint64_t *seen;
    gc_object **top;
    gc_tracing_worker *worker;
} hand;

static inline hand pick_up(gc_tracing_worker *worker, order how, bool careful) {
    const gc_line_space *lines = &worker->tracer->heap->lines;
    return (hand){
        .order = how,
        .careful = careful,
        .pen = gc_pen_open(lines),
        .bytes = gc_region_bytes(lines->region),
        .blocks = lines->blocks,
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

static inline bool is_chosen(const hand *state, size_t offset) {
    return state->blocks[offset / GC_LINE_BLOCK_BYTES].evacuating;
}

/* The small object that a slot refers to, after evacuation; or null, as also for one that was copied earlier,
 * since whoever copied it shades it. A slot that another worker has updated leads to that worker's copy,
 * hence acquire and release. */
static inline gc_object *follow(const hand *state, gc_value *slot) {
    const gc_value value = {state->careful ? __atomic_load_n(&slot->bits, __ATOMIC_ACQUIRE) : slot->bits};
    if (!gc_value_is_within(value, state->pen.start, state->bytes)) {
        if (GC_UNLIKELY(gc_is_reference(value))) gc_worker_shade_large(state->worker, value);
        return NULL;
    }
    gc_object *object = gc_object_of(value);
    gc_parallel_tracer *tracer = state->worker->tracer;
    if (state->careful && is_chosen(state, value.bits - (uintptr_t)state->pen.start)) {
        const uint64_t header = __atomic_load_n(&object->header, __ATOMIC_ACQUIRE);
        if (gc_header_is_forwarding(header)) {
            __atomic_store_n(&slot->bits, header, __ATOMIC_RELEASE);
            return NULL;
        }
        object = tracer->watches ? gc_worker_evacuate_watching(state->worker, object)
                                 : gc_evacuate(&tracer->evacuation, &state->worker->evacuator, object);
        __atomic_store_n(&slot->bits, (uintptr_t)object, __ATOMIC_RELEASE);
    }
    if (!object) __builtin_unreachable();
    return object;
}

static inline bool is_marked(const hand *state, gc_object *object) {
    if (state->order == IN_ORDER) return gc_pen_is_marked(&state->pen, object);
    const uint64_t bits = state->order == CLUSTERED
                              ? *gc_pad_hold(state->pad, gc_pen_marks_of(&state->pen, object))
                              : gc_pen_read(&state->pen, object);
    return bits >> gc_place_in_stretch(object) & 1;
}

static inline void add_marks(const hand *state, uint64_t *word, uint64_t bits) {
    if (state->order == CLUSTERED)
        *gc_pad_hold(state->pad, word) |= bits;
    else
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

static inline void cover(hand *state, gc_object *object, size_t bytes) {
    if (state->order == IN_ORDER) {
        gc_pen_cover(&state->pen, object, bytes);
        return;
    }
    uint64_t *word = gc_pen_marks_of(&state->pen, object);
    size_t end = gc_place_in_stretch(object) + bytes / GC_WORD_BYTES;
    uint64_t bits = UINT64_MAX << gc_place_in_stretch(object);
    if (GC_UNLIKELY(end > GC_BITS_PER_WORD)) {
        add_marks(state, word++, bits);
        for (bits = UINT64_MAX; (end -= GC_BITS_PER_WORD) > GC_BITS_PER_WORD;)
            __atomic_store_n(word++, bits, __ATOMIC_RELAXED);
    }
    add_marks(state, word, bits & UINT64_MAX >> -end % GC_BITS_PER_WORD);
}

static inline void visit(void *context, gc_value *slot) {
    hand *state = context;
    gc_object *object = follow(state, slot);
    if (object && (state->order == SCATTERED ? gc_backlog_see(state->seen, gc_pen_index(&state->pen, object))
                                             : !is_marked(state, object)))
        push(state, object);
}

/* No branch predicts which children are new, so this does without one. The stack must have room for all. */
static inline void visit_few(hand *state, gc_value *slots, size_t count) {
    gc_object **const first = state->top;
    for (size_t i = 0; i < count; i++) {
        gc_object *object = follow(state, &slots[i]);
        if (!object) continue;
        const size_t index = gc_pen_index(&state->pen, object);
        *state->top = object;
        state->top +=
            state->order == SCATTERED ? !gc_backlog_has_seen(state->seen, index) : !is_marked(state, object);
    }
    for (gc_object **pushed = first; pushed < state->top; pushed++) {
        if (state->order == SCATTERED) gc_backlog_note_seen(state->seen, gc_pen_index(&state->pen, *pushed));
        GC_WATCH(GC_DEED_SHADED, .at = *pushed);
    }
}

static inline gc_value peek(const gc_value *slot) {
    return (gc_value){__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)};
}

static inline uint64_t header_of(const gc_object *object) {
    return __atomic_load_n(&object->header, __ATOMIC_RELAXED);
}

/* Fetches what a visit to the slot will read. */
static inline void look_ahead(const hand *state, const gc_value *slot) {
    const size_t distance = peek(slot).bits - (uintptr_t)state->pen.start;
    const size_t offset = distance < state->bytes ? distance : 0;
    const uint64_t *table = state->order == SCATTERED ? state->seen : state->pen.marks;
    __builtin_prefetch(&table[offset / GC_STRETCH_BYTES], 1);
    if (!state->careful) return;
    /* For reading, as most that move have been copied already, and all workers share the space's first line.
     */
    const char *object = state->pen.start + offset * is_chosen(state, offset);
    __builtin_prefetch(object);
    __builtin_prefetch(object + GC_FETCHED_TAIL_OFFSET);
}

static inline void scan_wide(hand *state, gc_value *slots, size_t count) {
    for (size_t ahead = 0; ahead < count + GC_MARK_BITS_AHEAD; ahead++) {
        if (ahead < count) look_ahead(state, &slots[ahead]);
        if (ahead >= GC_MARK_BITS_AHEAD) visit(state, &slots[ahead - GC_MARK_BITS_AHEAD]);
    }
}

/* Takes its cost from `units`. Going depth first, it returns the last child instead of pushing it. */
static inline gc_object *mark_and_scan(hand *state, gc_object *object, ptrdiff_t *units) {
    *units -= GC_MARK_OBJECT_UNITS;
    if (GC_UNLIKELY(is_marked(state, object))) return NULL;
    GC_WATCH(GC_DEED_SCANS, .at = object);
    const uint64_t header = header_of(object);
    GC_YIELD_POINT();
    cover(state, object, gc_header_bytes(header));
    if (state->careful && state->worker->tracer->watches) gc_worker_wake_ephemerons(state->worker, object);
    const size_t shape = gc_header_shape(header);
    if (GC_UNLIKELY(header & GC_HEADER_MAPPED)) {
        gc_scan_mapped(object->words, shape, visit, state);
        return NULL;
    }
    if (!shape) return NULL;
    *units -= (ptrdiff_t)shape;
    if (state->order == IN_ORDER) {
        gc_scan_slots(object->words, shape - 1, visit, state);
        return follow(state, &object->words[shape - 1]);
    }
    if (GC_UNLIKELY(shape > GC_MARK_BITS_AHEAD))
        scan_wide(state, object->words, shape);
    else if (GC_LIKELY(shape <= (size_t)(state->worker->limit - state->top)))
        visit_few(state, object->words, shape);
    else
        gc_scan_slots(object->words, shape, visit, state);
    return NULL;
}

/* Puts an object in the queue. Returns the oldest if that made it full, and else null. */
static inline gc_object *pass_through(const hand *state, queue *waiting, gc_object *object) {
    gc_marking_prefetch_object(object, state->order == SCATTERED ? GC_FETCH_MARKS : GC_FETCH_OBJECTS);
    gc_object **place = &waiting->objects[waiting->tail++ % GC_MARK_QUEUE_LENGTH];
    if (waiting->tail - waiting->head <= GC_MARK_QUEUE_LENGTH) {
        *place = object;
        return NULL;
    }
    gc_object *oldest = *place;
    *place = object;
    waiting->head++;
    if (state->order == CLUSTERED && !state->careful) return oldest;
    const gc_object *soon = waiting->objects[(waiting->head + GC_MARK_BITS_AHEAD) % GC_MARK_QUEUE_LENGTH];
    const uint64_t header = header_of(soon);
    const size_t words = gc_header_bytes(header) / GC_WORD_BYTES - 1;
    const size_t likely_slots = gc_min(gc_min(gc_header_shape(header), words), GC_MARK_PREFETCHED_SLOTS);
    __builtin_prefetch(gc_pen_marks_of(&state->pen, soon), 1);
    for (size_t i = 0; i < likely_slots; i++) look_ahead(state, &soon->words[i]);
    return oldest;
}

/* False if it ran out of work. */
GC_INLINE bool run_batch(gc_tracing_worker *worker, queue *kept, order how, bool careful) {
    hand state = pick_up(worker, how, careful);
    queue waiting = *kept;
    state.pad = waiting.pad;
    ptrdiff_t units = worker->tracer->batch_units;
    while (units > 0) {
        gc_object *object;
        if (GC_LIKELY(state.top > worker->bottom)) {
            object = *--state.top;
            if (how != IN_ORDER && !(object = pass_through(&state, &waiting, object))) continue;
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
            if (waiting.head == waiting.tail) break;
            object = waiting.objects[waiting.head++ % GC_MARK_QUEUE_LENGTH];
        }
        while ((object = mark_and_scan(&state, object, &units)) && GC_LIKELY(units > 0)) continue;
        if (object) push(&state, object);
    }
    put_down(&state);
    *kept = waiting;
    return units <= 0;
}

GC_INLINE bool run_batch_in(gc_tracing_worker *worker, queue *waiting, order how, bool careful) {
    if (how == IN_ORDER) return run_batch(worker, waiting, IN_ORDER, careful);
    if (how == CLUSTERED) return run_batch(worker, waiting, CLUSTERED, careful);
    return run_batch(worker, waiting, SCATTERED, careful);
}

GC_FLATTEN static bool run_plainly(gc_tracing_worker *worker, queue *waiting, order how) {
    return run_batch_in(worker, waiting, how, false);
}

GC_FLATTEN static bool run_carefully(gc_tracing_worker *worker, queue *waiting, order how) {
    return run_batch_in(worker, waiting, how, true);
}

static bool are_within(uintptr_t one, uintptr_t other, size_t bytes) {
    return one - other + bytes < 2 * bytes;
}

typedef struct locality {
    size_t children, near_children, children_below;
    bool is_in_order;
} locality;

/* Depth first reads memory in order if the last child is a neighbour, and all lie on one side. */
static void probe(const gc_line_space *lines, const gc_object *object, locality *seen) {
    const uint64_t header = header_of(object);
    const size_t slots = header & GC_HEADER_MAPPED ? 0 : gc_header_shape(header);
    const uintptr_t parent = (uintptr_t)object;
    uintptr_t last_child = parent;
    for (size_t slot = gc_excess(slots, PROBED_SLOTS); slot < slots; slot++) {
        const gc_value child = peek(&object->words[slot]);
        if (!gc_value_is_within(child, lines->start, gc_region_bytes(lines->region))) continue;
        seen->children++;
        seen->near_children += are_within(child.bits, parent, NEAR_BYTES);
        seen->children_below += child.bits < parent;
        last_child = child.bits;
    }
    seen->is_in_order &=
        !(header & GC_HEADER_MAPPED) && are_within(last_child, parent, 2 * gc_header_bytes(header));
}

/* The elements of a large array each begin with a miss. */
static order choose_order(const gc_tracing_worker *worker, const queue *waiting, bool may_be_in_order) {
    const gc_line_space *lines = &worker->tracer->heap->lines;
    const size_t stacked = gc_min((size_t)(worker->top - worker->bottom), PROBED_OBJECTS);
    const size_t queued = gc_min(waiting->tail - waiting->head, PROBED_OBJECTS - stacked);
    locality seen = {.is_in_order = worker->next_slot == worker->end_slot};
    if (stacked + queued < 2 && seen.is_in_order) return IN_ORDER;
    for (size_t i = 1; i <= stacked; i++) probe(lines, *(worker->top - i), &seen);
    for (size_t i = 0; i < queued; i++)
        probe(lines, waiting->objects[(waiting->head + i) % GC_MARK_QUEUE_LENGTH], &seen);
    const bool are_on_one_side = seen.children_below == 0 || seen.children_below == seen.children;
    if (seen.children && seen.is_in_order && are_on_one_side && may_be_in_order) return IN_ORDER;
    return 4 * seen.near_children < seen.children ? SCATTERED : CLUSTERED;
}

/* Small structures that are each in order pass the probe, however they are strung together. The stack that
 * depth first leaves shows the difference: in order its addresses seldom turn, and shuffled two in three do.
 */
static bool is_stack_shuffled(const gc_tracing_worker *worker) {
    const size_t stacked = gc_min((size_t)(worker->top - worker->bottom), PROBED_OBJECTS);
    size_t turns = 0;
    for (gc_object *const *entry = worker->top - stacked; worker->top - entry > 2; entry++)
        turns += (entry[0] < entry[1]) != (entry[1] < entry[2]);
    return turns > PROBED_OBJECTS / 3;
}

void gc_parallel_trace(void *context, size_t number) {
    gc_parallel_tracer *tracer = context;
    gc_tracing_worker *worker = &tracer->workers[number];
    const bool careful = tracer->evacuates || tracer->watches;
    gc_object *queued[GC_MARK_QUEUE_LENGTH];
    gc_pad pad;
    queue waiting = {.objects = queued};
    for (size_t queued_due = 0;;) {
        const gc_object *oldest = worker->top > worker->bottom ? *worker->bottom : NULL;
        const order how = choose_order(worker, &waiting, queued_due == 0);
        worker->batches++;
        worker->batches_in_order += how == IN_ORDER;
        worker->has_seen |= how == SCATTERED;
        if (how == CLUSTERED && !waiting.pad) waiting.pad = memset(&pad, 0, sizeof pad);
        const bool has_more = (careful ? run_carefully : run_plainly)(worker, &waiting, how);
        queued_due = how == IN_ORDER && is_stack_shuffled(worker) ? QUEUED_BATCHES : gc_excess(queued_due, 1);
        if (!has_more && !gc_worker_steal(worker)) break;
        if (has_more && tracer->pool.size > 1) gc_worker_share(worker, oldest);
    }
    if (waiting.pad) gc_pad_close(waiting.pad);
}

GC_FLATTEN void gc_parallel_shade_roots(gc_parallel_tracer *tracer) {
    hand state = pick_up(&tracer->workers[0], IN_ORDER, true);
    gc_scan_roots(&tracer->heap->heap, visit, &state);
    put_down(&state);
}

GC_FLATTEN void gc_parallel_keep(gc_parallel_tracer *tracer, gc_value reference) {
    hand state = pick_up(&tracer->workers[0], IN_ORDER, true);
    gc_object *object = follow(&state, &reference);
    gc_object *child = object ? mark_and_scan(&state, object, &(ptrdiff_t){0}) : NULL;
    if (child) push(&state, child);
    put_down(&state);
}
