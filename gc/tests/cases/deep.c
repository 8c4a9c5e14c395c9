/* Many roots: deep stacks, long ranges and many sets of globals. */
#include "../support/client.h"

#include <pthread.h>
#include <stdlib.h>

/* The checked build searches for each root, and verifies the heap in each collection. */
#ifdef GCLAB_CHECKED
enum { DEPTH = 2500, ROUNDS = 150 };
#elif SUITE_IS_SLOWED /* and a sanitizer's frames are large */
enum { DEPTH = 8000, ROUNDS = 300 };
#else
enum { DEPTH = 40000, ROUNDS = 1500 };
#endif
/* The unsealed end of a range, twice, and two cards of roots: the one written and one that shares its stamp.
 */
enum { FEW_VISITS = 7000 };

static gc_root *root_at[DEPTH];
static size_t number_at[DEPTH];

static void fill(size_t level, size_t number, bool is_large) {
    const gc_layout layout = gc_tagged(gc_mixed(1, is_large ? 10 * KIB : sizeof number), NUMBERED_TAG);
    const gc_value made = gc_new(client.mutator, root_at[level], layout);
    EXPECT(!gc_is_null(made));
    *(size_t *)gc_data(client.mutator, made, 1) = number_at[level] = number;
    gc_store(client.mutator, made, 0, gc_from_int((intptr_t)number));
}

static gc_value value_at(size_t level) {
    return gc_root_get(client.mutator, root_at[level]);
}

static void expect_numbers(size_t depth) {
    for (size_t level = 0; level < depth; level++)
        EXPECT_NUMBERS(client_number_of(value_at(level)), ==, number_at[level]);
}

/* The value of one root hides in a new object while it is in no root, and then takes another's place. */
static void swap_through_heap(size_t one, size_t other) {
    const gc_value box = client_new(0, suite_random(8) ? gc_array(1) : gc_array(1500));
    gc_init(client.mutator, box, 0, value_at(one));
    gc_root_set(client.mutator, root_at[one], value_at(other));
    gc_root_set(client.mutator, root_at[other], gc_null());
    gc_collect_step(client.mutator);
    gc_root_set(client.mutator, root_at[other], gc_load(client.mutator, client_get(0), 0));
    client_drop(0);
    const size_t number = number_at[one];
    number_at[one] = number_at[other];
    number_at[other] = number;
}

static bool works_in_steps(void) {
    const gc_abilities abilities = suite_abilities();
    return abilities.generational || abilities.incremental;
}

static void shuffle(size_t depth) {
    for (size_t round = 0; round < (works_in_steps() ? ROUNDS / 3 : 5); round++) {
        fill(suite_random(depth), DEPTH + round, round % 50 == 7);
        swap_through_heap(suite_random(depth / 2), depth / 2 + suite_random(depth / 2));
        client_churn(KIB);
    }
    expect_numbers(depth);
}

static uint64_t visits_of_a_step(void) {
    const uint64_t before = gc_heap_work(client.heap).root_visits;
    gc_collect_step(client.mutator);
    return gc_heap_work(client.heap).root_visits - before;
}

/* A minor collection has to read new roots, and again while they hold young objects. */
static void expect_little_work(void) {
    if (!works_in_steps()) return;
    uint64_t total = 0;
    for (int step = 0; step < ROUNDS / 3; step++) {
        const uint64_t visits = visits_of_a_step();
        total += visits;
        if (suite_abilities().generational && step < 3) continue;
        EXPECT_NUMBERS(visits, <, FEW_VISITS);
        fill(0, (size_t)step, false);
    }
    EXPECT_NUMBERS(total, >, 0);
}

__attribute__((noinline)) static void descend(size_t level, size_t depth) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(client.mutator, &frame, &root, 1);
    root_at[level] = &root;
    fill(level, level, false);
    if (level + 1 < depth) {
        descend(level + 1, depth);
        /* Sealed frames are popped, and others take their addresses, with no collection in between. */
        if (level == DEPTH / 2) descend(level + 1, depth - DEPTH / 8);
    } else {
        if (depth == DEPTH) expect_little_work();
        shuffle(depth);
    }
    root_at[level] = NULL;
    gc_frame_pop(client.mutator, &frame);
}

