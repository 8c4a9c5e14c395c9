/* Random traces are written, read, compiled, and run on a model of a heap. After every allocation, what the
 * registers reach must be the trace's live graph, object for object and edge for edge. */
#include "workloads/containers/array.h"
#include "workloads/replay/code.h"
#include "workloads/replay/tests/random_trace.h"

#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MAX_SLOTS = 6 };

typedef struct cell {
    gc_layout layout;
    trace_object slots[MAX_SLOTS];
    uint64_t reached_in_walk;
    uint32_t count;
    uint8_t payload_byte;
    bool freed;
} cell;

typedef struct model {
    const replay_program *program;
    cell *cells;
    trace_object *registers; /* the roots, then those in the heap */
    size_t register_count;
    const random_trace *trace;
    trace_object skip, born, newest;
    uint64_t made, frees, live_bytes, requests, most_at_a_request, at_peak_request;
    ARRAY(trace_object) addresses;
    ARRAY(uint32_t) vacant_entries;
    const replay_entry *next_free;
    uint64_t checksum, walks, hash, reached, reached_bytes, peak_bytes;
    double rooted_share_sum;
} model;

static unsigned opcodes_seen;

static void reach(model *m, trace_object object) {
    cell *c = &m->cells[object];
    if (object == TRACE_NULL || c->reached_in_walk == m->walks) return;
    assert_false(c->freed);
    c->reached_in_walk = m->walks;
    m->reached++;
    m->reached_bytes += gc_layout_standard_bytes(c->layout);
    m->hash += graph_hash_term(object, 0, TRACE_NULL);
    for (size_t slot = 0, rank = 0; slot < MAX_SLOTS; slot++) {
        if (c->slots[slot] != TRACE_NULL) m->hash += graph_hash_term(object, ++rank, c->slots[slot]);
        reach(m, c->slots[slot]);
    }
}

static uint64_t walk(model *m) {
    m->walks++;
    m->hash = m->reached = m->reached_bytes = 0;
    for (size_t i = 0; i < m->register_count; i++) reach(m, m->registers[i]);
    if (m->reached_bytes > m->peak_bytes) m->peak_bytes = m->reached_bytes;
    return m->hash;
}

static uint64_t objects_in_registers(model *m) {
    uint64_t count = 0;
    m->walks++;
    for (size_t i = 0; i < m->register_count; i++) {
        cell *c = &m->cells[m->registers[i]];
        count += m->registers[i] != TRACE_NULL && c->reached_in_walk != m->walks;
        c->reached_in_walk = m->walks;
    }
    return count;
}

static void run_new(model *m, trace_object *a, gc_layout layout) {
    assert_int_equal(*a, TRACE_NULL);
    /* Of a start-up, only those that outlive it are made. */
    while (++m->born <= m->skip && m->trace->last_seen[m->born] <= m->skip) continue;
    *a = m->newest = m->born;
    m->cells[*a].payload_byte = replay_payload_byte(++m->made);
    m->live_bytes += gc_layout_standard_bytes(layout);
    m->cells[*a].layout = layout;
    if (m->vacant_entries.count > 0)
        m->addresses.items[array_pop(&m->vacant_entries)] = *a;
    else
        assert_true(array_push(&m->addresses, *a));
}

static void run_free(model *m, uint32_t count) {
    for (; count > 0; count--, m->next_free++) {
        const uint32_t index = *m->next_free - 1;
        if (index >= m->addresses.count) abort();
        cell *c = &m->cells[m->addresses.items[index]];
        assert_false(c->freed);
        c->freed = true;
        m->frees++;
        m->live_bytes -= gc_layout_standard_bytes(c->layout);
        assert_true(array_push(&m->vacant_entries, index));
    }
}

static void run_request(model *m) {
    if (m->live_bytes > m->most_at_a_request) m->most_at_a_request = m->live_bytes;
    if (++m->requests == replay_program_facts(m->program)->peak_request) m->at_peak_request = m->live_bytes;
}

static trace_object *slot_of(model *m, trace_object object, uint32_t slot) {
    assert_false(m->cells[object].freed);
    assert_true(slot < m->cells[object].layout.values);
    return &m->cells[object].slots[slot];
}

static trace_object *heap_register(model *m, uint32_t n) {
    assert_true(REPLAY_ROOT_REGISTERS + n < m->register_count);
    return &m->registers[REPLAY_ROOT_REGISTERS + n];
}

