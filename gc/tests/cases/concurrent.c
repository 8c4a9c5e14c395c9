/* A collector that marks on a thread of its own. No case counts on how soon that thread gets a processor. */
#include "../support/client.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TABLE, MADE, OTHER };
enum { NODES = 20000, MOST_NAPS = 20000, NAP_US = 1000 };

static struct { uint64_t all, own; } pauses;

static void count_pause(void *context, const gc_pause *pause) {
    (void)context;
    pauses.all++;
    pauses.own += pause->cause == GC_CAUSE_MARK_STEP && !pause->stops_all;
}

static pid_t own_thread;

static void note_thread(void *context) {
    (void)context;
    own_thread = gettid();
}

static void open_with_table(size_t heap_bytes) {
    suite_only_if(suite_abilities().concurrent);
    client_open((gc_options){.heap_bytes = heap_bytes,
                             .listener = {.pause_ends = count_pause},
                             .thread_listener = {.thread_begins = note_thread}});
    client_new(TABLE, gc_array(NODES));
    for (size_t i = 0; i < NODES; i++) {
        client_new_numbered(MADE, i);
        gc_store(client.mutator, client_get(TABLE), i, client_get(MADE));
    }
    client_drop(MADE);
}

static void expect_table_in_order(void) {
    for (size_t i = 0; i < NODES; i++)
        EXPECT_NUMBERS(client_number_of(gc_load(client.mutator, client_get(TABLE), i)), ==, i);
}

static void reverse_table(void) {
    const gc_value table = client_get(TABLE);
    for (size_t low = 0, high = NODES - 1; low < high; low++, high--) {
        const gc_value held = gc_load(client.mutator, table, low);
        gc_store(client.mutator, table, low, gc_load(client.mutator, table, high));
        gc_store(client.mutator, table, high, held);
    }
}

static gc_work work(void) {
    return gc_heap_work(client.heap);
}

static void step_to_the_end_of_the_cycle(void) {
    for (const uint64_t before = work().collections; work().collections == before;)
        gc_collect_step(client.mutator);
}

static void allocate_until_a_pause(void) {
    for (const uint64_t before = pauses.all; pauses.all == before;) client_new(OTHER, gc_blob(GC_WORD_BYTES));
}

SUITE_CASE(the_thread_marks_and_sweeps_while_the_program_only_polls, DEFAULT_SETTINGS) {
    open_with_table(8 * MIB);
    gc_collect(client.mutator);
    const gc_work before = work();
    const uint64_t pauses_before = pauses.all;
    allocate_until_a_pause();
    for (size_t naps = 0; work().collections == before.collections; naps++) {
        EXPECT_NUMBERS(naps, <, MOST_NAPS);
        usleep(NAP_US);
        gc_poll(client.mutator);
    }
    EXPECT_NUMBERS(pauses.all - pauses_before, ==, 3);
    EXPECT_NUMBERS(work().traced_bytes - before.traced_bytes, >, NODES * 3 * GC_WORD_BYTES);
    EXPECT_NUMBERS(work().swept_bytes - before.swept_bytes, >, 2 * MIB);
    expect_table_in_order();
}

/* The text after a name in what the system says of the collector's thread. */
static const char *status_of_thread(const char *name) {
    static char text[4 * KIB];
    snprintf(text, sizeof text, "/proc/self/task/%d/status", (int)own_thread);
    FILE *file = fopen(text, "r");
    EXPECT(file);
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    const char *line = strstr(text, name);
    EXPECT(line);
    return line + strlen(name);
}

static void wait_until_the_thread_sleeps(void) {
    for (size_t naps = 0; *status_of_thread("\nState:\t") != 'S'; naps++) {
        EXPECT_NUMBERS(naps, <, MOST_NAPS);
        usleep(NAP_US);
    }
}

static unsigned long times_that_it_has_slept(void) {
    return strtoul(status_of_thread("\nvoluntary_ctxt_switches:"), NULL, 10);
}

/* One that woke by a timer would sleep anew about as often as the program does. */
SUITE_CASE(the_thread_sleeps_between_cycles, DEFAULT_SETTINGS) {
    enum { NAPS = 50 };
    open_with_table(8 * MIB);
    client_churn(8 * MIB);
    gc_collect(client.mutator);
    wait_until_the_thread_sleeps();
    const unsigned long before = times_that_it_has_slept();
    for (int nap = 0; nap < NAPS; nap++) usleep(NAP_US);
    wait_until_the_thread_sleeps();
    EXPECT_NUMBERS(times_that_it_has_slept() - before, <, NAPS / 10);
}

