/* Turns a plan into code, walking backward, so that an object's last use is met first and its birth or load
 * last. Code is written back to front: what is emitted earlier runs later.
 *
 * Root registers are a cache. When all are taken, one object gives up its own: it is reloaded there from a
 * heap register, into which it is spilled when it is born or loaded. */
#include "workloads/replay/plan.h"
#include "workloads/support/int_map.h"

enum {
    /* A request is this many operations, so that it takes several microseconds. */
    REQUEST_WORK = 1536,
    PAYLOAD_BYTES_PER_WORK = 64,
};

/* Registers here are one more than their numbers, and 0 is none. */
typedef struct seat {
    uint32_t root, heap;
} seat;

typedef struct encoder {
    const history *past;
    replay_header *header;
    bool out_of_memory;

    seat *seats; /* by object */
    trace_object occupants[REPLAY_ROOT_REGISTERS];
    bool used_lately[REPLAY_ROOT_REGISTERS];
    uint8_t clock_hand;
    uint8_t vacant_roots[REPLAY_ROOT_REGISTERS];
    size_t vacant_root_count;
    ARRAY(uint32_t) vacant_heap;

    ARRAY(replay_word) code;
    ARRAY(gc_layout) layouts;
    int_map layout_numbers;
    uint64_t request_work;
    uint64_t checksum_weight; /* what the reads that follow will multiply this one by */
    uint64_t live_objects, held_objects;
    uint64_t live_bytes, most_live_bytes, requests, requests_after_peak;
    const uint64_t *next_batch_bytes;
    double rooted_share_sum;
} encoder;

_Static_assert(REPLAY_ROOT_REGISTERS == UINT8_MAX + 1, "the clock hand wraps by itself");

GC_INLINE void put(encoder *e, replay_word word) {
    e->out_of_memory |= !array_push(&e->code, word);
}

GC_INLINE void emit_word(encoder *e, replay_word word, unsigned n_shift, uint32_t n) {
    const uint32_t escape = UINT32_MAX >> n_shift;
    if (n >= escape) put(e, n);
    put(e, word | (n < escape ? n : escape) << n_shift);
    e->header->facts.operations++;
    e->request_work++;
}

static void emit(encoder *e, replay_opcode opcode, uint32_t a, uint32_t n) {
    emit_word(e, opcode | a << REPLAY_A_SHIFT, REPLAY_N_AFTER_A, n);
}

static void emit_with_b(encoder *e, replay_opcode opcode, uint32_t a, uint32_t b, uint32_t n) {
    emit_word(e, opcode | a << REPLAY_A_SHIFT | b << REPLAY_B_SHIFT, REPLAY_N_AFTER_B, n);
}

static void emit_clear(encoder *e, uint8_t root, trace_object object) {
    const gc_layout layout = history_layout(e->past, object);
    if (layout.bytes == 0) {
        emit(e, REPLAY_CLEAR, root, 0);
        return;
    }
    /* The last word is the one that a wrong size would lose. */
    const uint64_t word = (gc_layout_bytes(layout) - 1) / GC_WORD_BYTES;
    emit(e, REPLAY_READ_CLEAR, root, word < UINT32_MAX ? (uint32_t)word : UINT32_MAX);
    e->header->facts.expected_checksum += replay_payload_byte(object) * e->checksum_weight;
    e->checksum_weight *= REPLAY_CHECKSUM_FACTOR;
}

static uint32_t claim_heap_register(encoder *e) {
    return e->vacant_heap.count > 0 ? array_pop(&e->vacant_heap) : (uint32_t)++e->header->heap_registers;
}

static uint8_t evict(encoder *e, trace_object spared) {
    while (e->used_lately[e->clock_hand] || e->occupants[e->clock_hand] == spared)
        e->used_lately[e->clock_hand++] = false;
    const uint8_t root = e->clock_hand++;
    seat *loser = &e->seats[e->occupants[root]];
    const bool needed_later = loser->heap != 0;
    *loser = (seat){.heap = needed_later ? loser->heap : claim_heap_register(e)};
    emit(e, needed_later ? REPLAY_RELOAD : REPLAY_TAKE, root, loser->heap - 1);
    return root;
}