static replay_opcode run_operation(model *m, const replay_word **next) {
    const replay_word word = *(*next)++;
    const replay_opcode opcode = replay_opcode_of(word);
    const bool has_b = replay_has_b(opcode);
    const uint32_t n =
        opcode == REPLAY_NEW ? 0 : replay_n(word, has_b ? REPLAY_N_AFTER_B : REPLAY_N_AFTER_A, next);
    trace_object *a = &m->registers[replay_a(word)];
    const trace_object b = has_b ? m->registers[replay_b(word)] : TRACE_NULL;
    const gc_layout layout = m->cells[*a].layout;

    if (opcode == REPLAY_NEW) run_new(m, a, replay_layout(word, next));
    if (opcode == REPLAY_LOAD) *a = *slot_of(m, b, n);
    if (opcode == REPLAY_INIT) assert_true(*a == m->newest && *slot_of(m, *a, n) == TRACE_NULL);
    if (opcode == REPLAY_STORE || opcode == REPLAY_INIT || opcode == REPLAY_STORE_NULL)
        *slot_of(m, *a, n) = b;
    if (opcode == REPLAY_READ_CLEAR) {
        assert_true(!m->cells[*a].freed && n >= layout.values &&
                    n * (size_t)GC_WORD_BYTES < gc_layout_bytes(layout));
        m->checksum = m->checksum * REPLAY_CHECKSUM_FACTOR + m->cells[*a].payload_byte;
    }
    if (opcode == REPLAY_CLEAR || opcode == REPLAY_READ_CLEAR) *a = TRACE_NULL;
    if (opcode == REPLAY_SPILL) *heap_register(m, n) = *a;
    if (opcode == REPLAY_RELOAD || opcode == REPLAY_TAKE) *a = *heap_register(m, n);
    if (opcode == REPLAY_TAKE) *heap_register(m, n) = TRACE_NULL;
    if (opcode == REPLAY_FREE) run_free(m, n);
    if (opcode == REPLAY_POLL) m->newest = TRACE_NULL;
    if (opcode == REPLAY_REQUEST) run_request(m);
    opcodes_seen |= 1U << opcode;
    return opcode;
}

static void release(model *m, cell *c) {
    c->count = UINT32_MAX;
    for (size_t slot = 0; slot < MAX_SLOTS; slot++) {
        cell *target = &m->cells[c->slots[slot]];
        if (target->freed && --target->count == 0) release(m, target);
    }
}

static uint64_t leaked_by_counting(model *m) {
    for (trace_object object = 1; object <= m->born; object++)
        for (size_t slot = 0; slot < MAX_SLOTS; slot++) m->cells[m->cells[object].slots[slot]].count++;
    for (trace_object object = 1; object <= m->born; object++)
        if (m->cells[object].freed && m->cells[object].count == 0) release(m, &m->cells[object]);
    uint64_t leaked = 0;
    for (trace_object object = 1; object <= m->born; object++)
        leaked += m->cells[object].freed && m->cells[object].count != UINT32_MAX;
    return leaked;
}

static void check_facts(model *m, const random_trace *trace, bool cut) {
    const replay_facts *facts = replay_program_facts(m->program);
    const uint64_t chunks = replay_chunk_count(&m->program->header);
    assert_int_equal(facts->expected_checksum, m->checksum);
    assert_int_equal(facts->peak_live_bytes, m->peak_bytes + (chunks > 0 ? chunks * (2048 + 8) + 8 : 0));
    assert_true(fabs(facts->rooted_share - m->rooted_share_sum / (m->born - m->skip)) < 1e-9);
    assert_int_equal(m->program->header.last_entry, m->addresses.count);
    assert_int_equal(facts->trace.allocations, m->born);
    assert_int_equal(facts->trace.peak_live_bytes, trace->peak_live_bytes);
    assert_int_equal(facts->trace.end_live_objects, trace->end_live_objects);
    assert_int_equal(facts->trace.frees, m->frees + m->born - m->made);
    assert_int_equal(m->at_peak_request, m->most_at_a_request);
    assert_int_equal(facts->trace.stores, trace->stores);
    assert_int_equal(facts->trace.old_to_young_stores, trace->old_to_young_stores);
    if (cut || m->skip == 0)
        assert_int_equal(leaked_by_counting(m), cut ? 0 : facts->trace.cyclic_garbage_objects);
}

static void check_graph(model *m, trace_object moment) {
    if (walk(m) != m->trace->graph_hashes[moment])
        fail_msg("the graph is wrong after %u allocations", m->born);
}

