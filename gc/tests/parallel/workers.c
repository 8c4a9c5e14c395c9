/* What only a collector with a pool of workers can get wrong. The heaps here are large enough to be shared
 * out, which most of the common suite's are not. */
#include "../support/client.h"
#include "../support/process_size.h"
#include "gc/parts/memory/poison.h"
#include "gc/parts/parallel/tracer.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TABLE, CHAIN, KEY, NEW, OTHER };
enum { WORKERS = 5, NODES = 24000, KEPT_SHARE = 3, LINKS = 3, EPHEMERONS = 300, PINS = 16 };

static struct {
    atomic_size_t count, open_to_signals;
    pid_t ids[GC_MAX_WORKERS];
} helpers;

static void note_helper(void *context) {
    (void)context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    const int signals[] = {SIGINT, SIGTERM, SIGALRM, SIGUSR1, SIGCHLD, SIGPROF};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        helpers.open_to_signals += !sigismember(&blocked, signals[i]);
    helpers.ids[helpers.count++] = (pid_t)syscall(SYS_gettid);
}

static void yield_now_and_then(void) {
    static _Thread_local uint64_t state;
    state = gc_scramble(state + suite_seed());
    if (state >> 54 == 0) sched_yield();
}

static void open_heap(const char *settings) {
    gc_yield_hook = yield_now_and_then;
    const gc_options options = {
        .heap_bytes = 8 * MIB, .settings = settings, .thread_listener = {.thread_begins = note_helper}};
    gc_error error;
    client.heap = gc_heap_create(&options, &error);
    EXPECT_THAT(client.heap, "%s", error.message);
    client.mutator = gc_mutator_attach(client.heap);
    gc_globals_add(client.mutator, &client.globals, client.roots, CLIENT_ROOTS);
}

static void close_heap(void) {
    gc_globals_remove(client.mutator, &client.globals);
    gc_mutator_detach(client.mutator);
    gc_heap_destroy(client.heap);
}

static gc_parallel_tracer *tracer(void) {
    typedef struct {
        gc_line_heap base;
        gc_parallel_tracer tracer;
    } collector;
    return &((collector *)(void *)client.heap)->tracer;
}

/* Most are small, some span several words of marks, and a few are large. */
static gc_layout node_layout(size_t number) {
    return gc_mixed(LINKS, number % 999 == 0 ? 9000 : number % 33 == 0 ? 1200 : 8 + number % 5 * 8);
}

static gc_value node(size_t number) {
    return gc_load(client.mutator, client_get(TABLE), number);
}

static size_t *number_of(gc_value object) {
    return gc_data(client.mutator, object, LINKS);
}

/* Every node's first link is to node 0, so that workers race for that one. */
static size_t linked_number(size_t number, size_t link) {
    return link ? gc_scramble(number * LINKS + link) % (NODES / KEPT_SHARE) * KEPT_SHARE : 0;
}

/* A random graph in blocks that are a third full. */
static void build_sparse_graph(void) {
    client_new(TABLE, gc_array(NODES));
    for (size_t number = 0; number < NODES; number++) {
        *number_of(client_new(NEW, node_layout(number))) = number;
        gc_store(client.mutator, client_get(TABLE), number, client_get(NEW));
    }
    client_drop(NEW);
    for (size_t number = 0; number < NODES; number++) {
        for (size_t link = 0; link < LINKS; link++)
            gc_store(client.mutator, node(number), link, node(linked_number(number, link)));
        if (number % KEPT_SHARE) gc_store(client.mutator, client_get(TABLE), number, gc_null());
    }
}

/* Each ephemeron's value refers to the next one's key, and the last to the graph. They lie among garbage, so
 * a key is first reached as it is evacuated. */
