/* usage: ephemerons LINKS forwards|backwards|shuffled
 * Makes a chain of ephemerons in that order, each with the next one's key for its value, and prints in CPU
 * time: the milliseconds of a full collection, and the microseconds of the 99.9th percentile and the longest
 * of the pauses while three heaps' worth of garbage and weak references go by. */
#include <gclab/gc.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { KEYS, TABLE, HEAD, MADE, ROOTS };
/* A link has 72 bytes of objects, and 8 of the library's table. */
enum { HEAP_BYTES_PER_LINK = 3 * 80, MOST_PAUSES = 1 << 22 };

static gc_mutator *mutator;
static gc_root roots[ROOTS];
static double pause_began_us, pauses_us[MOST_PAUSES];
static size_t pauses;

static double cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void pause_begins(void *context) {
    (void)context;
    pause_began_us = cpu_us();
}

static void pause_ends(void *context, const gc_pause *pause) {
    (void)context, (void)pause;
    if (pauses < MOST_PAUSES) pauses_us[pauses++] = cpu_us() - pause_began_us;
}

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "ephemerons: %s\n", what);
    exit(EXIT_FAILURE);
}

static gc_value get(size_t root) {
    return gc_root_get(mutator, &roots[root]);
}

static gc_value made(gc_value object) {
    require(!gc_is_null(object), "out of memory");
    return object;
}

static size_t link_made_at(size_t turn, size_t links, const char *order) {
    if (strcmp(order, "shuffled") == 0) return turn * 2654435761U % links; /* a prime */
    return strcmp(order, "backwards") == 0 ? links - 1 - turn : turn;
}

static void make_chain(size_t links, const char *order) {
    made(gc_new(mutator, &roots[KEYS], gc_array(links + 1)));
    made(gc_new(mutator, &roots[TABLE], gc_array(links)));
    for (size_t i = 0; i <= links; i++) {
        const gc_value key = made(gc_new(mutator, &roots[MADE], gc_array(2)));
        gc_store(mutator, get(KEYS), i, key);
    }
    for (size_t turn = 0; turn < links; turn++) {
        const size_t i = link_made_at(turn, links, order);
        const gc_value link = made(gc_new_ephemeron(mutator, &roots[MADE], 0, gc_load(mutator, get(KEYS), i),
                                                    gc_load(mutator, get(KEYS), i + 1)));
        gc_store(mutator, get(TABLE), i, link);
    }
    gc_root_set(mutator, &roots[HEAD], gc_load(mutator, get(KEYS), 0));
    for (size_t i = 0; i <= links; i++) gc_store(mutator, get(KEYS), i, gc_null());
    gc_root_set(mutator, &roots[KEYS], gc_null());
}

static void make_garbage(size_t bytes) {
    enum { OBJECT_BYTES = 32, OBJECTS_PER_WEAK = 64 };
    for (size_t i = 0; i < bytes / OBJECT_BYTES; i++) {
        const gc_value object =
            made(gc_new(mutator, &roots[MADE], gc_array(OBJECT_BYTES / GC_WORD_BYTES - 1)));
        if (i % OBJECTS_PER_WEAK == 0) made(gc_new_weak(mutator, &roots[MADE], 0, object));
    }
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    require(argc == 3, "usage: ephemerons LINKS forwards|backwards|shuffled");
    const size_t links = strtoul(argv[1], NULL, 10);
    const gc_options options = {
        .heap_bytes = links * HEAP_BYTES_PER_LINK,
        .listener = {.pause_begins = pause_begins, .pause_ends = pause_ends},
        .keep_pages = true,
    };
    gc_error error;
    gc_heap *heap = gc_heap_create(&options, &error);
    require(heap, error.message);
    mutator = gc_mutator_attach(heap);
    static gc_globals globals;
    gc_globals_add(mutator, &globals, roots, ROOTS);
    make_chain(links, argv[2]);

    gc_collect(mutator);
    const double began_us = cpu_us();
    gc_collect(mutator);
    const double full_us = cpu_us() - began_us;
    pauses = 0;
    make_garbage(3 * options.heap_bytes);
    for (size_t i = 0; i < links; i++)
        require(!gc_is_null(gc_weak_value(mutator, gc_load(mutator, get(TABLE), i))), "the chain is broken");
    qsort(pauses_us, pauses, sizeof *pauses_us, compare_times);
    const size_t last = pauses ? pauses - 1 : 0;
    printf("%.2f %.1f %.1f\n", full_us / 1e3, pauses_us[last - last / 1000], pauses_us[last]);
    gc_heap_destroy(heap);
    return EXIT_SUCCESS;
}