static void run_piece(model *m, const replay_piece *piece, uint64_t *births) {
    m->next_free = piece->frees;
    const replay_word *next = piece->code;
    for (replay_opcode opcode; (opcode = run_operation(m, &next)) != REPLAY_END;) {
        if (opcode == REPLAY_REQUEST) assert_int_equal(piece->phase, REPLAY_MEASURED);
        if (opcode != REPLAY_NEW) continue;
        ++*births;
        assert_int_equal(piece->phase == REPLAY_STARTUP, m->born <= m->skip);
        if (piece->phase == REPLAY_STARTUP) continue;
        check_graph(m, m->born);
        m->rooted_share_sum += (double)objects_in_registers(m) / (double)m->reached;
    }
    assert_ptr_equal(next, piece->code + piece->code_words);
    assert_ptr_equal(m->next_free, piece->frees + piece->free_count);
}

static void check_program(const random_trace *trace, random_trace_shape shape, bool cut, trace_object skip) {
    char settings[64];
    snprintf(settings, sizeof settings, "cycles=%s,skip=%" PRIu32, cut ? "cut" : "keep", skip);
    replay_program *program = compile_or_fail(trace->path, settings);
    const replay_facts *facts = replay_program_facts(program);
    model m = {.program = program, .trace = trace, .skip = skip, .checksum = 1};
    m.register_count = REPLAY_ROOT_REGISTERS + program->header.heap_registers;
    m.registers = calloc(m.register_count, sizeof *m.registers);
    m.cells = calloc(shape.objects + 1, sizeof *m.cells);
    if (!m.registers || !m.cells) abort();

    uint64_t births[REPLAY_TEARDOWN + 1] = {0};
    replay_stream stream = replay_stream_begin(program);
    while (replay_stream_has_more(&stream)) {
        assert_true(replay_stream_fetch(&stream, NULL));
        run_piece(&m, &stream.piece, &births[stream.piece.phase]);
    }
    replay_stream_end(&stream);
    check_graph(&m, 0);
    check_facts(&m, trace, cut);
    assert_int_equal(births[REPLAY_MEASURED], facts->measured_allocations);
    assert_int_equal(births[REPLAY_TEARDOWN], facts->teardown_allocations);
    if (shape.tears_down) assert_int_equal(stream.piece.phase, REPLAY_TEARDOWN);
    if (shape.roots && !cut) assert_int_equal(facts->added_stores, 0);

    free(m.registers);
    free(m.cells);
    array_free(&m.addresses);
    array_free(&m.vacant_entries);
    replay_program_free(program);
}

static void check_seeds(random_trace_shape shape, uint64_t seeds) {
    for (uint64_t i = 0; i < seeds; i++, shape.seed++) {
        random_trace trace = random_trace_write(shape);
        check_program(&trace, shape, false, 0);
        check_program(&trace, shape, true, 0);
        check_program(&trace, shape, shape.seed % 2, shape.objects * 3 / 4 - (uint32_t)i);
        random_trace_free(&trace);
    }
}

static void small_dense_graphs(void **state) {
    (void)state;
    check_seeds((random_trace_shape){100, .objects = 150, .usual_live = 12, .stores_per_object = 5}, 60);
}

static void deaths_by_reachability(void **state) {
    (void)state;
    check_seeds(
        (random_trace_shape){200, .objects = 150, .usual_live = 8, .stores_per_object = 3, .roots = true},
        60);
    check_seeds(
        (random_trace_shape){300, .objects = 1500, .usual_live = 100, .stores_per_object = 2, .roots = true},
        2);
}

static void large_graphs_use_every_operation(void **state) {
    (void)state;
    opcodes_seen = 0;
    check_seeds((random_trace_shape){400, .objects = 3000, .usual_live = 1200, .stores_per_object = 1}, 1);
    check_seeds((random_trace_shape){500, .objects = 3000, .usual_live = 800, .stores_per_object = 4}, 1);
    assert_int_equal(opcodes_seen, (2U << REPLAY_END) - 1);
}

static void scanned_graphs(void **state) {
    (void)state;
    check_seeds(
        (random_trace_shape){700, .objects = 150, .usual_live = 12, .stores_per_object = 5, .scanned = true},
        30);
}

static void a_teardown(void **state) {
    (void)state;
    check_seeds((random_trace_shape){800, .objects = 1500, .usual_live = 100000, .stores_per_object = 2,
                                     .tears_down = true},
                1);
}

static void no_pointers(void **state) {
    (void)state;
    check_seeds((random_trace_shape){600, .objects = 2000, .usual_live = 700}, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_dense_graphs),
        cmocka_unit_test(deaths_by_reachability),
        cmocka_unit_test(large_graphs_use_every_operation),
        cmocka_unit_test(scanned_graphs),
        cmocka_unit_test(a_teardown),
        cmocka_unit_test(no_pointers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
