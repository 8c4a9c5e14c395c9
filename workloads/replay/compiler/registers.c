/* Turns a plan into code, walking backward, so that an object's last use is met first and its birth or load
 * last. Code is written back to front: what is emitted earlier runs later.
 *
 * Root registers are a cache. When all are taken, one object gives up its own: it is reloaded there from a
 * heap register, into which it is spilled when it is born or loaded. */
#include "workloads/replay/compiler/planner.h"

enum {
    /* A request is this many operations, so that it takes several microseconds. */
    REQUEST_WORK = 1536,
    PAYLOAD_BYTES_PER_WORK = 64,
    /* A piece ends with the request that fills it. A step emits a few operations, each of a few words. */
    PIECE_SPARE_WORDS = 8 * REQUEST_WORK,
};

/* Registers here are one more than their numbers, and 0 is none. */
typedef struct seat {
    uint32_t heap;
    uint32_t last_word;
    uint16_t root;
    uint8_t payload_byte; /* 0 if the object has no payload */
} seat;

typedef struct encoder {
    compilation *job;
    replay_header *header;
    int output;
    size_t piece_words;

    seat *seats; /* by cell */
    trace_cell occupants[REPLAY_ROOT_REGISTERS];
    bool used_lately[REPLAY_ROOT_REGISTERS];
    uint8_t clock_hand;
    uint8_t vacant_roots[REPLAY_ROOT_REGISTERS];
    size_t vacant_root_count;
    ARRAY(uint32_t) vacant_heap;

    replay_phase phase;
    bool has_own_requests;
    uint64_t own_root_writes; /* since the last count of the program's */
    uint32_t owed_root_writes;
    replay_word *code, *code_end; /* of the piece so far */
    ARRAY(replay_entry) frees;    /* likewise, but last first */
    uint32_t batch_deaths;
    replay_entry own_entry; /* of the next death, if that is not its cell */

    uint64_t operations, work_of_payloads, request_ends_at; /* the last is a sum of the first two */
    uint64_t checksum, checksum_weight; /* what the reads that follow will multiply this one by */
    uint64_t live_objects, held_objects, live_bytes, born_bytes;
    uint64_t most_live_bytes, requests, requests_after_peak;
    uint64_t rooted_share_count;
    double rooted_share_sum;
} encoder;

_Static_assert(REPLAY_ROOT_REGISTERS == UINT8_MAX + 1, "the clock hand wraps by itself");

GC_INLINE void put(encoder *e, replay_word word) {
    *--e->code = word;
}

GC_INLINE void emit_word(encoder *e, replay_word word, unsigned n_shift, uint32_t n) {
    const uint32_t escape = UINT32_MAX >> n_shift;
    if (__builtin_expect(n >= escape, 0)) {
        put(e, n);
        n = escape;
    }
    put(e, word | n << n_shift);
    e->operations++;
}

GC_INLINE void emit(encoder *e, replay_opcode opcode, uint32_t a, uint32_t n) {
    emit_word(e, opcode | a << REPLAY_A_SHIFT, REPLAY_N_AFTER_A, n);
}

GC_INLINE void emit_with_b(encoder *e, replay_opcode opcode, uint32_t a, uint32_t b, uint32_t n) {
    emit_word(e, opcode | a << REPLAY_A_SHIFT | b << REPLAY_B_SHIFT, REPLAY_N_AFTER_B, n);
}

static void emit_new(encoder *e, uint32_t root, gc_layout layout) {
    if (layout.values < (1U << REPLAY_LAYOUT_SLOT_BITS) - 1 && layout.bytes < 1U << REPLAY_LAYOUT_BYTE_BITS) {
        emit(e, REPLAY_NEW, root, (uint32_t)(layout.bytes << REPLAY_LAYOUT_SLOT_BITS | layout.values));
        return;
    }
    put(e, (replay_word)(layout.bytes >> 32));
    put(e, (replay_word)layout.bytes);
    put(e, (replay_word)layout.values);
    put(e, REPLAY_NEW | root << REPLAY_A_SHIFT | UINT32_MAX << REPLAY_N_AFTER_A);
    e->operations++;
}

