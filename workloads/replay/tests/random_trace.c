#include "workloads/replay/tests/random_trace.h"

#include "workloads/replay/settings.h"
#include "workloads/trace/writer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum { EDGE_WORDS = 6, PIECE_WORDS = 2000 };

typedef struct node {
    uint64_t size;
    trace_object edges[EDGE_WORDS];
    uint32_t roots;
    bool live, marked;
} node;

typedef struct author {
    random_trace_shape shape;
    random_state random;
    trace_writer *writer;
    random_trace *trace;
    node *nodes;
    trace_object *live; /* oldest first */
    uint32_t born, live_count;
} author;

static void put(author *a, trace_event event) {
    gc_error error;
    if (!trace_writer_put(a->writer, &event, &error)) fail_msg("%s", error.message);
}

static bool one_in(author *a, uint64_t chances) {
    return random_below(&a->random, chances) == 0;
}

/* Mostly among the newest, which makes long chains and tight cycles. */
static trace_object pick(author *a) {
    const uint32_t among = a->live_count < 3 || one_in(a, 3) ? a->live_count : 3;
    return a->live[a->live_count - 1 - random_below(&a->random, among)];
}

static void mark(author *a, trace_object object) {
    node *n = &a->nodes[object];
    if (object == TRACE_NULL || n->marked) return;
    n->marked = true;
    for (size_t word = 0; word < EDGE_WORDS; word++) mark(a, n->edges[word]);
}

static void forget_the_dead(author *a) {
    for (size_t i = 0; a->shape.roots && i < a->live_count; i++)
        if (a->nodes[a->live[i]].roots > 0) mark(a, a->live[i]);
    uint32_t kept = 0;
    for (size_t i = 0; i < a->live_count; i++) {
        node *n = &a->nodes[a->live[i]];
        if (a->shape.roots) n->live = n->marked;
        n->marked = false;
        if (n->live) a->live[kept++] = a->live[i];
    }
    a->live_count = kept;
}

static uint64_t hash_graph(author *a, bool at_end) {
    uint64_t hash = 0, bytes = 0;
    for (size_t i = 0; i < a->live_count; i++) {
        const node *n = &a->nodes[a->live[i]];
        bytes += n->size;
        a->trace->last_seen[a->live[i]] = a->born + at_end;
        hash += graph_hash_term(a->live[i], 0, TRACE_NULL);
        for (size_t word = 0, rank = 0; word < EDGE_WORDS; word++)
            if (a->nodes[n->edges[word]].live) hash += graph_hash_term(a->live[i], ++rank, n->edges[word]);
    }
    if (bytes > a->trace->peak_live_bytes) a->trace->peak_live_bytes = bytes;
    return hash;
}

static void allocate(author *a) {
    const uint64_t size = random_below(&a->random, one_in(a, 200) ? 20000 : one_in(a, 20) ? 1000 : 70);
    const trace_object object = a->live[a->live_count++] = ++a->born;
    a->nodes[object] = (node){.size = size, .roots = 1, .live = true};
    put(a, (trace_event){
               .kind = TRACE_ALLOCATE, .object = object, .size = size, .slots = size / TRACE_WORD_BYTES});
    a->trace->graph_hashes[object] = hash_graph(a, false);
}

static void store(author *a) {
    const trace_object source = pick(a), target = one_in(a, 8) ? TRACE_NULL : pick(a);
    const uint64_t words = a->nodes[source].size / TRACE_WORD_BYTES;
    if (words == 0) return;
    const uint64_t edge = random_below(&a->random, words < EDGE_WORDS ? words : EDGE_WORDS);
    /* A large object's edges are spread over it. */
    const uint64_t word = words < EDGE_WORDS ? edge : edge * (words / EDGE_WORDS);
    put(a, (trace_event){.kind = TRACE_STORE, .object = source, .slot = word, .target = target});
    a->nodes[source].edges[edge] = a->shape.scanned && target == source ? TRACE_NULL : target;
    a->trace->stores++;
    a->trace->old_to_young_stores += source < target;
    if (a->shape.roots) forget_the_dead(a);
}

