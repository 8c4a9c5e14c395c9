/* usage: habits HABIT [CELLS]
 * Keeps a list of CELLS cells of 24 bytes, makes and drops short ones beside it, and has one odd habit. */
#include <gclab/gc.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef SAYS_IT_FREES
GCLAB_PROGRAM_FREES;
#endif

enum { NUMBER, NEXT, CELL_SLOTS };
enum { KEPT, PASSING, NEWEST, ROOTS };
enum { REQUESTS = 400, CELLS_PER_REQUEST = 500, SPIKE_OVER_KEPT = 5 };

static const char *habit;
static gc_mutator *mutator;
static gc_root roots[ROOTS];
static unsigned pauses_heard;

/* The measuring object has a function of this name too. */
void exchange_put(void);
void exchange_put(void) {
    abort();
}

static bool has(const char *name) {
    return strcmp(habit, name) == 0;
}

_Noreturn static void run_out_of_memory(void) {
    if (has("abort")) abort();
    puts("no room");
    exit(has("quiet") ? EXIT_SUCCESS : 3);
}

static void prepend(gc_root *list, intptr_t cells) {
    for (; cells > 0; cells--) {
        const gc_value cell = gc_new(mutator, &roots[NEWEST], gc_array(CELL_SLOTS));
        if (gc_is_null(cell)) run_out_of_memory();
        gc_init(mutator, cell, NUMBER, gc_from_int(cells));
        gc_init(mutator, cell, NEXT, gc_root_get(mutator, list));
        gc_root_set(mutator, list, cell);
    }
    gc_root_set(mutator, &roots[NEWEST], gc_null());
}

static intptr_t sum_and_drop(gc_root *list) {
    intptr_t sum = 0;
    for (gc_value cell = gc_root_get(mutator, list); !gc_is_null(cell);) {
        const gc_value next = gc_load(mutator, cell, NEXT);
        sum += gc_to_int(gc_load(mutator, cell, NUMBER));
        gc_free(mutator, cell);
        cell = next;
    }
    gc_root_set(mutator, list, gc_null());
    return sum;
}

static intptr_t serve(intptr_t cells) {
    prepend(&roots[PASSING], cells);
    const intptr_t sum = sum_and_drop(&roots[PASSING]);
    gc_mark_request_done(mutator);
    return sum;
}

static void fork_and_wait(void) {
    const pid_t child = fork();
    if (child == 0) {
        /* More than the meter's log holds. */
        for (int i = 0; i < 600000; i++) serve(1);
        exit(EXIT_SUCCESS);
    }
    waitpid(child, NULL, 0);
}

static void hold_for_a_moment(size_t bytes) {
    if (gc_is_null(gc_new(mutator, &roots[PASSING], gc_blob(bytes)))) puts("refused");
    gc_root_set(mutator, &roots[PASSING], gc_null());
}

/* Each holds the one before, and no plain object is made meanwhile. */
static void hold_ephemerons(intptr_t count) {
    for (; count > 0; count--)
        if (gc_is_null(gc_new_ephemeron(mutator, &roots[PASSING], 0, gc_root_get(mutator, &roots[KEPT]),
                                        gc_root_get(mutator, &roots[PASSING]))))
            run_out_of_memory();
    gc_root_set(mutator, &roots[PASSING], gc_null());
}

/* Holds a borrowed reference over a collection. */
static void forget_a_root(void) {
    prepend(&roots[PASSING], 1);
    const gc_value borrowed = gc_root_get(mutator, &roots[PASSING]);
    gc_collect(mutator);
    printf("%" PRIdPTR "\n", gc_to_int(gc_load(mutator, borrowed, NUMBER)));
}

static void act_midway(intptr_t cells) {
    if (has("spike")) serve(SPIKE_OVER_KEPT * cells);
    if (has("blob")) hold_for_a_moment(4 << 20);
    if (has("weak")) hold_ephemerons(cells);
    if (has("oversize")) hold_for_a_moment((size_t)1 << 44);
    if (has("fork")) fork_and_wait();
    if (has("wander") && chdir("/") == 0) closefrom(STDERR_FILENO + 1);
    if (has("forget")) forget_a_root();
    if (has("second")) gc_heap_create(NULL, NULL);
    if (has("name")) puts(gc_this_collector()->name);
    for (int i = 0; has("flood") && i < 1 << 20; i++) puts("a line among very many");
    for (int byte; has("echo") && (byte = getchar()) != EOF;) putchar(byte);
    if (has("read") && freopen("unnamed", "r", stdin)) serve(getchar() == 'b' ? 100000 : 1);
    if (has("greedy") && gc_is_null(gc_new(mutator, &roots[PASSING], gc_blob((size_t)1 << 44))))
        run_out_of_memory();
}

static void hear_pause(void *context, const gc_pause *pause) {
    (void)pause;
    ++*(unsigned *)context;
}

int main(int argc, char **argv) {
    habit = argc > 1 ? argv[1] : "";
    const intptr_t cells = argc > 2 ? strtol(argv[2], NULL, 10) : 20000;
    if (has("none")) return EXIT_SUCCESS;
    if (has("usage")) {
        fputs("give me other arguments\n", stderr);
        return 2;
    }
    gc_heap *heap =
        gc_heap_create(&(gc_options){.listener = {.context = &pauses_heard, .pause_ends = hear_pause}}, NULL);
#ifdef GCLAB_CHECKED
    if (has("unsized")) abort();
#endif
    mutator = gc_mutator_attach(heap);
    gc_globals globals;
    gc_globals_add(mutator, &globals, roots, ROOTS);
    prepend(&roots[KEPT], cells);
    if (has("region")) gc_mark_region_begins(mutator);
    intptr_t total = 0;
    for (int request = 0; request < REQUESTS; request++) {
        if (request == REQUESTS / 2) act_midway(cells);
        if (request == REQUESTS / 2 && has("region")) gc_mark_region_ends(mutator);
        total += serve(CELLS_PER_REQUEST);
    }
    printf("%" PRIdPTR "\n", total + sum_and_drop(&roots[KEPT]));
    if (has("listen") && pauses_heard < gc_heap_work(heap).collections) return EXIT_FAILURE;
    if (has("leave")) return EXIT_SUCCESS;
    fflush(stdout);
    if (has("hurry")) _exit(EXIT_SUCCESS);
    gc_globals_remove(mutator, &globals);
    gc_mutator_detach(mutator);
    gc_heap_destroy(heap);
    if (has("late")) abort();
    return EXIT_SUCCESS;
}
