#include "bench/worker/measurement.h"

#include "bench/worker/library.h"
#include "bench/worker/meter.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { REQUESTS_PER_SAMPLE = 16 };

static struct {
    const worker_job *job;
    worker_result *result;
    gc_options theirs;       /* for the listeners */
    _Atomic(gc_heap *) heap; /* null outside the region */
    gc_work earlier_work;    /* as it stood when the region began */
    bool resizes;
} measured;

/* Of a heap that resizes. Apart from the rest, which every thread reads at every request. */
static _Alignas(64) struct { _Atomic uint64_t samples, sum_bytes; } budget;
static _Thread_local uint64_t requests_here;

bool measurement_prepare(const worker_job *job, worker_result *result, gc_error *error) {
    measured.job = job;
    measured.result = result;
    measured.resizes = job->max_heap_bytes != 0;
    result->leaked_bytes = result->end_live_objects = GC_NOT_MEASURED;
    /* Pinned first, so that its memory comes from the node that it runs on. */
    if (CPU_COUNT(&job->cpus) > 0 && sched_setaffinity(0, sizeof job->cpus, &job->cpus) != 0)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot move to the run's processors: %s", strerror(errno));
    return meter_prepare(job, error);
}

bool measurement_supports(const worker_job *job, const char *name, workload_needs needs,
                          worker_result *result) {
    const gc_collector *collector = gc_this_collector();
    if (needs.weak_objects && !collector->abilities.weak_objects)
        RESULT_FAIL(result, RUN_UNSUPPORTED, "%s needs weak references and finalizers, and %s has none", name,
                    collector->name);
    if (needs.several_mutators && !collector->abilities.several_mutators)
        RESULT_FAIL(result, RUN_UNSUPPORTED, "%s runs on several threads here, and %s allows one", name,
                    collector->name);
    if (collector->abilities.needs_frees && !needs.frees)
        RESULT_FAIL(result, RUN_UNSUPPORTED, "%s does not free its objects, and %s reclaims nothing else",
                    name, collector->name);
    if (job->max_heap_bytes && !collector->abilities.resizes)
        RESULT_FAIL(result, RUN_UNSUPPORTED,
                    "%s does not choose a heap size; give it a fixed heap, such as 3x", collector->name);
    return result->status == RUN_OK;
}

gc_options measurement_options(const worker_job *job) {
    return (gc_options){.heap_bytes = job->heap_bytes,
                        .settings = job->collector_settings,
                        .check = job->check,
                        .stress_interval = job->stress_interval,
                        .stress_seed = job->stress_interval ? job->seed : 0,
                        .meter_footprint = job->pass == PASS_FOOTPRINT,
                        .keep_pages = true,
                        .spare_bytes = job->spare_bytes,
                        .max_heap_bytes = job->max_heap_bytes};
}

/* Each defines on_EVENT, which tells the meter and the listener that was there. The meter is the inner one.
 */
#define TELL_THEIRS(listener, event, ...)                                                                    \
    if (measured.theirs.listener.event) measured.theirs.listener.event(__VA_ARGS__)
#define OPENING(listener, event, meter_event)                                                                \
    static void on_##event(void *context) {                                                                  \
        TELL_THEIRS(listener, event, context);                                                               \
        meter_event();                                                                                       \
    }
#define CLOSING(listener, event, meter_event)                                                                \
    static void on_##event(void *context) {                                                                  \
        meter_event();                                                                                       \
        TELL_THEIRS(listener, event, context);                                                               \
    }

OPENING(listener, pause_begins, meter_pause_begins)
OPENING(move_listener, move_begins, meter_move_begins)
CLOSING(move_listener, move_ends, meter_move_ends)
OPENING(thread_listener, stop_begins, meter_stop_begins)
CLOSING(thread_listener, stop_reached, meter_stop_reached)
CLOSING(thread_listener, stop_ends, meter_stop_ends)
OPENING(thread_listener, wait_begins, meter_wait_begins)
OPENING(thread_listener, mutator_attached, meter_mutator_attached)
CLOSING(thread_listener, mutator_detached, meter_mutator_detached)
OPENING(thread_listener, thread_begins, meter_collector_thread_begins)
CLOSING(thread_listener, thread_ends, meter_collector_thread_ends)

