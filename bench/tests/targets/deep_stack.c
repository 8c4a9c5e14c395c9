/* The pauses of a program that allocates under 40,000 frames and keeps writing the oldest, beside those
 * under 10. Runs repeat exactly, so each pause is taken at its least over the runs, which leaves
 * interruptions out. */
#include <gclab/gc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SHALLOW = 10, DEEP = 40000, ALLOCATIONS = 10000000, RUNS = 5, MOST_PAUSES = 100000, TARGET_US = 100 };

static double began_us, least_us[MOST_PAUSES];
static size_t pauses;
static bool is_at_bottom;

static double now_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static void pause_begins(void *context) {
    (void)context;
    began_us = now_us();
}

/* A generational collector's full collections read every frame, and are left out. */
static void pause_ends(void *context, const gc_pause *pause) {
    (void)context;
    const double took_us = now_us() - began_us;
    if (!is_at_bottom || pause->cause == GC_CAUSE_FULL || pauses == MOST_PAUSES) return;
    if (took_us < least_us[pauses]) least_us[pauses] = took_us;
    pauses++;
}

static gc_value make(gc_mutator *mutator, gc_root *root) {
    const gc_value made = gc_new(mutator, root, gc_array(2));
    if (gc_is_null(made)) exit(EXIT_FAILURE);
    return made;
}

__attribute__((noinline)) static void descend(gc_mutator *mutator, gc_root *oldest, size_t depth) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    make(mutator, &root);
    if (!oldest) oldest = &root;
    if (depth > 1) descend(mutator, oldest, depth - 1);
    is_at_bottom = depth == 1;
    for (size_t i = 0; is_at_bottom && i < ALLOCATIONS; i++) {
        const gc_value made = make(mutator, &root);
        if (i % 1000 == 0) gc_root_set(mutator, oldest, made);
    }
    is_at_bottom = false;
    gc_frame_pop(mutator, &frame);
}

static int by_value(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

/* Returns the longest pause. */
static double measure(size_t depth) {
    gc_work work = {0};
    for (size_t i = 0; i < MOST_PAUSES; i++) least_us[i] = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        const gc_listener listener = {.pause_begins = pause_begins, .pause_ends = pause_ends};
        gc_heap *heap = gc_heap_create(
            &(gc_options){.heap_bytes = 16 << 20, .listener = listener, .keep_pages = true}, NULL);
        if (!heap) exit(EXIT_FAILURE);
        pauses = 0;
        descend(gc_mutator_attach(heap), NULL, depth);
        work = gc_heap_work(heap);
        gc_heap_destroy(heap);
    }
    if (!pauses) exit(EXIT_FAILURE);
    qsort(least_us, pauses, sizeof *least_us, by_value);
    printf("%5zu frames: %5zu pauses, median %6.1f us, longest %7.1f us, %.0f root visits a collection\n",
           depth, pauses, least_us[pauses / 2], least_us[pauses - 1],
           (double)work.root_visits / (double)work.collections);
    return least_us[pauses - 1];
}

int main(void) {
    const gc_abilities abilities = gc_this_collector()->abilities;
    measure(SHALLOW);
    const double longest_us = measure(DEEP);
    if (!abilities.incremental) return EXIT_SUCCESS;
    printf("target: under %d us; %s\n", TARGET_US, longest_us < TARGET_US ? "met" : "MISSED");
    return longest_us < TARGET_US ? EXIT_SUCCESS : EXIT_FAILURE;
}
