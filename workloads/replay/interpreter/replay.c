/* The interpreter of compiled traces. It uses only the ordinary interface, so every collector does the same
 * work. */
#include "workloads/replay/interpreter/replay.h"

#include "workloads/replay/interpreter/audit.h"
#include "workloads/replay/interpreter/roots.h"
#include "workloads/replay/settings.h"

#include <string.h>

enum { SHORT_PAYLOAD_BYTES = 64, CODE_PREFETCH_BYTES = 512 };

/* What is used too seldom to deserve a place among the interpreter's locals. */
typedef struct ledger {
    uint64_t births;
    bool counts_roots;
    uint8_t tag;         /* of every object of the trace */
    gc_value *addresses; /* the vacant ones form a list */
    uintptr_t vacant_entry, last_entry;
    const replay_entry *next_free;
    replay_audit audit;
} ledger;

#ifdef GCLAB_CHECKED
#define IS_AUDITED(run) ((run)->check)
#else
#define IS_AUDITED(run) ((void)(run), false)
#define replay_audit_heap NULL
#define replay_audit_is_due(run) false
#define replay_audit_stamp(payload, bytes, number) ((void)0)
#endif

/* Before each operation that may collect, and so bring on an audit. */
GC_INLINE void catch_up(const workload_run *run, ledger *book, const replay_word *operation) {
    if (IS_AUDITED(run)) replay_model_run_to(&book->audit.model, operation);
}

static bool new_register_array(workload_run *run, ledger *book, gc_root *root, size_t slots) {
    if (gc_is_null(workload_new(run, root, gc_array(slots)))) return false;
    run->scaffold_objects++;
    book->audit.scaffold_bytes += gc_layout_standard_bytes(gc_array(slots));
    return true;
}

static bool make_heap_registers(workload_run *run, ledger *book, gc_root *roots, uint64_t chunks) {
    gc_mutator *m = run->mutator;
    if (chunks > 0 && !new_register_array(run, book, &roots[REPLAY_DIRECTORY], chunks)) return false;
    for (size_t i = 0; i < chunks; i++) {
        if (!new_register_array(run, book, &roots[REPLAY_SPARE], REPLAY_CHUNK_REGISTERS)) return false;
        gc_store(m, gc_root_get(m, &roots[REPLAY_DIRECTORY]), i, gc_root_get(m, &roots[REPLAY_SPARE]));
    }
    gc_root_set(m, &roots[REPLAY_SPARE], gc_null());
    return true;
}

GC_INLINE void remember_address(ledger *book, gc_value object) {
    uintptr_t entry = book->vacant_entry;
    if (entry == REPLAY_NO_ENTRY)
        entry = ++book->last_entry;
    else
        book->vacant_entry = book->addresses[entry].bits;
    book->addresses[entry] = object;
}

GC_INLINE void free_batch(gc_mutator *m, ledger *book, uint32_t count) {
    gc_value *addresses = book->addresses;
    gc_free_walk_begin(m);
    for (uint32_t i = 0; i < count; i++) {
        const replay_entry entry = *book->next_free++;
        gc_free(m, addresses[entry]);
        addresses[entry].bits = book->vacant_entry;
        book->vacant_entry = entry;
    }
    gc_free_walk_end(m);
}

/* Sizes vary from one object to the next, so memset's own branches would be mispredicted. Most payloads take
 * eight overlapping words instead, with no branch. */
GC_INLINE void write_payload(char *payload, uint8_t byte, size_t bytes) {
    if (bytes < GC_WORD_BYTES || bytes > SHORT_PAYLOAD_BYTES) {
        memset(payload, byte, bytes);
        return;
    }
    const uint64_t word = byte * UINT64_C(0x0101010101010101);
    const size_t last = bytes - GC_WORD_BYTES;
#pragma GCC unroll 8
    for (size_t at = 0; at < SHORT_PAYLOAD_BYTES; at += GC_WORD_BYTES)
        memcpy(payload + (at < last ? at : last), &word, sizeof word);
}

GC_INLINE bool make_object(workload_run *run, ledger *book, gc_root *root, gc_layout layout) {
    layout = gc_tagged(layout, book->tag);
    const gc_value object = workload_new(run, root, layout);
    if (gc_is_null(object)) return false;
    book->births++;
    if (layout.bytes > 0) {
        void *payload = gc_data(run->mutator, object, layout.values);
        write_payload(payload, replay_payload_byte(book->births), layout.bytes);
        if (IS_AUDITED(run)) replay_audit_stamp(payload, layout.bytes, (uint32_t)book->births);
    }
    if (gc_needs_frees()) remember_address(book, object);
    return true;
}