static void on_pause_ends(void *context, const gc_pause *pause) {
    meter_pause_ends(pause);
    TELL_THEIRS(listener, pause_ends, context, pause);
}

static void on_wait_ends(void *context, const gc_wait *wait) {
    meter_wait_ends(wait->for_pause, wait->cause);
    TELL_THEIRS(thread_listener, wait_ends, context, wait);
}

void measurement_listen(gc_options *options) {
    measured.theirs = *options;
    options->move_listener = (gc_move_listener){options->move_listener.context, on_move_begins, on_move_ends};
    gc_thread_listener *threads = &options->thread_listener;
    threads->mutator_attached = on_mutator_attached;
    threads->mutator_detached = on_mutator_detached;
    threads->thread_begins = on_thread_begins;
    threads->thread_ends = on_thread_ends;
    threads->stop_begins = on_stop_begins;
    threads->stop_reached = on_stop_reached;
    threads->stop_ends = on_stop_ends;
    if (measured.job->recording_off) return;
    threads->wait_begins = on_wait_begins;
    threads->wait_ends = on_wait_ends;
    options->listener = (gc_listener){options->listener.context, on_pause_begins, on_pause_ends};
}

void measurement_heap_refused(const gc_error *fault, worker_result *result) {
    static const run_status statuses[] = {[GC_ERROR_INPUT] = RUN_UNSUPPORTED,
                                          [GC_ERROR_MEMORY] = RUN_OUT_OF_MEMORY,
                                          [GC_ERROR_SYSTEM] = RUN_CRASHED};
    RESULT_FAIL(result, statuses[fault->kind], "%s", fault->message);
}

void measurement_region_begins(gc_heap *heap) {
    measured.earlier_work = gc_heap_work(heap);
    budget.samples = budget.sum_bytes = requests_here = 0;
    measured.heap = heap;
    meter_start();
}

static void sample_budget(const gc_heap *heap) {
    if (!heap) return;
    budget.sum_bytes += gc_heap_work(heap).heap_bytes;
    budget.samples++;
}

/* By requests and not by time, so that every repeat finds the same. */
void measurement_request_done(void) {
    if (measured.resizes && ++requests_here % REQUESTS_PER_SAMPLE == 0) sample_budget(measured.heap);
    meter_request_done();
}

static void subtract_count(uint64_t *count, uint64_t earlier) {
    if (*count != GC_NOT_MEASURED) *count -= earlier;
}

/* The peaks stay those of the whole run: a start-up too must fit in the budget. */
static gc_work work_since(gc_work work, const gc_work *earlier) {
    subtract_count(&work.collections, earlier->collections);
    subtract_count(&work.forced_collections, earlier->forced_collections);
    subtract_count(&work.multi_step_pauses, earlier->multi_step_pauses);
    subtract_count(&work.traced_bytes, earlier->traced_bytes);
    subtract_count(&work.copied_bytes, earlier->copied_bytes);
    subtract_count(&work.swept_bytes, earlier->swept_bytes);
    subtract_count(&work.promoted_bytes, earlier->promoted_bytes);
    subtract_count(&work.barrier_slow_paths, earlier->barrier_slow_paths);
    subtract_count(&work.count_updates, earlier->count_updates);
    return work;
}

void measurement_region_ends(void) {
    const gc_heap *heap = atomic_exchange(&measured.heap, NULL);
    if (!heap) return;
    worker_result *result = measured.result;
    result->region = meter_stop();
    result->work = work_since(gc_heap_work(heap), &measured.earlier_work);
    if (measured.resizes) {
        sample_budget(heap);
        result->typical_heap_bytes = budget.sum_bytes / budget.samples;
    }
    result->peak_rss_bytes = meter_peak_rss_bytes();
    result->ran = true;
}

void measurement_finish(void) {
    meter_finish();
    library_identify(&measured.result->library);
}
