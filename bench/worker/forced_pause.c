#include "bench/worker/forced_pause.h"

#include "bench/support/clock.h"

static _Thread_local struct {
    bool timing;
    uint64_t pause_start_ns, move_start_ns, longest_ns, collections;
} forced;

/* By CPU time, as no repeat filters these pauses and one preemption would pass for the longest. A thread that
 * waits for the collector's own spends none, so there it must be the wall clock. */
static uint64_t now_ns(void) {
    const gc_abilities *can = &gc_this_collector()->abilities;
    return clock_read_ns(can->parallel || can->concurrent ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
}

static void on_pause_begins(void *context) {
    (void)context;
    if (forced.timing) forced.pause_start_ns = now_ns();
}

static void on_pause_ends(void *context, const gc_pause *pause) {
    (void)context;
    if (!forced.timing) return;
    const uint64_t length_ns = now_ns() - forced.pause_start_ns;
    if (length_ns > forced.longest_ns) forced.longest_ns = length_ns;
    forced.collections += pause->ends_collection;
}

static void on_move_begins(void *context) {
    (void)context;
    forced.move_start_ns = now_ns();
}

static void on_move_ends(void *context) {
    (void)context;
    forced.pause_start_ns += now_ns() - forced.move_start_ns;
}

void forced_pause_listen(gc_options *options) {
    options->listener = (gc_listener){NULL, on_pause_begins, on_pause_ends};
    options->move_listener = (gc_move_listener){NULL, on_move_begins, on_move_ends};
}

uint64_t forced_pause_take(gc_mutator *mutator, collecting_call *collect, collecting_call *collect_step) {
    forced.timing = true;
    const gc_abilities *can = &gc_this_collector()->abilities;
    if (can->incremental || can->concurrent) {
        /* The first cycle may be half done. */
        while (forced.collections < 2) collect_step(mutator);
    } else {
        collect(mutator);
    }
    return forced.longest_ns;
}