GC_INLINE void run_rare_operation(workload_run *run, ledger *book, gc_root *roots, replay_word word,
                                  uint32_t n) {
    gc_mutator *m = run->mutator;
    gc_root *a = &roots[replay_a(word)];
    switch (replay_opcode_of(word)) {
    case REPLAY_STORE_NULL:
        gc_store(m, gc_root_get(m, a), n, gc_null());
        break;
    case REPLAY_CLEAR:
        gc_root_set(m, a, gc_null());
        break;
    case REPLAY_SPILL:
        gc_store(m, replay_chunk_of(m, roots, n), n % REPLAY_CHUNK_REGISTERS, gc_root_get(m, a));
        break;
    case REPLAY_RELOAD:
        gc_root_set(m, a, replay_heap_register(m, roots, n));
        break;
    case REPLAY_TAKE: {
        /* The directory keeps the chunk alive across the write to the root. */
        const gc_value chunk = replay_chunk_of(m, roots, n);
        gc_root_set(m, a, gc_load(m, chunk, n % REPLAY_CHUNK_REGISTERS));
        gc_store(m, chunk, n % REPLAY_CHUNK_REGISTERS, gc_null());
        break;
    }
    case REPLAY_FREE:
        if (gc_needs_frees()) free_batch(m, book, n);
        break;
    case REPLAY_WRITE_ROOTS:
        /* Only counting pays for these, and the loop must cost the others nothing. */
        for (uint32_t i = book->counts_roots ? n : 0; i > 0; i--) {
            gc_root_set(m, &roots[REPLAY_SPARE], gc_root_get(m, a));
            __asm__ volatile("" : : : "memory");
            gc_root_set(m, &roots[REPLAY_SPARE], gc_null());
        }
        break;
    case REPLAY_POLL:
        gc_poll(m);
        break;
    case REPLAY_REQUEST:
        run->request_done(run);
        break;
    default:
        __builtin_unreachable();
    }
}

enum {
    COMMON_OPCODES =
        1 << REPLAY_NEW | 1 << REPLAY_LOAD | 1 << REPLAY_STORE | 1 << REPLAY_INIT | 1 << REPLAY_READ_CLEAR
};

GC_INLINE uint64_t read_and_clear(gc_mutator *m, gc_root *roots, replay_word word, const replay_word **next,
                                  uint64_t checksum) {
    gc_root *a = &roots[replay_a(word)];
    const uint8_t *data = gc_data(m, gc_root_get(m, a), replay_n(word, REPLAY_N_AFTER_A, next));
    checksum = checksum * REPLAY_CHECKSUM_FACTOR + *data;
    gc_root_set(m, a, gc_null());
    return checksum;
}

/* Not inlined, so that its locals get the machine's registers. */
__attribute__((noinline)) static workload_outcome interpret(workload_run *run, ledger *book, gc_root *roots,
                                                            const replay_word *next) {
    gc_mutator *m = run->mutator;
    uint64_t checksum = run->checksum;
    replay_word word = *next++;
    /* The operations stand in the order in which they mostly follow each other, so that few tests fail. */
    for (;;) {
        for (; replay_opcode_of(word) == REPLAY_NEW; word = *next++) {
            __builtin_prefetch((const void *)((uintptr_t)next + CODE_PREFETCH_BYTES));
            catch_up(run, book, next - 1);
            if (IS_AUDITED(run) && replay_audit_is_due(run) && !run->audit(run, &run->fault))
                return WORKLOAD_WRONG_RESULT;
            if (!make_object(run, book, &roots[replay_a(word)], replay_layout(word, &next)))
                return WORKLOAD_OUT_OF_MEMORY;
        }
        for (; replay_opcode_of(word) == REPLAY_LOAD; word = *next++) {
            const gc_value source = gc_root_get(m, &roots[replay_b(word)]);
            gc_root_set(m, &roots[replay_a(word)],
                        gc_load(m, source, replay_n(word, REPLAY_N_AFTER_B, &next)));
        }
        for (; replay_opcode_of(word) == REPLAY_STORE; word = *next++)
            gc_store(m, gc_root_get(m, &roots[replay_a(word)]), replay_n(word, REPLAY_N_AFTER_B, &next),
                     gc_root_get(m, &roots[replay_b(word)]));
        for (; replay_opcode_of(word) == REPLAY_INIT; word = *next++)
            gc_init(m, gc_root_get(m, &roots[replay_a(word)]), replay_n(word, REPLAY_N_AFTER_B, &next),
                    gc_root_get(m, &roots[replay_b(word)]));
        for (; replay_opcode_of(word) == REPLAY_READ_CLEAR; word = *next++)
            checksum = read_and_clear(m, roots, word, &next, checksum);
        if (COMMON_OPCODES >> replay_opcode_of(word) & 1) continue;
        catch_up(run, book, next - 1);
        if (replay_opcode_of(word) == REPLAY_END) break;
        run_rare_operation(run, book, roots, word, replay_n(word, REPLAY_N_AFTER_A, &next));
        word = *next++;
    }
    run->checksum = checksum;
    return WORKLOAD_OK;
}