static void hang_graph_from_ephemerons(void) {
    client_new(CHAIN, gc_array(EPHEMERONS));
    client_set(KEY, client_get(TABLE));
    for (size_t i = 0; i < EPHEMERONS; i++) {
        client_new(NEW, gc_blob(1000));
        client_new(OTHER, gc_array(1));
        gc_init(client.mutator, client_get(OTHER), 0, client_get(KEY));
        client_new_numbered(KEY, i);
        client_new_ephemeron(NEW, client_get(KEY), client_get(OTHER));
        gc_store(client.mutator, client_get(CHAIN), i, client_get(NEW));
    }
    /* These wait for their keys all the while that the graph is traced. */
    client_new(OTHER, gc_array(EPHEMERONS));
    for (size_t i = 0; i < EPHEMERONS; i++) {
        client_new_numbered(NEW, i);
        client_new_ephemeron(NEW, node(i * KEPT_SHARE * 7), client_get(NEW));
        gc_store(client.mutator, client_get(OTHER), i, client_get(NEW));
    }
    client_drop(NEW);
    client_drop(TABLE);
}

static void recover_graph_from_ephemerons(void) {
    const gc_value last = gc_weak_value(client.mutator, gc_load(client.mutator, client_get(CHAIN), 0));
    EXPECT(gc_is_reference(last));
    client_set(TABLE, gc_load(client.mutator, last, 0));
    for (size_t i = 0; i < EPHEMERONS; i++) {
        const gc_value ephemeron = gc_load(client.mutator, client_get(OTHER), i);
        EXPECT_NUMBERS(gc_weak_key(client.mutator, ephemeron).bits, ==, node(i * KEPT_SHARE * 7).bits);
        EXPECT_NUMBERS(client_number_of(gc_weak_value(client.mutator, ephemeron)), ==, i);
    }
}

static uint64_t check_graph_and_sum_hashes(void) {
    uint64_t sum = 0;
    for (size_t number = 0; number < NODES; number += KEPT_SHARE) {
        EXPECT_NUMBERS(*number_of(node(number)), ==, number);
        EXPECT(!(gc_object_of(node(number))->header & GC_HEADER_SPARE));
        for (size_t link = 0; link < LINKS; link++)
            EXPECT_NUMBERS(gc_load(client.mutator, node(number), link).bits, ==,
                           node(linked_number(number, link)).bits);
        sum += number * gc_hash(client.mutator, node(number));
    }
    return sum;
}

static void expect_only_the_graph_to_be_traced(void) {
    gc_census expected = {1, gc_layout_standard_bytes(gc_array(NODES))};
    for (size_t number = 0; number < NODES; number += KEPT_SHARE, expected.objects++)
        expected.bytes += gc_layout_standard_bytes(node_layout(number));
    const uint64_t traced_before = gc_heap_work(client.heap).traced_bytes;
    gc_collect(client.mutator);
    EXPECT_NUMBERS(gc_heap_work(client.heap).traced_bytes - traced_before, ==, expected.bytes);
    EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, expected.objects);
}

/* True if a helper copied something. */
static bool move_a_graph(bool through_ephemerons) {
    build_sparse_graph();
    const uint64_t hashes = check_graph_and_sum_hashes(),
                   copied_before = gc_heap_work(client.heap).copied_bytes;
    gc_pin pins[PINS];
    gc_value pinned[PINS];
    for (size_t i = 0; i < PINS; i++)
        EXPECT(gc_pin_add(client.mutator, &pins[i], pinned[i] = node((i + 1) * KEPT_SHARE * 400)));
    if (through_ephemerons) hang_graph_from_ephemerons();

    bool was_helped = false;
    for (int i = 0; i < 2; i++) {
        gc_collect(client.mutator);
        for (size_t number = 1; number < tracer()->pool.size; number++)
            was_helped |= tracer()->workers[number].evacuator.copied_bytes > 0;
    }
    EXPECT_NUMBERS(gc_heap_work(client.heap).copied_bytes - copied_before, >, NODES / KEPT_SHARE * 32);

    if (through_ephemerons) recover_graph_from_ephemerons();
    EXPECT_NUMBERS(check_graph_and_sum_hashes(), ==, hashes);
    for (size_t i = 0; i < PINS; i++) {
        EXPECT_NUMBERS(node((i + 1) * KEPT_SHARE * 400).bits, ==, pinned[i].bits);
        gc_pin_remove(client.mutator, &pins[i]);
    }
    for (size_t root = CHAIN; root <= OTHER; root++) client_drop(root);
    gc_collect(client.mutator);
    expect_only_the_graph_to_be_traced();
    client_drop(TABLE);
    gc_collect(client.mutator);
    return was_helped;
}

