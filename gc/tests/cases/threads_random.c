/* The random mutator on several threads. These cases also run on the inlined fast paths. */
#include "../support/crowd.h"

#include <gclab/gc.h>
#include <gclab/inline/races.h>
#include <inttypes.h>
#include <stdio.h>

#if defined(GCLAB_CHECKED)
enum { SLOWDOWN = 12 };
#elif defined(GC_SANITIZES_THREADS)
enum { SLOWDOWN = 4 };
#else
enum { SLOWDOWN = 1 };
#endif

static void run(crowd_plan plan) {
    plan.operations /= SLOWDOWN;
    gc_heap *heap = crowd_open(plan);
    crowd_run(heap, plan);
    gc_heap_destroy(heap);
}

SUITE_CASE(threads_random_with_collections_asked_for, EVERY_SETTING) {
    run((crowd_plan){.threads = 3, .operations = 150000, .plants = 256});
}

SUITE_CASE(threads_random_paced_by_the_collector, EVERY_CHOICE) {
    suite_only_if(suite_abilities().several_mutators);
    run((crowd_plan){.threads = 2, .operations = 600000, .plants = 1024, .never_collects = true});
}

SUITE_CASE(threads_random_alone_with_those_of_the_collector, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().parallel || suite_abilities().concurrent);
    run((crowd_plan){.threads = 1, .operations = 1200000, .plants = 8192, .never_collects = true});
}

SUITE_CASE(threads_random_in_a_crowd, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().several_mutators);
    run((crowd_plan){.threads = 12, .operations = 200000, .plants = 128});
}

SUITE_CASE(threads_random_in_a_heap_that_resizes, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().several_mutators && suite_abilities().resizes);
    run((crowd_plan){.threads = 4, .operations = 300000, .plants = 2048, .resizes = true});
}

SUITE_CASE(threads_random_with_pages_kept, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().several_mutators);
    run((crowd_plan){.threads = 2,
                     .operations = 100000,
                     .plants = 256,
                     .options = {.keep_pages = true, .spare_bytes = MIB}});
}

#ifdef GCLAB_CHECKED
SUITE_CASE(threads_random_under_stress, DEFAULT_SETTINGS) {
    suite_only_if(suite_abilities().several_mutators);
    run((crowd_plan){.threads = 3,
                     .operations = 20000,
                     .plants = 64,
                     .options = {.stress_interval = 3, .stress_seed = suite_seed()}});
}
#endif

/* In rounds, each with a heap and a crowd of its own, where a process may have several heaps. */
SUITE_CASE(threads_soak, DEFAULT_SETTINGS) {
    enum { ROUND_OPERATIONS = 4000000 };
    const uint64_t wanted = suite_soak_operations();
    suite_only_if(wanted > 0);
    uint64_t done = 0, collections = 0, rounds = 0;
    for (; done < wanted; rounds++) {
        const bool is_last = suite_abilities().single_heap || wanted - done < ROUND_OPERATIONS;
        const crowd_plan plan = {
            .threads = rounds % 8 == 7 ? CROWD_MAX_THREADS : 1 + (unsigned)((rounds + 1) % 4),
            .operations = is_last ? wanted - done : ROUND_OPERATIONS,
            .plants = (size_t)256 << suite_random(6),
            .never_collects = suite_random(2),
            .resizes = suite_abilities().resizes && suite_random(4) == 0,
        };
        gc_heap *heap = crowd_open(plan);
        done += crowd_run(heap, plan);
        collections += gc_heap_work(heap).collections;
        gc_heap_destroy(heap);
    }
    printf("%s: %" PRIu64 " operations checked in %" PRIu64 " rounds, over %" PRIu64 " collections\n",
           gc_this_collector()->name, done, rounds, collections);
}