static uint8_t claim_root(encoder *e, trace_object spared) {
    if (e->vacant_root_count == 0) return evict(e, spared);
    const uint8_t root = e->vacant_roots[--e->vacant_root_count];
    if (root >= e->header->facts.registers) e->header->facts.registers = root + 1U;
    return root;
}

static void occupy(encoder *e, uint8_t root, trace_object object) {
    e->held_objects += e->seats[object].heap == 0;
    e->seats[object].root = root + 1U;
    e->occupants[root] = object;
    e->used_lately[root] = false;
}

/* The object's root register, taken from any other than `spared` if need be. */
static uint8_t use(encoder *e, trace_object object, trace_object spared) {
    if (e->seats[object].root != 0) {
        const uint8_t root = (uint8_t)(e->seats[object].root - 1);
        e->used_lately[root] = true;
        return root;
    }
    const uint8_t root = claim_root(e, spared);
    occupy(e, root, object);
    emit_clear(e, root, object);
    return root;
}

/* The root register that a birth or a load puts the object in. The caller passes it on or vacates it. */
static uint8_t define(encoder *e, trace_object object) {
    const uint8_t root = use(e, object, TRACE_NULL);
    const uint32_t heap = e->seats[object].heap;
    if (heap != 0) {
        emit(e, REPLAY_SPILL, root, heap - 1);
        e->out_of_memory |= !array_push(&e->vacant_heap, heap);
    }
    e->seats[object] = (seat){0};
    e->held_objects--;
    return root;
}

static void vacate(encoder *e, uint8_t root) {
    e->vacant_roots[e->vacant_root_count++] = root;
}

static uint32_t layout_number(encoder *e, gc_layout layout) {
    /* A layout with too many slots for the key is rare enough to go unshared. */
    const unsigned size_bits = 45;
    uint64_t unshared = 0;
    uint64_t *number = layout.values >> (64 - size_bits) != 0
                           ? &unshared
                           : int_map_insert(&e->layout_numbers, layout.values << size_bits | layout.bytes);
    if (!number || (*number == 0 && !array_push(&e->layouts, layout))) {
        e->out_of_memory = true;
        return 0;
    }
    if (*number == 0) *number = e->layouts.count;
    return (uint32_t)(*number - 1);
}

static void encode_birth(encoder *e, trace_object object) {
    const gc_layout layout = history_layout(e->past, object);
    const uint8_t root = define(e, object);
    emit(e, REPLAY_NEW, root, layout_number(e, layout));
    vacate(e, root);
    e->live_bytes -= gc_layout_standard_bytes(layout);
    e->request_work += gc_layout_bytes(layout) / PAYLOAD_BYTES_PER_WORK;
    e->rooted_share_sum += (double)(e->held_objects + 1) / (double)e->live_objects--;
}

static void encode_load(encoder *e, history_slot slot, trace_object object) {
    const trace_object source = e->past->slot_owner[slot];
    const uint8_t root = define(e, object);
    /* A walk down a path needs one register. */
    if (e->seats[source].root == 0)
        occupy(e, root, source);
    else
        vacate(e, root);
    emit_with_b(e, REPLAY_LOAD, root, e->seats[source].root - 1, slot - e->past->first_slot[source]);
}

static void encode_store(encoder *e, replay_opcode opcode, history_slot slot, trace_object target) {
    const trace_object source = e->past->slot_owner[slot];
    const uint32_t index = slot - e->past->first_slot[source];
    const uint8_t root = use(e, source, target);
    if (target == TRACE_NULL)
        emit(e, REPLAY_STORE_NULL, root, index);
    else
        emit_with_b(e, opcode, root, use(e, target, source), index);
}

static void encode_keep(encoder *e, trace_object object) {
    if (e->vacant_root_count > 0) {
        occupy(e, claim_root(e, TRACE_NULL), object);
    } else {
        e->seats[object].heap = claim_heap_register(e);
        e->held_objects++;
    }
}