/* Whether a helper gets a processor in time is up to the system, so it goes on until one has. */
static void move_graphs_with_help(const char *settings) {
    open_heap(settings);
    while (!move_a_graph(false)) continue;
    while (!move_a_graph(true)) continue;
    close_heap();
}

SUITE_CASE(helpers_share_in_evacuation, DEFAULT_SETTINGS) {
    move_graphs_with_help("workers=2");
}

SUITE_CASE(helpers_share_what_overflows_their_stacks, DEFAULT_SETTINGS) {
    move_graphs_with_help("workers=5,mark-stack=64");
}

SUITE_CASE(many_workers_finish_on_one_processor, DEFAULT_SETTINGS) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
    open_heap("workers=32");
    move_a_graph(false);
    move_a_graph(true);
    close_heap();
}

typedef struct meeting {
    gc_pool *pool;
    atomic_size_t arrived;
} meeting;

static void wait_for_all(void *context, size_t worker) {
    (void)worker;
    meeting *all = context;
    for (all->arrived++; all->arrived < WORKERS; usleep(100)) gc_pool_offer(all->pool);
}

static bool is_asleep(pid_t thread) {
    char path[64], status[1024] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/status", (int)thread);
    FILE *file = fopen(path, "r");
    EXPECT(file && fread(status, 1, sizeof status - 1, file) > 0 && fclose(file) == 0);
    return strstr(status, "(sleeping)") != NULL;
}

static void wait_for_helpers_to_sleep(void) {
    while (tracer()->pool.sleepers < helpers.count) usleep(100);
    for (size_t i = 0; i < helpers.count; i++)
        while (!is_asleep(helpers.ids[i])) usleep(100);
}

SUITE_CASE(helpers_take_no_signal_and_sleep_until_they_are_offered_work, DEFAULT_SETTINGS) {
    open_heap("workers=5");
    EXPECT_NUMBERS(helpers.count, ==, WORKERS - 1);
    EXPECT_NUMBERS(helpers.open_to_signals, ==, 0);
    for (int round = 0; round < 3; round++) {
        wait_for_helpers_to_sleep();
        meeting all = {.pool = &tracer()->pool};
        gc_pool_run(all.pool, wait_for_all, &all);
        EXPECT_NUMBERS(all.arrived, >=, WORKERS);
    }
    close_heap();
}

SUITE_CASE(a_list_is_not_offered_to_helpers, DEFAULT_SETTINGS) {
    open_heap("workers=2");
    /* In few enough blocks that the sweep is not offered either. */
    for (size_t i = 0; i < 4000; i++) {
        client_new(NEW, gc_array(2));
        client_new(OTHER, gc_blob(8));
        gc_init(client.mutator, client_get(NEW), 0, client_get(CHAIN));
        gc_init(client.mutator, client_get(NEW), 1, client_get(OTHER));
        client_set(CHAIN, client_get(NEW));
    }
    client_drop(NEW);
    client_drop(OTHER);
    gc_collect(client.mutator);
    EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 8000);
    EXPECT_NUMBERS(tracer()->pool.offers, ==, 0);
    close_heap();
}

