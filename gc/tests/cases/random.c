/* The core of the suite. These cases also run on the inlined fast paths. */
#include "../support/random_mutator.h"

/* The checked build is several times slower. */
static size_t scaled(size_t operations) {
    return mirror_is_checked() ? operations / 2 : operations;
}

static void run(gc_options options, random_plan plan) {
    mirror heap;
    options.heap_bytes = random_mutator_heap_bytes(options.heap_bytes);
    options.check = mirror_is_checked();
    mirror_open_with(&heap, options);
    random_mutator_run(&heap, plan);
    /* A long run in which nothing died would have tested little. */
    if (plan.uses_everything && !plan.never_collects && !options.stress_interval &&
        suite_abilities().weak_objects && !suite_abilities().conservative)
        EXPECT_NUMBERS(heap.finalized, >, 0);
    mirror_close(&heap);
}

SUITE_CASE(random_with_collections_asked_for, EVERY_SETTING) {
    run((gc_options){.heap_bytes = 2 * MIB},
        (random_plan){.operations = scaled(20000), .live_bytes = 200 * KIB});
}

SUITE_CASE(random_paced_by_the_collector, EVERY_SETTING) {
    run((gc_options){.heap_bytes = 3 * MIB / 2},
        (random_plan){.operations = scaled(60000), .live_bytes = 200 * KIB, .never_collects = true});
}

SUITE_CASE(random_under_stress, EVERY_SETTING) {
    suite_only_if(mirror_is_checked());
    run((gc_options){.heap_bytes = 2 * MIB, .stress_interval = 1, .stress_seed = suite_seed()},
        (random_plan){.operations = 400, .live_bytes = 100 * KIB});
}

static void run_at_the_edge(bool uses_everything) {
    mirror heap;
    mirror_open(&heap, MIB);
    /* With nothing held back, the live data alone might never fill the heap. */
    const size_t ballast_root = MIRROR_FIRST_ROOTS;
    gc_frame frame;
    gc_root roots[1];
    mirror_push(&heap, &frame, roots, 1);
    mirror_new(&heap, ballast_root, gc_blob(heap.heap_bytes / 8));
    random_mutator_run(&heap, (random_plan){.operations = scaled(6000),
                                            .live_bytes = SIZE_MAX,
                                            .may_run_out = true,
                                            .often_large = true,
                                            .uses_everything = uses_everything});
    mirror_pop(&heap, &frame, 1);
    mirror_close(&heap);
}

SUITE_CASE(random_at_the_edge_of_memory, EVERY_SETTING) {
    run_at_the_edge(false);
}

SUITE_CASE(random_use_of_everything, EVERY_SETTING) {
    run((gc_options){.heap_bytes = 2 * MIB},
        (random_plan){.operations = scaled(20000), .live_bytes = 100 * KIB, .uses_everything = true});
}

SUITE_CASE(random_use_of_everything_paced_by_the_collector, EVERY_CHOICE) {
    run((gc_options){.heap_bytes = 3 * MIB / 2}, (random_plan){.operations = scaled(30000),
                                                               .live_bytes = 100 * KIB,
                                                               .never_collects = true,
                                                               .uses_everything = true});
}

SUITE_CASE(random_use_of_everything_under_stress, EVERY_CHOICE) {
    suite_only_if(mirror_is_checked());
    run((gc_options){.heap_bytes = 2 * MIB,
                     .stress_interval = 1 + suite_random(3),
                     .stress_seed = suite_seed()},
        (random_plan){.operations = 800, .live_bytes = 50 * KIB, .uses_everything = true});
}

SUITE_CASE(random_use_of_everything_at_the_edge_of_memory, EVERY_CHOICE) {
    run_at_the_edge(true);
}

SUITE_CASE(random_use_of_everything_under_deep_stacks, EVERY_CHOICE) {
    run((gc_options){.heap_bytes = 2 * MIB}, (random_plan){.operations = scaled(8000),
                                                           .live_bytes = 200 * KIB,
                                                           .deep_stacks = true,
                                                           .uses_everything = true});
}

/* The live data rises to more than the heap starts with, and falls again. */
SUITE_CASE(random_use_of_everything_in_a_heap_that_resizes, EVERY_CHOICE) {
    suite_only_if(suite_abilities().resizes);
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = MIB,
                                         .max_heap_bytes = random_mutator_heap_bytes(16 * MIB),
                                         .headroom_percent = 20 + (unsigned)suite_random(200),
                                         .check = mirror_is_checked()});
    for (size_t round = 0; round < 4; round++) {
        const bool rises = round % 2 == 0;
        random_mutator_run(&heap, (random_plan){.operations = scaled(rises ? 4000 : 2000),
                                                .live_bytes = rises ? 2 * MIB : 50 * KIB,
                                                .often_large = rises,
                                                .uses_everything = true});
    }
    mirror_close(&heap);
}