static void encode_step(encoder *e, step s) {
    switch ((step_kind)s.kind) {
    case STEP_BIRTH:
        encode_birth(e, s.object);
        break;
    case STEP_LOAD:
        encode_load(e, s.slot, s.object);
        break;
    case STEP_STORE:
    case STEP_INIT:
        encode_store(e, s.kind == STEP_INIT ? REPLAY_INIT : REPLAY_STORE, s.slot, s.object);
        break;
    case STEP_HOLD:
        use(e, s.object, TRACE_NULL);
        break;
    case STEP_KEEP:
        encode_keep(e, s.object);
        break;
    case STEP_FREES:
        emit(e, REPLAY_FREE, 0, s.object);
        e->live_objects += s.object;
        e->live_bytes += *--e->next_batch_bytes;
        break;
    case STEP_POLL:
        emit(e, REPLAY_POLL, 0, 0);
        break;
    default:
        break;
    }
}

GC_INLINE void prefetch_for(const encoder *e, step far, step near) {
    const history *past = e->past;
    __builtin_prefetch(&past->slot_owner[far.slot]);
    __builtin_prefetch(&e->seats[far.object]);
    __builtin_prefetch(&past->first_slot[far.object]);
    __builtin_prefetch(&past->sizes.items[far.object]);
    const trace_object source = past->slot_owner[near.slot];
    __builtin_prefetch(&e->seats[source]);
    __builtin_prefetch(&past->first_slot[source]);
    __builtin_prefetch(&past->sizes.items[source]);
}

static void encode_steps(encoder *e, step_list *plan) {
    for (size_t root = REPLAY_ROOT_REGISTERS; root-- > 0;) vacate(e, (uint8_t)root);
    put(e, REPLAY_END);
    e->request_work = REQUEST_WORK;

    progress line = {0};
    progress_begin(&line, (double)plan->count, "assigning registers");
    for (size_t done = 1; done <= plan->count && !e->out_of_memory; done++) {
        if (e->request_work >= REQUEST_WORK) {
            put(e, REPLAY_REQUEST);
            e->request_work = 0;
            if (e->live_bytes >= e->most_live_bytes) {
                e->most_live_bytes = e->live_bytes;
                e->requests_after_peak = e->requests;
            }
            e->requests++;
        }
        const size_t at = plan->count - done;
        if (at >= STEP_LOOKAHEAD)
            prefetch_for(e, plan->items[at - STEP_LOOKAHEAD], plan->items[at - STEP_LOOKAHEAD / 2]);
        encode_step(e, plan->items[at]);
        step_progress(&line, done);
        if (done % STEP_STRETCH == 0) replay_steps_discard(&plan->items[at], STEP_STRETCH);
    }
    progress_end(&line);

    for (size_t low = 0, high = e->code.count; low + 1 < high; low++, high--) {
        const replay_word word = e->code.items[low];
        e->code.items[low] = e->code.items[high - 1];
        e->code.items[high - 1] = word;
    }
}

bool replay_plan_encode(const history *past, step_list *plan, replay_program *program, gc_error *error) {
    replay_header *header = &program->header;
    encoder e = {
        .past = past,
        .header = header,
        .seats = calloc(past->object_count + 1, sizeof *e.seats),
        .checksum_weight = 1,
        .live_bytes = header->facts.end_live_bytes,
        .next_batch_bytes = program->batch_bytes ? program->batch_bytes + header->batch_count : NULL,
        .live_objects = past->object_count - header->free_count,
    };
    e.out_of_memory = !e.seats;
    if (e.seats) encode_steps(&e, plan);

    replay_facts *facts = &header->facts;
    facts->expected_checksum += e.checksum_weight;
    facts->peak_request = e.requests - e.requests_after_peak;
    facts->registers += header->heap_registers;
    facts->rooted_share = past->object_count > 0 ? e.rooted_share_sum / past->object_count : 1;
    const uint64_t chunks = replay_chunk_count(header);
    const uint64_t array_bytes =
        chunks == 0 ? 0
                    : gc_layout_standard_bytes(gc_array(chunks)) +
                          chunks * gc_layout_standard_bytes(gc_array(REPLAY_CHUNK_REGISTERS));
    facts->peak_live_bytes += array_bytes;
    facts->end_live_bytes += array_bytes;

    program->code = e.code.items;
    header->code_words = e.code.count;
    program->layouts = e.layouts.items;
    header->layout_count = e.layouts.count;
    free(e.seats);
    array_free(&e.vacant_heap);
    int_map_free(&e.layout_numbers);
    return !e.out_of_memory || COMPILE_OUT_OF_MEMORY(error);
}
