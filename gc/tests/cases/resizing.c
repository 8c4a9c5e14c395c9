/* Heaps with a maximum. */
#include "../support/client.h"
#include "../support/process_size.h"

#include <string.h>

enum { LIST, OTHER, NEWEST };
enum { NODE_BYTES = 232, LIVE_BYTES = 12 * MIB };

/* How often a nursery fills says nothing of the heap's size. */
static uint64_t major_collections;

static void count_major(void *context, const gc_pause *pause) {
    (void)context;
    major_collections += pause->ends_collection && pause->cause != GC_CAUSE_MINOR;
}

static void open_resizing(gc_options options) {
    if (!options.listener.pause_ends) options.listener.pause_ends = count_major;
    suite_only_if(suite_abilities().resizes);
    options.heap_bytes = 2 * MIB;
    client_open(options);
}

/* Returns the bytes that it could add to a list. */
static size_t push(size_t root, size_t all_bytes, size_t each_bytes) {
    size_t bytes = 0;
    for (; bytes < all_bytes; bytes += each_bytes) {
        const gc_value made = gc_new(client.mutator, &client.roots[NEWEST], gc_mixed(1, each_bytes));
        if (gc_is_null(made)) break;
        gc_init(client.mutator, made, 0, client_get(root));
        client_set(root, made);
    }
    client_drop(NEWEST);
    return bytes;
}

/* Node by node, so that a false survivor keeps nothing else. */
static size_t drop(size_t root) {
    size_t nodes = 0;
    for (; !gc_is_null(client_get(root)); nodes++) {
        client_set(NEWEST, client_get(root));
        client_set(root, gc_load(client.mutator, client_get(NEWEST), 0));
        gc_store(client.mutator, client_get(NEWEST), 0, gc_null());
    }
    client_drop(NEWEST);
    return nodes;
}

SUITE_CASE(a_heap_follows_its_live_data_up_and_down, EVERY_CHOICE) {
    const size_t resident_before = process_bytes(RESIDENT);
    open_resizing((gc_options){.max_heap_bytes = SUITE_IS_SLOWED ? 256 * MIB : SIZE_MAX});
    const size_t resident_at_start = process_bytes(RESIDENT) - resident_before;
    EXPECT_NUMBERS(push(LIST, LIVE_BYTES, NODE_BYTES), >=, LIVE_BYTES);
    /* It lies above the rest, and must not hold the heap or its tables up. */
    client_new_numbered(OTHER, 42);
    client_churn(2 * LIVE_BYTES);
    const gc_work grown = gc_heap_work(client.heap);
    EXPECT_NUMBERS(grown.heap_bytes, >, LIVE_BYTES);
    EXPECT_NUMBERS(grown.peak_heap_bytes, <, 5 * LIVE_BYTES);
    EXPECT_NUMBERS(major_collections, <, 40);
    EXPECT_NUMBERS(drop(LIST), ==, LIVE_BYTES / NODE_BYTES + 1);
    /* libgc returns a free run that has been idle for two collections, which a false survivor's death
     * restarts. */
    for (int i = 0; i < (suite_abilities().conservative ? 8 : 3); i++) gc_collect(client.mutator);
    const gc_work shrunk = gc_heap_work(client.heap);
    EXPECT_NUMBERS(shrunk.heap_bytes, <, LIVE_BYTES / 2);
    EXPECT_NUMBERS(shrunk.peak_heap_bytes, >=, grown.heap_bytes);
    EXPECT_NUMBERS(client_number_of(client_get(OTHER)), ==, 42);
    if (SUITE_IS_SLOWED) return;
    EXPECT_NUMBERS(resident_at_start, <, 10 * MIB);
    EXPECT_NUMBERS(process_bytes(RESIDENT) - resident_before, <, 12 * MIB);
}

SUITE_CASE(a_heap_shrinks_without_being_asked_to_collect, DEFAULT_SETTINGS) {
    suite_only_if(!SUITE_IS_SLOWED);
    const size_t resident_before = process_bytes(RESIDENT);
    open_resizing((gc_options){.max_heap_bytes = 256 * MIB});
    push(LIST, LIVE_BYTES, NODE_BYTES);
    drop(LIST);
    for (size_t round = 0; process_bytes(RESIDENT) - resident_before > 12 * MIB; round++) {
        EXPECT_NUMBERS(round, <, 80);
        client_churn(LIVE_BYTES);
    }
}

