/* Other stacks than the first thread's, and what is left on a stack by calls that have returned. */
#include "../support/client.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { HEAP_BYTES = 2 * MIB, TASKS = 3 };

typedef struct task {
    ucontext_t context;
    gc_coroutine coroutine;
    void *stack;
} task;

static task tasks[TASKS];
static ucontext_t home;
static size_t running;
static bool are_declared;

static void yield(void) {
    if (are_declared) gc_coroutine_switch(client.mutator, NULL);
    swapcontext(&tasks[running].context, &home);
}

static void resume(size_t number) {
    running = number;
    if (are_declared) gc_coroutine_switch(client.mutator, &tasks[number].coroutine);
    swapcontext(&home, &tasks[number].context);
}

/* Garbage of the same size takes the place of any numbered object that is lost. */
static void overwrite_the_dead(void) {
    gc_collect(client.mutator);
    for (size_t i = 0; i < 2000; i++) gc_free(client.mutator, client_new_numbered(CLIENT_SCRATCH, SIZE_MAX));
    client_drop(CLIENT_SCRATCH);
}

/* Inlined, so that a conservative collector's root may be a register. */
GC_INLINE void hold_across(size_t number, void (*body)(void)) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(client.mutator, &frame, &root, 1);
    gc_root_set(client.mutator, &root, client_new_numbered(CLIENT_SCRATCH, number));
    client_drop(CLIENT_SCRATCH);
    body();
    EXPECT_NUMBERS(client_number_of(gc_root_get(client.mutator, &root)), ==, number);
    gc_frame_pop(client.mutator, &frame);
}

static void collect_and_yield(void) {
    overwrite_the_dead();
    yield();
}

static void run_task(void) {
    for (;;) {
        hold_across(running, collect_and_yield);
        yield();
    }
}

static void start(size_t number, size_t stack_bytes) {
    task *self = &tasks[number];
    self->stack = malloc(stack_bytes);
    EXPECT(self->stack && getcontext(&self->context) == 0);
    self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = stack_bytes};
    makecontext(&self->context, run_task, 0);
    if (are_declared) gc_coroutine_add(client.mutator, &self->coroutine, self->stack, stack_bytes);
}

/* They pop in the order that they pushed in, and are abandoned with a frame pushed. */
static void take_turns(void) {
    for (size_t turn = 0; turn < 5 * (size_t)TASKS; turn++) {
        resume(turn % TASKS);
        overwrite_the_dead();
    }
}

SUITE_CASE(each_coroutine_has_a_chain_of_frames, EVERY_CHOICE) {
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    are_declared = true;
    for (size_t i = 0; i < TASKS; i++) start(i, (size_t)64 * KIB << i);
    hold_across(42, take_turns);
    for (size_t i = 0; i < TASKS; i++) {
        free(tasks[i].stack);
        gc_coroutine_remove(client.mutator, &tasks[i].coroutine);
    }
    gc_collect(client.mutator);
    if (client_finds_all_garbage()) EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 0);
    gc_mutator_detach(client.mutator);
}

static void nest_turns(void) {
    for (size_t i = 0; i < TASKS; i++) resume(i);
    overwrite_the_dead();
    for (size_t i = TASKS; i-- > 0;) resume(i);
}

/* malloc takes the smallest from its main heap, and maps the others. */
SUITE_CASE(undeclared_stacks_work_while_frames_nest, DEFAULT_SETTINGS) {
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    for (size_t i = 0; i < TASKS; i++) start(i, (size_t)64 * KIB << 2 * i);
    hold_across(42, nest_turns);
}

static void churn_a_heapful(void) {
    client_churn(HEAP_BYTES);
    overwrite_the_dead();
}

static void *take_over(void *unused) {
    client.mutator = gc_mutator_attach(client.heap);
    EXPECT(client.mutator);
    hold_across(7, churn_a_heapful);
    EXPECT_NUMBERS(client_number_of(client_get(0)), ==, 42);
    gc_mutator_detach(client.mutator);
    return unused;
}

static void *make_heap(void *unused) {
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    client_new_numbered(0, 42);
    gc_mutator_detach(client.mutator);
    return unused;
}

static void run_on_new_thread(void *(*body)(void *)) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void pass_between_threads(void) {
    run_on_new_thread(take_over);
    take_over(NULL);
    run_on_new_thread(take_over);
    gc_heap_destroy(client.heap);
}

SUITE_CASE(the_mutator_passes_between_threads, DEFAULT_SETTINGS) {
    make_heap(NULL);
    pass_between_threads();
}

SUITE_CASE(a_heap_outlives_the_thread_that_made_it, DEFAULT_SETTINGS) {
    run_on_new_thread(make_heap);
    pass_between_threads();
}

#ifndef GCLAB_CHECKED
/* One stale word would keep the whole list. */
__attribute__((noinline)) static size_t fill_and_drop(size_t bytes) {
    size_t filled = 0;
    gc_mutator *mutator = client.mutator;
    for (gc_value made; !gc_is_null(made = gc_new(mutator, &client.roots[1], gc_mixed(1, bytes)));
         filled += bytes + 16) {
        gc_init(mutator, made, 0, gc_root_get(mutator, &client.roots[0]));
        gc_root_set(mutator, &client.roots[0], made);
    }
    client_drop(0);
    client_drop(1);
    return filled;
}

SUITE_CASE(a_heap_that_was_full_fills_again, DEFAULT_SETTINGS) {
    /* A sanitizer's red zones are never written, so stale words stay in the case's own frames. */
    suite_only_if(!SUITE_IS_SLOWED || !suite_abilities().conservative);
    suite_only_if(!suite_abilities().needs_frees && !suite_abilities().outside_budget);
    client_open((gc_options){.heap_bytes = 4 * MIB});
    const size_t sizes[] = {32, 12000, 300, 60000, 7000, 8, 32, 500, 12000, 32};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) EXPECT_NUMBERS(fill_and_drop(sizes[i]), >, MIB);
}
#endif

SUITE_CASE(an_object_larger_than_the_budget_is_refused, DEFAULT_SETTINGS) {
    suite_only_if(!suite_abilities().outside_budget);
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    client_new_numbered(0, 42);
    const gc_layout layouts[] = {gc_blob(HEAP_BYTES + 1), gc_array(HEAP_BYTES),
                                 gc_tagged(gc_blob(HEAP_BYTES), 1), gc_mixed(HEAP_BYTES / 10, HEAP_BYTES / 2),
                                 gc_blob((size_t)1 << 40)};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        EXPECT(gc_is_null(gc_new(client.mutator, &client.roots[0], layouts[i])));
    EXPECT_NUMBERS(client_number_of(client_get(0)), ==, 42);
    client_new(1, gc_blob(HEAP_BYTES / 4));
}