/* The clock stands still for the fetch, and the region begins or ends where the phase changes. */
static bool fetch_piece(workload_run *run, replay_stream *stream) {
    const replay_phase before = stream->piece.phase;
    if (before == REPLAY_MEASURED) workload_clock_stops(run);
    const bool fetched = replay_stream_fetch(stream, &run->fault);
    if (before == REPLAY_MEASURED) workload_clock_resumes(run);
    if (before == REPLAY_STARTUP && stream->piece.phase != before) workload_region_begins(run);
    if (before == REPLAY_MEASURED && stream->piece.phase == REPLAY_TEARDOWN) workload_region_ends(run);
    return fetched;
}

static workload_outcome run_pieces(workload_run *run, ledger *book, gc_root *roots, replay_stream *stream) {
    if (!make_heap_registers(run, book, roots, replay_chunk_count(&stream->program->header)))
        return WORKLOAD_OUT_OF_MEMORY;
    run->checksum = 1;
    while (replay_stream_has_more(stream)) {
        if (!fetch_piece(run, stream)) return WORKLOAD_CANNOT_RUN;
        book->next_free = stream->piece.frees;
        replay_model_begin_piece(&book->audit.model, &stream->piece);
        const workload_outcome outcome = interpret(run, book, roots, stream->piece.code);
        if (outcome != WORKLOAD_OK) return outcome;
    }
    return !IS_AUDITED(run) || run->audit(run, &run->fault) ? WORKLOAD_OK : WORKLOAD_WRONG_RESULT;
}

static workload_outcome replay_run(workload_run *run) {
    const replay_program *program = run->input->program;
    gc_root roots[REPLAY_ROOT_COUNT];
    const gc_abilities *can = &gc_this_collector()->abilities;
    ledger book = {.counts_roots = can->counts_references && !can->generational,
                   .tag = (program->header.facts.trace.origin.traits & TRACE_TAGGED_OBJECTS) != 0,
                   .addresses = program->addresses,
                   .audit.roots = roots};
    if (IS_AUDITED(run)) {
        if (!replay_model_open(&book.audit.model, &program->header)) {
            gc_error_set(&run->fault, GC_ERROR_MEMORY,
                         "no memory for the model that --check compares the heap with");
            return WORKLOAD_CANNOT_RUN;
        }
        run->audit = replay_audit_heap;
        run->audit_state = &book.audit;
    }
    gc_globals globals;
    gc_globals_add(run->mutator, &globals, roots, REPLAY_ROOT_COUNT);
    replay_stream stream = replay_stream_begin(program);
    const workload_outcome outcome = run_pieces(run, &book, roots, &stream);
    run->end_live_bytes = program->header.facts.end_live_bytes;
    if (outcome == WORKLOAD_OK) run->work_done(run);

    run->audit = NULL;
    run->audit_state = NULL;
    gc_globals_remove(run->mutator, &globals);
    replay_stream_end(&stream);
    replay_model_close(&book.audit.model);
    return outcome;
}

static uint64_t replay_peak_live_bytes(const workload_input *input) {
    return replay_program_facts(input->program)->peak_live_bytes;
}

static uint64_t replay_expected_checksum(const workload_input *input) {
    return replay_program_facts(input->program)->expected_checksum;
}

const workload replay_workload = {
    .name = "replay",
    .summary = "the allocations, stores and deaths of a trace",
    .version = REPLAY_VERSION,
    .gives_free_hints = true,
    .drops_cycles = true,
    .settings = replay_settings,
    .peak_live_bytes = replay_peak_live_bytes,
    .expected_checksum = replay_expected_checksum,
    .run = replay_run,
};