GC_INLINE void emit_clear(encoder *e, uint8_t root, trace_cell object) {
    const seat *s = &e->seats[object];
    const bool reads = s->payload_byte != 0;
    emit(e, reads ? REPLAY_READ_CLEAR : REPLAY_CLEAR, root, s->last_word);
    e->checksum += s->payload_byte * e->checksum_weight;
    e->checksum_weight *= reads ? REPLAY_CHECKSUM_FACTOR : 1;
}

static uint32_t claim_heap_register(encoder *e) {
    return e->vacant_heap.count > 0 ? array_pop(&e->vacant_heap) : (uint32_t)++e->header->heap_registers;
}

static uint8_t evict(encoder *e, trace_cell spared) {
    while (e->used_lately[e->clock_hand] || e->occupants[e->clock_hand] == spared)
        e->used_lately[e->clock_hand++] = false;
    const uint8_t root = e->clock_hand++;
    seat *loser = &e->seats[e->occupants[root]];
    const bool needed_later = loser->heap != 0;
    loser->root = 0;
    if (!needed_later) loser->heap = claim_heap_register(e);
    emit(e, needed_later ? REPLAY_RELOAD : REPLAY_TAKE, root, loser->heap - 1);
    return root;
}

GC_INLINE uint8_t claim_root(encoder *e, trace_cell spared) {
    if (e->vacant_root_count == 0) return evict(e, spared);
    const uint8_t root = e->vacant_roots[--e->vacant_root_count];
    if (root >= e->header->facts.registers) e->header->facts.registers = root + 1U;
    return root;
}

GC_INLINE void occupy(encoder *e, uint8_t root, trace_cell object) {
    e->held_objects += e->seats[object].heap == 0;
    e->seats[object].root = (uint16_t)(root + 1);
    e->occupants[root] = object;
    e->used_lately[root] = false;
}

