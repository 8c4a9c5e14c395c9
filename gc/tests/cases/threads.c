/* What the interface promises about threads, a case for each promise. A broken one mostly shows as a hang. */
#include "../support/client.h"
#include "gc/core/plan.h"
#include "gc/parts/memory/poison.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 6 };

typedef void thread_body(gc_mutator *mutator, gc_root *root);

static void open_for(unsigned mutators, gc_options options) {
    suite_only_if(suite_abilities().several_mutators);
    options.max_mutators = mutators;
    if (!options.heap_bytes) options.heap_bytes = 4 * MIB;
    client_open(options);
}

static void *attach_and_run(void *body) {
    gc_mutator *mutator = gc_mutator_attach(client.heap);
    EXPECT(mutator);
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    (*(thread_body **)body)(mutator, &root);
    gc_frame_pop(mutator, &frame);
    gc_mutator_detach(mutator);
    return NULL;
}

static pthread_t start(thread_body *body) {
    static thread_body *bodies[2 * THREADS];
    static size_t started;
    bodies[started] = body;
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, attach_and_run, (void *)&bodies[started++]) == 0);
    return thread;
}

static void join(pthread_t thread) {
    gc_mutator_leave(client.mutator);
    EXPECT(pthread_join(thread, NULL) == 0);
    gc_mutator_enter(client.mutator);
}

static void run_on_all(thread_body *body) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) threads[i] = start(body);
    for (size_t i = 0; i < THREADS; i++) join(threads[i]);
}

static void await(gc_mutator *mutator, sem_t *signal) {
    gc_mutator_leave(mutator);
    EXPECT(sem_wait(signal) == 0);
    gc_mutator_enter(mutator);
}

static sem_t is_ready, may_go_on;
static _Atomic bool is_done;

__attribute__((constructor)) static void make_semaphores(void) {
    sem_init(&is_ready, false, 0);
    sem_init(&may_go_on, false, 0);
}

SUITE_CASE(threads_are_refused_without_the_ability_or_past_the_limit, DEFAULT_SETTINGS) {
    gc_error error;
    const unsigned too_many = suite_abilities().several_mutators ? GC_MAX_MUTATORS + 1 : 2;
    EXPECT(!gc_heap_create(&(gc_options){.max_mutators = too_many}, &error));
    EXPECT(error.kind == GC_ERROR_INPUT && strstr(error.message, "max_mutators"));
}

static void hold_a_number(gc_mutator *mutator, gc_root *root) {
    const gc_value object = gc_new(mutator, root, gc_blob(sizeof(unsigned)));
    *(unsigned *)gc_data(mutator, object, 0) = gc_mutator_number(mutator);
    sem_post(&is_ready);
    await(mutator, &may_go_on);
    EXPECT_NUMBERS(*(unsigned *)gc_data(mutator, gc_root_get(mutator, root), 0), ==, 1);
}

static void *expect_no_mutator(void *unused) {
    EXPECT(!gc_mutator_attach(client.heap));
    return unused;
}

SUITE_CASE(threads_attach_once_each_and_up_to_the_most, DEFAULT_SETTINGS) {
    open_for(2, (gc_options){0});
    EXPECT(!gc_mutator_attach(client.heap));
    for (int round = 0; round < 2; round++) {
        const pthread_t second = start(hold_a_number);
        await(client.mutator, &is_ready);
        pthread_t third;
        EXPECT(pthread_create(&third, NULL, expect_no_mutator, NULL) == 0);
        join(third);
        sem_post(&may_go_on);
        join(second);
    }
}

SUITE_CASE(threads_that_have_left_keep_their_roots_and_hold_nothing_up, DEFAULT_SETTINGS) {
    open_for(2, (gc_options){.heap_bytes = 2 * MIB});
    const pthread_t other = start(hold_a_number);
    await(client.mutator, &is_ready);
    gc_collect(client.mutator);
    client_churn(3 * MIB / 2);
    gc_collect(client.mutator);
    sem_post(&may_go_on);
    join(other);
}

static _Thread_local unsigned waits_for_pauses, stops, attachments;

static void count_wait(void *context, const gc_wait *wait) {
    (void)context;
    waits_for_pauses += wait->for_pause && wait->cause != GC_CAUSE_STOP;
}

static void count_stop(void *context) {
    (void)context;
    stops++;
}

static void count_attachment(void *context) {
    (void)context;
    attachments++;
}

static void poll_until_done(gc_mutator *mutator, gc_root *root) {
    (void)root;
    sem_post(&is_ready);
    for (; !is_done; sched_yield()) gc_poll(mutator);
    EXPECT(waits_for_pauses > 0 && attachments == 1);
}

