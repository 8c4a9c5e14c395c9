/* One thread on a path that takes no lock, while another works on the heap. The checked build hides these, as
 * each of its operations takes a look, so they run inlined and under ThreadSanitizer too. */
#include "../support/suite.h"

#include <gclab/gc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static gc_heap *heap;
static atomic_bool is_under_way, is_done;

static void open_heap(gc_options options) {
    suite_only_if(suite_abilities().several_mutators);
    options.max_mutators = 2;
    gc_error error;
    heap = gc_heap_create(&options, &error);
    EXPECT_THAT(heap, "%s", error.message);
}

/* Relaxed, so that ThreadSanitizer takes it for no order between the two threads. */
static bool is_set(atomic_bool *flag) {
    sched_yield();
    return atomic_load_explicit(flag, memory_order_relaxed);
}

static void *allocate_until_done(void *unused) {
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    is_under_way = true;
    while (!is_set(&is_done)) gc_free(mutator, gc_new(mutator, &root, gc_array(40)));
    gc_frame_pop(mutator, &frame);
    gc_mutator_detach(mutator);
    return unused;
}

SUITE_CASE(threads_that_only_allocate_hold_up_no_census, DEFAULT_SETTINGS) {
    open_heap((gc_options){.heap_bytes = 4 * MIB});
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, allocate_until_done, NULL) == 0);
    while (!is_set(&is_under_way)) continue;
    const uint64_t objects = gc_heap_census(heap).objects;
    EXPECT(objects == GC_NOT_MEASURED || objects < MIB);
    is_done = true;
    EXPECT(pthread_join(thread, NULL) == 0);
    gc_heap_destroy(heap);
}

static void *point_from_old_to_young(void *unused) {
    enum { OLD, YOUNG, ROOTS };
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_frame frame;
    gc_root roots[ROOTS];
    gc_frame_push(mutator, &frame, roots, ROOTS);
    EXPECT(!gc_is_null(gc_new(mutator, &roots[OLD], gc_array(1))));
    gc_collect(mutator);
    const gc_value young = gc_new(mutator, &roots[YOUNG], gc_array(1));
    gc_init(mutator, young, 0, gc_from_int(42));
    gc_store(mutator, gc_root_get(mutator, &roots[OLD]), 0, young);
    gc_root_set(mutator, &roots[YOUNG], gc_null());
    atomic_store_explicit(&is_under_way, true, memory_order_relaxed);
    while (!is_set(&is_done)) gc_poll(mutator);
    gc_collect_step(mutator);
    const gc_value kept = gc_load(mutator, gc_root_get(mutator, &roots[OLD]), 0);
    EXPECT_NUMBERS((size_t)gc_to_int(gc_load(mutator, kept, 0)), ==, 42);
    gc_frame_pop(mutator, &frame);
    gc_mutator_detach(mutator);
    return unused;
}

SUITE_CASE(threads_store_while_a_large_object_makes_the_heap_grow, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().resizes);
    open_heap((gc_options){.heap_bytes = MIB, .max_heap_bytes = 64 * MIB});
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, point_from_old_to_young, NULL) == 0);
    while (!is_set(&is_under_way)) continue;
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    EXPECT(!gc_is_null(gc_new(mutator, &root, gc_blob(4 * MIB))));
    gc_frame_pop(mutator, &frame);
    gc_mutator_detach(mutator);
    is_done = true;
    EXPECT(pthread_join(thread, NULL) == 0);
    gc_heap_destroy(heap);
}