/* The object's root register, taken from any other than `spared` if need be. */
GC_INLINE uint8_t use(encoder *e, trace_cell object, trace_cell spared) {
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
GC_INLINE uint8_t define(encoder *e, trace_cell object) {
    const uint8_t root = use(e, object, NO_CELL);
    const uint32_t heap = e->seats[object].heap;
    if (heap != 0) {
        emit(e, REPLAY_SPILL, root, heap - 1);
        COMPILATION_PUSH(e->job, &e->vacant_heap, heap);
    }
    e->seats[object].root = 0;
    e->seats[object].heap = 0;
    e->held_objects--;
    e->own_root_writes++;
    return root;
}

static void vacate(encoder *e, uint8_t root) {
    e->vacant_roots[e->vacant_root_count++] = root;
}

/* What births and loads write is set against the program's count, and the rest is made up at a birth. */
static void owe_root_writes(encoder *e, uint64_t count) {
    const uint64_t owed = e->owed_root_writes + (count > e->own_root_writes ? count - e->own_root_writes : 0);
    e->owed_root_writes = owed < UINT32_MAX ? (uint32_t)owed : UINT32_MAX;
    e->own_root_writes = 0;
}

static void encode_birth(encoder *e, trace_cell object, gc_layout layout) {
    const uint8_t root = define(e, object);
    if (e->owed_root_writes > 0) emit(e, REPLAY_WRITE_ROOTS, root, e->owed_root_writes);
    e->owed_root_writes = 0;
    emit_new(e, root, layout);
    vacate(e, root);
    e->live_bytes -= gc_layout_standard_bytes(layout);
    e->born_bytes += gc_layout_bytes(layout);
    e->work_of_payloads += gc_layout_bytes(layout) / PAYLOAD_BYTES_PER_WORK;
    if (e->phase != REPLAY_STARTUP) {
        e->rooted_share_sum += (double)(int64_t)(e->held_objects + 1) / (double)(int64_t)e->live_objects;
        e->rooted_share_count++;
    }
    e->live_objects--;
}

static void encode_load(encoder *e, trace_cell object, trace_cell source, uint32_t index) {
    const uint8_t root = define(e, object);
    /* A walk down a path needs one register. */
    if (e->seats[source].root == 0)
        occupy(e, root, source);
    else
        vacate(e, root);
    emit_with_b(e, REPLAY_LOAD, root, e->seats[source].root - 1U, index);
}

GC_INLINE void encode_store(encoder *e, replay_opcode opcode, trace_cell source, uint32_t index,
                            trace_cell target) {
    const uint8_t root = use(e, source, target);
    if (target == NO_CELL)
        emit(e, REPLAY_STORE_NULL, root, index);
    else
        emit_with_b(e, opcode, root, use(e, target, source), index);
}

/* The walk meets an object first where its life ends. */
static void meet(encoder *e, step life) {
    const gc_layout layout = plan_layout(life);
    /* The last word is the one that a wrong size would lose. */
    const uint64_t word = layout.bytes > 0 ? (gc_layout_bytes(layout) - 1) / GC_WORD_BYTES : 0;
    e->seats[life.object] = (seat){.last_word = word < UINT32_MAX ? (uint32_t)word : UINT32_MAX,
                                   .payload_byte = layout.bytes > 0 ? plan_payload_byte(life) : 0};
    e->live_objects++;
    e->live_bytes += gc_layout_standard_bytes(layout);
}

static void encode_death(encoder *e, step death) {
    meet(e, death);
    COMPILATION_PUSH(e->job, &e->frees, e->own_entry != REPLAY_NO_ENTRY ? e->own_entry : death.object);
    e->own_entry = REPLAY_NO_ENTRY;
    e->batch_deaths++;
    if (step_kind(death) != PLAN_FIRST_DEATH) return;
    emit(e, REPLAY_FREE, 0, e->batch_deaths);
    e->batch_deaths = 0;
}

static void encode_keep(encoder *e, trace_cell object) {
    if (e->vacant_root_count > 0) {
        occupy(e, claim_root(e, NO_CELL), object);
    } else {
        e->seats[object].heap = claim_heap_register(e);
        e->held_objects++;
    }
}

static void begin_piece(encoder *e) {
    e->code = e->code_end;
    e->frees.count = 0;
    put(e, REPLAY_END);
}

static void write_piece(encoder *e) {
    replay_entry *frees = e->frees.items;
    for (size_t low = 0, high = e->frees.count; low + 1 < high; low++, high--) {
        const replay_entry entry = frees[low];
        frees[low] = frees[high - 1];
        frees[high - 1] = entry;
    }
    const replay_piece piece = {e->phase, e->code, frees, (size_t)(e->code_end - e->code), e->frees.count};
    if (!e->job->failed) e->job->failed = !replay_write_piece(e->output, e->header, &piece, &e->job->error);
    begin_piece(e);
}

static void emit_request(encoder *e) {
    if (e->phase != REPLAY_MEASURED) return;
    put(e, REPLAY_REQUEST);
    if (e->live_bytes >= e->most_live_bytes) {
        e->most_live_bytes = e->live_bytes;
        e->requests_after_peak = e->requests;
    }
    e->requests++;
}

/* What is emitted from now on runs before this point. Outside the region, or where the program has marked its
 * own requests, it is only where a piece may end. */
static void end_request_here(encoder *e) {
    if ((size_t)(e->code_end - e->code) + e->frees.count > e->piece_words) write_piece(e);
    e->request_ends_at = e->operations + e->work_of_payloads + REQUEST_WORK;
    if (!e->has_own_requests) emit_request(e);
}

static void encode_own_request(encoder *e) {
    emit_request(e);
    /* It is no operation, but takes room in the piece. */
    e->work_of_payloads++;
}

static void finish_phase(encoder *e) {
    write_piece(e);
    replay_facts *facts = &e->header->facts;
    if (e->phase == REPLAY_MEASURED) {
        facts->measured_operations = e->operations - facts->operations;
        facts->measured_bytes = e->born_bytes;
    }
    facts->operations = e->operations;
    e->born_bytes = e->request_ends_at = e->owed_root_writes = 0;
}

GC_INLINE void encode_step(encoder *e, step s) {
    const plan_kind kind = step_kind(s);
    if (kind >= PLAN_SURVIVAL) {
        meet(e, s);
        if (kind == PLAN_KEEP) encode_keep(e, s.object);
        return;
    }
    if (kind == PLAN_REGION_BEGINS || kind == PLAN_REGION_ENDS) {
        finish_phase(e);
        e->phase = kind == PLAN_REGION_ENDS ? REPLAY_MEASURED : REPLAY_STARTUP;
        return;
    }
    if (e->operations + e->work_of_payloads >= e->request_ends_at) end_request_here(e);
    if (kind <= PLAN_INIT)
        encode_store(e, kind == PLAN_INIT ? REPLAY_INIT : REPLAY_STORE, s.object, (uint32_t)step_number(s),
                     s.other);
    else if (kind == PLAN_BIRTH)
        encode_birth(e, s.object, plan_layout(s));
    else if (kind >= PLAN_FIRST_DEATH)
        encode_death(e, s);
    else if (kind == PLAN_LOAD)
        encode_load(e, s.object, s.other, (uint32_t)step_number(s));
    else if (kind == PLAN_HOLD)
        use(e, s.object, NO_CELL);
    else if (kind == PLAN_ENTRY)
        e->own_entry = s.object;
    else if (kind == PLAN_ROOT_WRITES)
        owe_root_writes(e, step_number(s));
    else if (kind == PLAN_REQUEST)
        encode_own_request(e);
    else
        emit(e, REPLAY_POLL, 0, 0);
}

static void encode_steps(encoder *e, spool *plan) {
    for (size_t root = REPLAY_ROOT_REGISTERS; root-- > 0;) vacate(e, (uint8_t)root);
    begin_piece(e);
    while (spool_take_last(plan))
        for (const step *first = plan->steps, *at = first + plan->count; at > first;) encode_step(e, *--at);
    finish_phase(e);
}

static void complete_facts(const encoder *e) {
    replay_facts *facts = &e->header->facts;
    facts->expected_checksum = e->checksum + e->checksum_weight;
    facts->peak_request = e->requests - e->requests_after_peak;
    facts->registers += e->header->heap_registers;
    facts->rooted_share = e->rooted_share_count > 0 ? e->rooted_share_sum / (double)e->rooted_share_count : 1;
    const uint64_t chunks = replay_chunk_count(e->header);
    const uint64_t array_bytes =
        chunks == 0 ? 0
                    : gc_layout_standard_bytes(gc_array(chunks)) +
                          chunks * gc_layout_standard_bytes(gc_array(REPLAY_CHUNK_REGISTERS));
    facts->peak_live_bytes += array_bytes;
    facts->end_live_bytes += array_bytes;
}

bool plan_encode(spool *plan, size_t cell_count, const plan_options *options, int output, size_t piece_words,
                 replay_header *header) {
    compilation *job = plan->job;
    replay_word *buffer = malloc((piece_words + PIECE_SPARE_WORDS) * sizeof *buffer);
    encoder e = {
        .job = job,
        .header = header,
        .output = output,
        .piece_words = piece_words,
        .seats = compilation_table(job, cell_count, sizeof *e.seats),
        .phase = options->left_out.deaths > 0 || options->marks.has_end ? REPLAY_TEARDOWN : REPLAY_MEASURED,
        .has_own_requests = options->marks.requests > 0,
        .checksum_weight = 1,
    };
    if (compilation_has_memory(job, buffer && e.seats)) {
        e.code_end = buffer + piece_words + PIECE_SPARE_WORDS;
        encode_steps(&e, plan);
        complete_facts(&e);
    }
    free(buffer);
    free(e.seats);
    array_free(&e.vacant_heap);
    array_free(&e.frees);
    return !job->failed;
}
