/* What a heap tells about itself. The mirror holds every case to the pairing of pauses and to the budget. */
#include "../support/random_mutator.h"
#include "../support/shapes.h"

#include <string.h>
#include <sys/mman.h>

static gc_work *shared_work;

static void run_and_share_work(void) {
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = random_mutator_heap_bytes(2 * MIB)});
    random_mutator_run(&heap,
                       (random_plan){.operations = 30000, .live_bytes = 200 * KIB, .never_collects = true});
    *shared_work = gc_heap_work(heap.heap);
}

/* What a conservative collector keeps depends on where things happen to lie, and when a concurrent one
 * ends a cycle on the schedule. */
SUITE_CASE(work_counters_repeat_exactly, EVERY_CHOICE) {
    suite_only_if(!suite_abilities().conservative && !suite_abilities().concurrent);
    shared_work = mmap(NULL, sizeof *shared_work, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(shared_work != MAP_FAILED);
    gc_work works[2];
    for (size_t i = 0; i < 2; i++) {
        /* Puts the second heap at another address. */
        EXPECT(mmap(NULL, 37 * MIB + 12 * KIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
        suite_outcome outcome;
        suite_isolate(run_and_share_work, &outcome);
        EXPECT_THAT(outcome.status == 0, "the run failed: %s", outcome.errors);
        works[i] = *shared_work;
    }
    EXPECT_NUMBERS(works[0].collections, ==, works[1].collections);
    EXPECT_NUMBERS(works[0].traced_bytes, ==, works[1].traced_bytes);
    EXPECT(memcmp(&works[0], &works[1], sizeof *works) == 0);
}

static bool did(uint64_t amount) {
    return amount > 0 && amount != GC_NOT_MEASURED;
}

SUITE_CASE(work_counters_agree_with_the_abilities, EVERY_CHOICE) {
    const gc_abilities abilities = suite_abilities();
    const bool traces = abilities.reclaims_cycles && !abilities.needs_frees && !abilities.outside_budget;
    mirror heap;
    mirror_open(&heap, 2 * MIB);
    grow_list(&heap, 0, 2000);
    make_old(&heap);
    new_in_slot(&heap, 0, 1, node_layout());
    mirror_step(&heap);

    const gc_work work = gc_heap_work(heap.heap);
    EXPECT(did(work.count_updates) == abilities.counts_references);
    EXPECT(abilities.moves_objects || !did(work.copied_bytes));
    EXPECT(abilities.generational || abilities.counts_references || !did(work.promoted_bytes));
    EXPECT(!abilities.generational || did(work.remembered_peak));
    EXPECT(!traces || did(work.collections));
    EXPECT(!did(work.forced_collections));
    if (heap.held_to_budget) EXPECT_NUMBERS(work.peak_footprint_bytes, >=, heap.allocated.bytes);

    /* A full collection may pass over the graph a few times, but never over less than all of it. */
    mirror_collect(&heap);
    EXPECT(did(gc_heap_work(heap.heap).multi_step_pauses) == abilities.incremental);
    if (traces && work.traced_bytes != GC_NOT_MEASURED) {
        const uint64_t traced = gc_heap_work(heap.heap).traced_bytes - work.traced_bytes;
        EXPECT_NUMBERS(traced, >=, heap.reachable.bytes);
        EXPECT_NUMBERS(traced, <=, 3 * heap.reachable.bytes);
    }
    mirror_close(&heap);
}

SUITE_CASE(dropping_a_long_list_is_reported_as_a_pause, EVERY_CHOICE) {
    suite_only_if(!suite_abilities().outside_budget);
    mirror heap;
    mirror_open(&heap, 16 * MIB);
    grow_list(&heap, 0, 50000);
    const uint64_t pauses = heap.pauses;
    mirror_set(&heap, 0, twin_null());
    mirror_collect(&heap);
    EXPECT_NUMBERS(heap.pauses, >, pauses);
    mirror_close(&heap);
}

SUITE_CASE(the_checked_build_counts_as_the_model_does, EVERY_CHOICE) {
    mirror heap;
    mirror_open(&heap, random_mutator_heap_bytes(2 * MIB));
    for (int round = 0; round < 5; round++) {
        random_mutator_run(&heap, (random_plan){.operations = 1000, .live_bytes = 200 * KIB});
        const gc_census reachable = gc_heap_reachable(heap.heap), allocated = gc_heap_allocated(heap.heap);
        EXPECT_NUMBERS(reachable.objects, ==, heap.reachable.objects);
        EXPECT_NUMBERS(reachable.bytes, ==, heap.reachable.bytes);
        EXPECT_NUMBERS(allocated.objects, ==, heap.allocated.objects);
        EXPECT_NUMBERS(allocated.bytes, ==, heap.allocated.bytes);
    }
    mirror_close(&heap);
}

SUITE_CASE(a_full_collection_sweeps_a_young_large_object_once, EVERY_CHOICE) {
    suite_only_if(suite_abilities().generational);
    mirror heap;
    mirror_open(&heap, 2 * MIB);
    const gc_layout layout = gc_blob(256 * KIB);
    mirror_new(&heap, 0, layout);
    mirror_collect(&heap);
    /* A copying nursery is emptied first, which sweeps it once more. */
    const uint64_t sweeps = gc_heap_work(heap.heap).promoted_bytes ? 2 : 1;
    EXPECT_NUMBERS(gc_heap_work(heap.heap).swept_bytes, ==, sweeps * gc_layout_standard_bytes(layout));
    mirror_close(&heap);
}