SUITE_CASE(threads_that_poll_are_stopped_and_told_so, DEFAULT_SETTINGS) {
    suite_only_if(!suite_abilities().needs_frees);
    open_for(2, (gc_options){.thread_listener = {.stop_reached = count_stop,
                                                 .wait_ends = count_wait,
                                                 .mutator_attached = count_attachment}});
    const pthread_t other = start(poll_until_done);
    await(client.mutator, &is_ready);
    gc_collect(client.mutator);
    EXPECT_NUMBERS(stops, >=, 1);
    is_done = true;
    join(other);
}

static void collect_until_done(gc_mutator *mutator, gc_root *root) {
    (void)root;
    sem_post(&is_ready);
    while (!is_done) gc_collect(mutator);
}

SUITE_CASE(threads_get_on_beside_one_that_only_collects, DEFAULT_SETTINGS) {
    suite_only_if(!suite_abilities().needs_frees);
    open_for(2, (gc_options){.heap_bytes = 2 * MIB});
    const pthread_t other = start(collect_until_done);
    await(client.mutator, &is_ready);
    for (size_t number = 0; number < 20; number++) {
        client_new_numbered(0, number);
        EXPECT_NUMBERS(gc_heap_work(client.heap).collections, <, UINT32_MAX);
        EXPECT_NUMBERS(client_number_of(client_get(0)), ==, number);
    }
    is_done = true;
    join(other);
}

/* In a tight heap, threads that take turns after every step need a cycle for every few objects. How many is
 * up to the schedule, so this counts the rounds of turns. */
SUITE_CASE(threads_take_turns_after_steps_that_are_asked_for_and_no_others, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().concurrent);
    open_for(2, (gc_options){.heap_bytes = MIB, .thread_listener = {.stop_reached = count_stop}});
    client_churn(MIB);
    EXPECT_NUMBERS(stops, >, 0);
    const unsigned rounds = client.heap->world.round;
    EXPECT_NUMBERS(rounds, <=, gc_heap_work(client.heap).forced_collections);
    gc_collect_step(client.mutator);
    gc_heap_census(client.heap);
    gc_collect(client.mutator);
    EXPECT_NUMBERS(client.heap->world.round, ==, rounds + 3);
}

/* Nothing lives past its thread's next safepoint, and no two of these fit. */
static void take_most_of_the_heap(gc_mutator *mutator, gc_root *root) {
    for (int round = 0; round < 10; round++) {
        EXPECT(!gc_is_null(gc_new(mutator, root, gc_blob(9 * MIB / 8))));
        gc_root_set(mutator, root, gc_null());
    }
}

SUITE_CASE(threads_are_not_refused_room_that_they_collected_for, DEFAULT_SETTINGS) {
    suite_only_if(client_finds_all_garbage());
    open_for(THREADS + 1, (gc_options){.heap_bytes = 2 * MIB});
    run_on_all(take_most_of_the_heap);
}

static pthread_barrier_t all_have_arrived;
static _Atomic size_t filled_bytes;

static void meet(gc_mutator *mutator) {
    gc_mutator_leave(mutator);
    pthread_barrier_wait(&all_have_arrived);
    gc_mutator_enter(mutator);
}

static void fill_and_recover(gc_mutator *mutator, gc_root *list) {
    const gc_layout layout = gc_array(63);
    gc_frame frame;
    gc_root newest;
    gc_frame_push(mutator, &frame, &newest, 1);
    for (gc_value cell; !gc_is_null(cell = gc_new(mutator, &newest, layout));) {
        gc_init(mutator, cell, 0, gc_root_get(mutator, list));
        gc_root_set(mutator, list, cell);
        filled_bytes += gc_layout_standard_bytes(layout);
    }
    gc_frame_pop(mutator, &frame);
    meet(mutator);
    gc_root_set(mutator, list, gc_null());
    meet(mutator);
    EXPECT(!gc_is_null(gc_new(mutator, list, layout)));
}

SUITE_CASE(threads_run_out_of_memory_only_when_it_is_full_and_recover, DEFAULT_SETTINGS) {
    suite_only_if(client_finds_all_garbage());
    open_for(THREADS + 1, (gc_options){.heap_bytes = MIB});
    EXPECT(pthread_barrier_init(&all_have_arrived, NULL, THREADS) == 0);
    run_on_all(fill_and_recover);
    EXPECT_NUMBERS(filled_bytes, >, 2 * MIB / 5);
}

enum { HASHED = 1000 };
static uint32_t hashes[THREADS + 1][HASHED];

static void hash_new_objects(gc_mutator *mutator, gc_root *root) {
    meet(mutator);
    for (size_t i = 0; i < HASHED; i++) {
        const gc_value object = gc_new(mutator, root, gc_array(1));
        hashes[gc_mutator_number(mutator)][i] = gc_hash(mutator, object);
    }
    meet(mutator);
}

SUITE_CASE(threads_draw_different_hashes_and_leave_no_filler_in_the_census, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().moves_objects);
    open_for(THREADS + 1, (gc_options){0});
    EXPECT(pthread_barrier_init(&all_have_arrived, NULL, THREADS) == 0);
    run_on_all(hash_new_objects);
    size_t shared = 0;
    for (size_t i = 0; i < HASHED; i++) shared += hashes[1][i] == hashes[2][i];
    EXPECT_NUMBERS(shared, <, 2);
    EXPECT_NUMBERS(gc_heap_census(client.heap).objects, <=, THREADS * HASHED);
}