/* A thread that did not block the signal would take it, and the process would end. */
SUITE_CASE(the_thread_takes_no_signal, DEFAULT_SETTINGS) {
    open_with_table(8 * MIB);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    EXPECT(pthread_sigmask(SIG_BLOCK, &signals, NULL) == 0 && kill(getpid(), SIGUSR1) == 0);
    client_churn(8 * MIB);
    int taken;
    EXPECT(sigwait(&signals, &taken) == 0 && taken == SIGUSR1);
}

/* Steps leave the thread asleep, so nobody reads the log. */
SUITE_CASE(a_store_that_finds_the_log_full_helps_in_a_pause, EVERY_SETTING) {
    open_with_table(4 * MIB);
    gc_collect(client.mutator);
    wait_until_the_thread_sleeps();
    gc_collect_step(client.mutator);
    reverse_table();
    EXPECT_NUMBERS(pauses.own, >, 0);
    step_to_the_end_of_the_cycle();
    reverse_table();
    expect_table_in_order();
}

/* The only references move from roots that are yet to be scanned to roots that have been, more of them than
 * the log holds. */
SUITE_CASE(writes_to_scanned_roots_outlast_a_full_log, DEFAULT_SETTINGS) {
    enum { STEPS = 4, SCANNED = 4000, LENGTH = 40000 };
    static gc_root roots[LENGTH];
    open_with_table(2 * MIB);
    gc_mutator *mutator = client.mutator;
    gc_range range;
    gc_range_add(mutator, &range, roots, LENGTH);
    gc_range_resize(mutator, &range, LENGTH);
    gc_root *const top = roots + LENGTH - SCANNED;
    for (size_t i = 0; i < SCANNED; i++) gc_root_set(mutator, &top[i], client_new_numbered(MADE, i));
    gc_collect(mutator);
    for (int step = 0; step < STEPS; step++) gc_collect_step(mutator);
    for (size_t i = 0; i < SCANNED; i++) {
        gc_root_set(mutator, &roots[i], gc_root_get(mutator, &top[i]));
        gc_root_set(mutator, &top[i], gc_null());
    }
    step_to_the_end_of_the_cycle();
    client_churn(2 * MIB);
    for (size_t i = 0; i < SCANNED; i++)
        EXPECT_NUMBERS(client_number_of(gc_root_get(mutator, &roots[i])), ==, i);
}

SUITE_CASE(what_a_mutator_has_logged_outlasts_its_detaching, DEFAULT_SETTINGS) {
    open_with_table(4 * MIB);
    gc_collect(client.mutator);
    gc_collect_step(client.mutator);
    client_set(MADE, gc_load(client.mutator, client_get(TABLE), NODES - 1));
    gc_store(client.mutator, client_get(TABLE), NODES - 1, gc_null());
    gc_mutator_detach(client.mutator);
    client.mutator = gc_mutator_attach(client.heap);
    step_to_the_end_of_the_cycle();
    client_churn(4 * MIB);
    EXPECT_NUMBERS(client_number_of(client_get(MADE)), ==, NODES - 1);
}

SUITE_CASE(a_heap_may_be_destroyed_while_the_thread_marks, DEFAULT_SETTINGS) {
    for (int round = 0; round < 4; round++) {
        open_with_table(2 * MIB);
        gc_collect(client.mutator);
        allocate_until_a_pause();
        gc_heap_destroy(client.heap);
    }
}

static void finish_the_cycle_and_another(void) {
    for (const uint64_t before = work().collections; work().collections == before;) gc_poll(client.mutator);
    reverse_table();
    client_churn(4 * MIB);
    reverse_table();
    gc_collect(client.mutator);
    expect_table_in_order();
    gc_heap_destroy(client.heap);
}

SUITE_CASE(the_child_of_a_fork_goes_on_without_the_thread, DEFAULT_SETTINGS) {
    open_with_table(2 * MIB);
    for (int round = 0; round < 4; round++) {
        gc_collect(client.mutator);
        allocate_until_a_pause();
        suite_outcome outcome;
        suite_isolate(finish_the_cycle_and_another, &outcome);
        EXPECT_THAT(outcome.status == 0, "the child said: %s", outcome.errors);
    }
}

SUITE_CASE(it_finishes_on_one_processor_in_a_tight_heap, EVERY_SETTING) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
    open_with_table(MIB);
    for (size_t i = 0; i < 4 * NODES; i++) {
        client_new_numbered(MADE, i % NODES);
        gc_store(client.mutator, client_get(TABLE), i % NODES, client_get(MADE));
    }
    EXPECT_NUMBERS(work().collections, >, 4);
    expect_table_in_order();
}