static void let_go(author *a) {
    const trace_object object = pick(a);
    node *n = &a->nodes[object];
    if (a->shape.roots) {
        const bool drops = n->roots > 0 && !one_in(a, 10);
        if (!drops && !one_in(a, 5)) return;
        put(a, (trace_event){.kind = drops ? TRACE_ROOT_DROP : TRACE_ROOT_ADD, .object = object});
        n->roots = drops ? n->roots - 1 : n->roots + 1;
    } else {
        put(a, (trace_event){.kind = TRACE_FREE, .object = object});
        n->live = false;
    }
    forget_the_dead(a);
}

static void write_events(author *a) {
    while (a->born < a->shape.objects) {
        allocate(a);
        if (a->born % 16 == 0) put(a, (trace_event){.kind = TRACE_ROOT_WRITES, .size = a->born});
        /* Now and then comes a burst of stores, long enough for a poll, or a batch of many deaths. */
        uint64_t stores = a->shape.stores_per_object * (one_in(a, 300) ? 300 : random_below(&a->random, 3));
        uint64_t deaths = a->live_count > a->shape.usual_live ? random_below(&a->random, 6) : one_in(a, 4);
        if (one_in(a, 4 * (uint64_t)a->shape.usual_live)) deaths = a->live_count * 3 / 4;
        while (stores + deaths > 0 && a->live_count > 0) {
            if (random_below(&a->random, 4 * stores + deaths) < 4 * stores) {
                store(a);
                stores--;
            } else {
                let_go(a);
                deaths--;
            }
        }
    }
    while (a->shape.tears_down && a->live_count > 3) let_go(a);
    a->trace->graph_hashes[0] = hash_graph(a, true);
    a->trace->end_live_objects = a->live_count;
}

random_trace random_trace_write(random_trace_shape shape) {
    random_trace trace = {.path = P_tmpdir "/gclab-trace-XXXXXX",
                          .graph_hashes = calloc(shape.objects + 1, sizeof(uint64_t)),
                          .last_seen = calloc(shape.objects + 1, sizeof(uint32_t))};
    FILE *file = fdopen(mkstemp(trace.path), "w");
    assert_non_null(file);
    author a = {
        .shape = shape,
        .random = random_seeded(shape.seed),
        .writer =
            trace_writer_open(file, trace.path, shape.seed % 3 ? TRACE_FORM_BINARY : TRACE_FORM_TEXT, NULL),
        .trace = &trace,
        .nodes = calloc(shape.objects + 1, sizeof *a.nodes),
        .live = calloc(shape.objects, sizeof *a.live),
    };
    if (!a.writer || !a.nodes || !a.live || !trace.graph_hashes || !trace.last_seen) abort();
    write_events(&a);
    const trace_origin origin = {.traits = shape.scanned ? TRACE_SCANNED_STORES : 0};
    assert_true(trace_writer_finish(a.writer, &origin, NULL));
    trace_writer_close(a.writer);
    assert_int_equal(fclose(file), 0);
    free(a.nodes);
    free(a.live);
    return trace;
}

void random_trace_free(random_trace *trace) {
    unlink(trace->path);
    free(trace->graph_hashes);
    free(trace->last_seen);
}

replay_program *compile_or_fail(const char *path, const char *settings_text) {
    gc_error error;
    gc_settings settings;
    replay_facts facts;
    char output_path[] = P_tmpdir "/gclab-program-XXXXXX";
    const int output = mkstemp(output_path);
    const bool compiled = gc_settings_parse(replay_settings, "a trace", settings_text, &settings, &error) &&
                          replay_compile_in_pieces(path, &settings, output, PIECE_WORDS, &facts, &error);
    replay_program *program = compiled ? replay_program_map(output_path, &error) : NULL;
    close(output);
    unlink(output_path);
    if (!program) fail_msg("%s", error.message);
    return program;
}