static void keep_a_fifth_of_the_budget(gc_mutator *mutator, gc_root *root) {
    for (size_t bytes = 0; bytes < 8 * MIB / 5 && !is_done; bytes += KIB)
        if (gc_is_null(gc_new(mutator, root, gc_blob(KIB)))) is_done = true;
    meet(mutator);
}

SUITE_CASE(threads_share_a_metered_budget, DEFAULT_SETTINGS) {
    /* AddressSanitizer's malloc takes the place of jemalloc's. */
    suite_only_if(suite_abilities().needs_frees && !gc_is_poisoning());
    open_for(THREADS + 1, (gc_options){.heap_bytes = 8 * MIB, .meter_footprint = true});
    EXPECT(pthread_barrier_init(&all_have_arrived, NULL, THREADS) == 0);
    run_on_all(keep_a_fifth_of_the_budget);
    EXPECT(is_done);
}

static void *poll_with_the_first_mutator(void *unused) {
    gc_poll(client.mutator);
    return unused;
}

static void share_a_mutator(void) {
    open_for(2, (gc_options){0});
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, poll_with_the_first_mutator, NULL) == 0);
    pthread_join(thread, NULL);
}

SUITE_CASE(threads_that_share_a_mutator_are_stopped, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().several_mutators);
    suite_outcome outcome;
    suite_isolate(share_a_mutator, &outcome);
    EXPECT_THAT(outcome.status && strstr(outcome.errors, "by another thread"), "it said: %s", outcome.errors);
}

static void come_and_go(gc_mutator *mutator, gc_root *root) {
    (void)root;
    gc_collect(mutator);
}

SUITE_CASE(threads_attach_and_collect_in_a_full_heap, DEFAULT_SETTINGS) {
    suite_only_if(!suite_abilities().needs_frees);
    open_for(THREADS + 1, (gc_options){.heap_bytes = MIB});
    for (size_t words = 1000; words > 0; words = words * 7 / 8) {
        for (gc_value cell; !gc_is_null(cell = gc_new(client.mutator, &client.roots[1], gc_array(words)));) {
            gc_init(client.mutator, cell, 0, client_get(0));
            client_set(0, cell);
        }
    }
    run_on_all(come_and_go);
}

static unsigned char *pinned_data;

/* As the kernel would, for a thread that has left to read into it. */
static void write_pinned_data(void *context) {
    (void)context;
    if (pinned_data) ++*pinned_data;
}

SUITE_CASE(threads_may_write_pinned_data_during_a_collection, DEFAULT_SETTINGS) {
    suite_only_if(!suite_abilities().needs_frees);
    open_for(2, (gc_options){.listener = {.pause_begins = write_pinned_data}});
    gc_pin pin;
    EXPECT(gc_pin_add(client.mutator, &pin, gc_new_pinnable(client.mutator, &client.roots[0], gc_blob(64))));
    pinned_data = gc_data(client.mutator, client_get(0), 0);
    gc_collect(client.mutator);
    EXPECT_NUMBERS(*pinned_data, ==, 1);
    gc_pin_remove(client.mutator, &pin);
}

static void *collect_though_cancelled(void *unused) {
    gc_mutator *mutator = gc_mutator_attach(client.heap);
    pthread_cancel(pthread_self());
    gc_collect(mutator);
    gc_mutator_detach(mutator);
    is_done = true;
    pthread_testcancel();
    return unused;
}

static void note_stop(void *context) {
    (void)context;
    sem_post(&is_ready);
}

SUITE_CASE(threads_are_not_cancelled_while_they_wait_in_the_library, DEFAULT_SETTINGS) {
    suite_only_if(!suite_abilities().needs_frees);
    open_for(2, (gc_options){.thread_listener = {.stop_begins = note_stop}});
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, collect_though_cancelled, NULL) == 0);
    /* Without leaving, so that the other has to wait. */
    EXPECT(sem_wait(&is_ready) == 0);
    usleep(20000);
    gc_mutator_leave(client.mutator);
    void *result = NULL;
    EXPECT(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && is_done);
    gc_mutator_enter(client.mutator);
}

/* More than the collector's own threads need for their stacks. */
static _Thread_local volatile char thread_local_bytes[600 * KIB];

static void use_thread_locals(void *context) {
    (void)context;
    thread_local_bytes[0] = thread_local_bytes[sizeof thread_local_bytes - 1];
    is_done = true;
}

SUITE_CASE(threads_of_the_collector_have_room_for_the_programs_thread_locals, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().parallel || suite_abilities().concurrent);
    open_for(1, (gc_options){.thread_listener = {.thread_begins = use_thread_locals}});
    EXPECT(is_done);
}
