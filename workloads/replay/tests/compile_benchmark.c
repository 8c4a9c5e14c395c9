/* What it costs to read and compile the traces in the arguments. With none, how the cost grows with a trace's
 * length at the same live size. Those traces imitate a document server: trees with links to parents, siblings
 * and shared names, of which a tenth stay in a table until replaced at random. */
#include "workloads/random.h"
#include "workloads/replay/compiler/compile.h"
#include "workloads/trace/reader.h"
#include "workloads/trace/writer.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAMES = 1000, NODES = 50, TABLE_DOCUMENTS = 2000, REPEATS = 3 };
enum { WORD_PARENT, WORD_LAST_CHILD, WORD_SIBLING, WORD_NAME };
static const double TARGET_SECONDS = 0.4;

typedef enum style { STYLE_FREES, STYLE_ROOTS, STYLE_NO_POINTERS } style;

typedef struct author {
    trace_writer *writer;
    style kind;
    random_state random;
    trace_object born;
} author;

static void put(author *a, trace_event event) {
    gc_error error;
    if (!trace_writer_put(a->writer, &event, &error)) errx(1, "%s", error.message);
}

static trace_object allocate(author *a, uint64_t words) {
    put(a,
        (trace_event){
            .kind = TRACE_ALLOCATE, .object = ++a->born, .size = words * TRACE_WORD_BYTES, .slots = words});
    return a->born;
}

static void store(author *a, trace_object source, uint64_t word, trace_object target) {
    if (a->kind != STYLE_NO_POINTERS)
        put(a, (trace_event){.kind = TRACE_STORE, .object = source, .slot = word, .target = target});
}

static void drop_root(author *a, trace_object object) {
    if (a->kind == STYLE_ROOTS) put(a, (trace_event){.kind = TRACE_ROOT_DROP, .object = object});
}

/* The names are the first objects, and a document's nodes are numbered in a row from its top. */
static trace_object write_document(author *a) {
    trace_object last_child[NODES] = {0};
    const trace_object top = allocate(a, 8);
    for (uint32_t i = 1; i < NODES; i++) {
        const trace_object node = allocate(a, 4 + random_below(&a->random, 8));
        const uint32_t parent = (uint32_t)random_below(&a->random, i);
        store(a, node, WORD_PARENT, top + parent);
        store(a, node, WORD_NAME, 1 + (trace_object)random_below(&a->random, NAMES));
        if (last_child[parent] != TRACE_NULL) store(a, node, WORD_SIBLING, last_child[parent]);
        store(a, top + parent, WORD_LAST_CHILD, last_child[parent] = node);
        drop_root(a, node);
    }
    return top;
}

static void write_trace(const char *path, style kind, uint32_t objects) {
    FILE *file = fopen(path, "w");
    if (!file) err(1, "%s", path);
    const trace_form form = kind == STYLE_ROOTS ? TRACE_FORM_TEXT : TRACE_FORM_BINARY;
    author a = {
        .writer = trace_writer_open(file, path, form, NULL), .kind = kind, .random = random_seeded(1)};
    trace_object kept[TABLE_DOCUMENTS] = {0};
    if (!a.writer) errx(1, "out of memory");

    while (a.born < NAMES) allocate(&a, 3);
    const trace_object table = allocate(&a, TABLE_DOCUMENTS);
    for (uint64_t filled = 0; a.born < objects;) {
        const trace_object top = write_document(&a);
        trace_object dead = top;
        if (filled < TABLE_DOCUMENTS || random_below(&a.random, 10) == 0) {
            const uint64_t entry =
                filled < TABLE_DOCUMENTS ? filled++ : random_below(&a.random, TABLE_DOCUMENTS);
            dead = kept[entry];
            store(&a, table, entry, kept[entry] = top);
        }
        drop_root(&a, top);
        for (uint32_t i = 0; kind != STYLE_ROOTS && dead != TRACE_NULL && i < NODES; i++)
            put(&a, (trace_event){.kind = TRACE_FREE, .object = dead + i});
    }
    if (!trace_writer_finish(a.writer, NULL, NULL) || fclose(file) != 0) err(1, "%s", path);
    trace_writer_close(a.writer);
}

typedef struct cost {
    double seconds, mb;
} cost;

/* In a process of its own, for the sake of its peak resident size. Keeps the least time so far in `best`. */
static void measure(const char *path, cost *best) {
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        gc_error error;
        replay_facts facts;
        FILE *output = tmpfile();
        if (!output) err(1, "a temporary file");
        if (!replay_compile_into(path, NULL, fileno(output), &facts, &error)) errx(1, "%s", error.message);
        _exit(0);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) errx(1, "cannot compile %s", path);
    const double seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    if (best->seconds == 0 || seconds < best->seconds)
        *best = (cost){seconds, (double)usage.ru_maxrss * 1024 / 1e6};
}

static bool measure_growth(const char *name, style kind, uint32_t objects, cost target) {
    const char *small_path = "compile-benchmark-small.trace", *large_path = "compile-benchmark-large.trace";
    write_trace(small_path, kind, objects / 10);
    write_trace(large_path, kind, objects);
    cost small = {0}, large = {0};
    for (int i = 0; i < REPEATS; i++) {
        measure(small_path, &small);
        measure(large_path, &large);
    }
    unlink(small_path);
    unlink(large_path);
    const cost growth = {large.seconds / small.seconds, large.mb / small.mb};
    const bool met = growth.seconds <= target.seconds && growth.mb <= target.mb;
    printf("%-15s %.0f million objects take %.2f s and %.0f MB: %.1f and %.2f times what a tenth take; "
           "targets: at most %.0f and %.1f%s\n",
           name, objects / 1e6, large.seconds, large.mb, growth.seconds, growth.mb, target.seconds, target.mb,
           met ? "" : "  MISSED");
    return met;
}

static double count_objects(const char *path) {
    trace_reader *reader = trace_reader_open(path, NULL);
    if (!reader) errx(1, "cannot read %s", path);
    trace_event event;
    while (trace_reader_next(reader, &event, NULL) == TRACE_STEP_EVENT) continue;
    const double objects = (double)trace_reader_totals(reader)->allocations;
    trace_reader_close(reader);
    return objects;
}

static bool measure_speed(const char *path) {
    cost best = {0};
    for (int repeat = 0; repeat < REPEATS; repeat++) measure(path, &best);
    const double millions = count_objects(path) / 1e6;
    const bool met = best.seconds / millions <= TARGET_SECONDS;
    printf("%-15s %.2f million objects in %.0f MB: %.2f s of CPU time a million; target: at most %.1f%s\n",
           basename(path), millions, best.mb, best.seconds / millions, TARGET_SECONDS, met ? "" : "  MISSED");
    return met;
}

int main(int count, char **arguments) {
    bool met = true;
    for (int i = 1; i < count; i++) met &= measure_speed(arguments[i]);
    if (count > 1) return met ? 0 : 1;
    met &= measure_growth("frees", STYLE_FREES, 20000000, (cost){11, 1.5});
    met &= measure_growth("no pointers", STYLE_NO_POINTERS, 20000000, (cost){11, 1.5});
    met &= measure_growth("roots, as text", STYLE_ROOTS, 5000000, (cost){12, 12});
    return met ? 0 : 1;
}