static void expect_nothing_left(void) {
    gc_collect(client.mutator);
    if (client_finds_all_garbage()) EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 0);
}

static void *descend_in_new_heap(void *unused) {
    client_open((gc_options){.heap_bytes = 16 * MIB});
    descend(0, DEPTH);
    expect_nothing_left();
    return unused;
}

/* On a thread, since an emulator gives the first one only a small stack. */
SUITE_CASE(a_deep_stack_is_scanned_once_and_any_frame_may_be_written, EVERY_CHOICE) {
    pthread_attr_t roomy;
    pthread_t thread;
    EXPECT(pthread_attr_init(&roomy) == 0 && pthread_attr_setstacksize(&roomy, 16 * MIB) == 0);
    EXPECT(pthread_create(&thread, &roomy, descend_in_new_heap, NULL) == 0 &&
           pthread_join(thread, NULL) == 0);
}

static gc_root *reallocate(gc_range *range, gc_root *roots, size_t capacity) {
    roots = realloc(roots, capacity * sizeof *roots);
    EXPECT(roots);
    gc_range_move(client.mutator, range, roots, capacity);
    for (size_t i = 0; i < capacity && i < DEPTH; i++) root_at[i] = &roots[i];
    return roots;
}

SUITE_CASE(a_range_grows_moves_and_shrinks, EVERY_CHOICE) {
    client_open((gc_options){.heap_bytes = 16 * MIB});
    gc_range range;
    gc_root *roots = NULL;
    gc_range_add(client.mutator, &range, roots, 0);
    for (size_t length = 0, capacity = 0; length < DEPTH; length++) {
        if (length == capacity) roots = reallocate(&range, roots, capacity = 2 * capacity + 1);
        roots[length].word = 0xd0d0d0d0d0;
        gc_range_resize(client.mutator, &range, length + 1);
        EXPECT(gc_is_null(value_at(length)));
        fill(length, length, false);
    }
    expect_little_work();
    shuffle(DEPTH);
    gc_range_resize(client.mutator, &range, DEPTH / 4);
    gc_range_resize(client.mutator, &range, DEPTH);
    for (size_t level = DEPTH / 4; level < DEPTH; level++) fill(level, 3 * level, false);
    roots = reallocate(&range, roots, 64 * (size_t)DEPTH);
    shuffle(DEPTH);
    gc_range_resize(client.mutator, &range, 10);
    EXPECT_NUMBERS(gc_range_length(client.mutator, &range), ==, 10);
    gc_collect(client.mutator);
    if (client_finds_all_garbage()) EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, 10);
    expect_numbers(10);
    gc_range_remove(client.mutator, &range);
    free(roots);
    expect_nothing_left();
}

/* With a search for each, it would take 10^11 steps, and the case would be stopped as hung. */
SUITE_CASE(many_sets_of_globals_are_removed_in_linear_time, DEFAULT_SETTINGS) {
    enum { SETS = 500000, KEPT = 1000 };
    static gc_globals sets[SETS];
    static gc_root roots[SETS];
    client_open((gc_options){.heap_bytes = 2 * MIB});
    for (size_t i = 0; i < SETS; i++) {
        gc_globals_add(client.mutator, &sets[i], &roots[i], 1);
        if (i % KEPT == 0) gc_root_set(client.mutator, &roots[i], client_new_numbered(0, i));
    }
    client_drop(0);
    for (size_t first = 0; first < 2; first++)
        for (size_t i = first; i < SETS; i += 2)
            if (i % KEPT) gc_globals_remove(client.mutator, &sets[i]);
    gc_collect(client.mutator);
    for (size_t i = 0; i < SETS; i += KEPT) {
        EXPECT_NUMBERS(client_number_of(gc_root_get(client.mutator, &roots[i])), ==, i);
        gc_globals_remove(client.mutator, &sets[i]);
    }
    expect_nothing_left();
}
