/* How an incremental collector spaces its steps, counted in allocations and not in time. */
#include "../support/shapes.h"

enum { RING };

/* Slots that are rewritten during a cycle point to black objects, so scanning them is work that traces
 * little. */
SUITE_CASE(steps_stay_apart_among_slots_that_lead_nowhere_new, DEFAULT_SETTINGS) {
    enum { SLOTS = 64 * 1024, MESSAGE_BYTES = 1016, WINDOW = 256, WARM_UP_CYCLES = 2, CYCLES = 5 };
    suite_only_if(suite_abilities().incremental && !suite_abilities().concurrent);
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 160 * MIB});
    mirror_new(&heap, RING, gc_array(SLOTS));
    uint64_t most_steps = 0;
    for (size_t slot = 0; heap.collections < CYCLES;) {
        const uint64_t before = heap.pauses_by_cause[GC_CAUSE_MARK_STEP];
        for (size_t i = 0; i < WINDOW; i++) new_in_slot(&heap, RING, slot++ % SLOTS, gc_blob(MESSAGE_BYTES));
        const uint64_t steps = heap.pauses_by_cause[GC_CAUSE_MARK_STEP] - before;
        if (heap.collections >= WARM_UP_CYCLES && steps > most_steps) most_steps = steps;
    }
    EXPECT_NUMBERS(most_steps, >, 0);
    EXPECT_NUMBERS(most_steps, <=, 6); /* paced by bytes traced, ten or more */
    mirror_close(&heap);
}