SUITE_CASE(the_child_of_a_fork_collects_alone, DEFAULT_SETTINGS) {
    open_heap("workers=3");
    wait_for_helpers_to_sleep();
    const pid_t child = fork();
    if (child == 0) {
        EXPECT(!move_a_graph(true));
        close_heap();
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    close_heap();
}

SUITE_CASE(a_refusal_of_threads_is_named, DEFAULT_SETTINGS) {
    suite_only_if(!gc_is_poisoning());
    /* Room for the heap, and not for so many stacks. */
    const size_t bytes = process_bytes(MAPPED) + 100 * MIB;
    struct rlimit limit = {bytes, bytes};
    EXPECT(setrlimit(RLIMIT_AS, &limit) == 0 && getrlimit(RLIMIT_AS, &limit) == 0);
    suite_only_if(limit.rlim_cur == bytes); /* an emulator ignores it */
    gc_error error;
    EXPECT(!gc_heap_create(&(gc_options){.heap_bytes = 2 * MIB, .settings = "workers=256"}, &error));
    EXPECT_THAT(strstr(error.message, "cannot start its threads"), "it said: %s", error.message);
}

/* They cover many times the stretches that a pad holds, so marks must survive both eviction and closing. */
SUITE_CASE(small_rings_off_a_table_are_marked_whole, DEFAULT_SETTINGS) {
    enum { RINGS = 1500, RING_NODES = 12 };
    open_heap("workers=2");
    client_new(TABLE, gc_array(RINGS));
    uint64_t bytes = gc_layout_standard_bytes(gc_array(RINGS));
    for (size_t ring = 0; ring < RINGS; ring++) {
        for (size_t i = 0; i < RING_NODES; i++) {
            const gc_layout layout = gc_mixed(1, (ring + i) % 97 ? 24 : 1500);
            bytes += gc_layout_standard_bytes(layout);
            const gc_value added = client_new(NEW, layout);
            if (i == 0) client_set(OTHER, added);
            gc_init(client.mutator, added, 0, gc_load(client.mutator, client_get(TABLE), ring));
            gc_store(client.mutator, client_get(TABLE), ring, added);
        }
        gc_store(client.mutator, client_get(OTHER), 0, client_get(NEW));
    }
    const uint64_t traced_before = gc_heap_work(client.heap).traced_bytes;
    gc_collect(client.mutator);
    EXPECT_NUMBERS(gc_heap_work(client.heap).traced_bytes - traced_before, ==, bytes);
    EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 1 + RINGS * RING_NODES);
    close_heap();
}

/* No collection comes while these build, so values need no roots. */
static gc_value new_tree(unsigned depth) {
    const gc_value left = depth ? new_tree(depth - 1) : gc_null(),
                   right = depth ? new_tree(depth - 1) : gc_null();
    const gc_value node = client_new(NEW, gc_array(2));
    gc_init(client.mutator, node, 0, left);
    gc_init(client.mutator, node, 1, right);
    return node;
}

static size_t percent_traced_in_order(void) {
    EXPECT_NUMBERS(gc_heap_work(client.heap).collections, ==, 0);
    gc_collect(client.mutator);
    const gc_tracing_worker *worker = &tracer()->workers[0];
    return 100 * worker->batches_in_order / worker->batches;
}

SUITE_CASE(depth_first_is_kept_for_what_lies_in_order, DEFAULT_SETTINGS) {
    enum { DEPTH = 15, PAYLOAD_DEPTH = 3, ENTRIES = 1 << 13, PAYLOAD = 2 };
    open_heap("workers=1");
    client_set(CHAIN, new_tree(DEPTH));
    client_set(TABLE, new_tree(PAYLOAD_DEPTH));
    client_set(KEY, new_tree(DEPTH));
    EXPECT_NUMBERS(percent_traced_in_order(), >=, 90);
    close_heap();

    /* A search tree of entries in no order, each of which lies just after its payload. */
    static gc_value entries[ENTRIES];
    open_heap("workers=1");
    for (size_t i = 0; i < ENTRIES; i++) {
        const gc_value payload = new_tree(PAYLOAD_DEPTH);
        const size_t other = suite_random(i + 1);
        entries[i] = entries[other];
        entries[other] = client_new(NEW, gc_array(PAYLOAD + 1));
        gc_init(client.mutator, entries[other], PAYLOAD, payload);
    }
    for (size_t i = 1; i < ENTRIES; i++) gc_store(client.mutator, entries[(i - 1) / 2], i % 2, entries[i]);
    client_set(TABLE, entries[0]);
    EXPECT_NUMBERS(percent_traced_in_order(), <=, 20);
    close_heap();
}