SUITE_CASE(a_heap_grows_for_any_object_and_fails_only_at_its_maximum, DEFAULT_SETTINGS) {
    enum { MOST_BYTES = 32 * MIB };
    open_resizing((gc_options){.max_heap_bytes = MOST_BYTES});
    EXPECT_NUMBERS(push(LIST, 1, MOST_BYTES + 1), ==, 0);
    EXPECT_NUMBERS(gc_heap_work(client.heap).heap_bytes, <=, 4 * MIB);
    size_t bytes = push(LIST, 1, 10 * MIB);
    EXPECT_NUMBERS(bytes, ==, 10 * MIB);
    bytes += push(LIST, 8 * MIB, 100 * KIB);
    EXPECT_NUMBERS(bytes, >=, 18 * MIB);
    bytes += push(LIST, MOST_BYTES, NODE_BYTES);
    EXPECT_NUMBERS(bytes, >, 22 * MIB);
    EXPECT_NUMBERS(bytes, <, MOST_BYTES);
    if (!suite_abilities().single_heap)
        EXPECT_NUMBERS(gc_heap_work(client.heap).peak_heap_bytes, ==, MOST_BYTES);
}

/* Survivors in every block leave free runs that are all too short for what comes next. */
SUITE_CASE(useless_holes_make_a_heap_grow_and_not_collect_in_vain, DEFAULT_SETTINGS) {
    open_resizing((gc_options){.max_heap_bytes = 256 * MIB});
    for (size_t i = 0; i < LIVE_BYTES / 64; i++) push(i % 8 ? OTHER : LIST, 1, 48);
    drop(OTHER);
    gc_collect(client.mutator);
    const uint64_t before = major_collections;
    for (size_t i = 0; i < LIVE_BYTES / 2000; i++) client_new(OTHER, gc_blob(2000));
    EXPECT_NUMBERS(major_collections - before, <, 30);
}

static size_t faults_left_out;

static void clock_stops(void *context) {
    (void)context;
    faults_left_out -= page_faults();
}

static void clock_resumes(void *context) {
    (void)context;
    faults_left_out += page_faults();
}

SUITE_CASE(kept_pages_are_touched_while_the_listener_hears_of_it, DEFAULT_SETTINGS) {
    suite_only_if(!SUITE_IS_SLOWED && !suite_abilities().single_heap);
    open_resizing((gc_options){
        .max_heap_bytes = SIZE_MAX, .keep_pages = true, .move_listener = {NULL, clock_stops, clock_resumes}});
    const size_t before = page_faults();
    for (int round = 0; round < 2; round++) {
        push(LIST, LIVE_BYTES, round ? 100 * KIB : NODE_BYTES);
        client_churn(LIVE_BYTES);
        drop(LIST);
        gc_collect(client.mutator);
    }
    EXPECT_NUMBERS(page_faults() - before - faults_left_out, <=, 200);
}

SUITE_CASE(a_maximum_gives_way_to_a_limit_on_address_space, DEFAULT_SETTINGS) {
    suite_only_if(!SUITE_IS_SLOWED);
    const size_t most_bytes = process_bytes(MAPPED) + 300 * MIB;
    EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){most_bytes, most_bytes}) == 0);
    open_resizing((gc_options){.max_heap_bytes = SIZE_MAX});
    EXPECT_NUMBERS(push(LIST, 2 * LIVE_BYTES, 100 * KIB), >=, 2 * LIVE_BYTES);
}

SUITE_CASE(a_minimum_above_the_maximum_is_refused, DEFAULT_SETTINGS) {
    gc_error error;
    EXPECT(!gc_heap_create(&(gc_options){.heap_bytes = 8 * MIB, .max_heap_bytes = 4 * MIB}, &error));
    EXPECT(strstr(error.message, "more than max_heap_bytes"));
}
