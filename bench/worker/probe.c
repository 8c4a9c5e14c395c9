/* A checked worker's workloads are compiled with gc_new renamed, so that they come through this file. */
#undef gc_new

#include "bench/worker/probe.h"

#include "bench/worker/exchange.h"
#include "bench/worker/execute.h"
#include "bench/worker/forced_pause.h"
#include "bench/worker/measurement.h"

/* A workload's hooks could carry this, but gc_new cannot. */
static struct {
    const worker_job *job;
    worker_result *result;
    workload_run run;
    uint64_t requests, allocations, allocated_bytes;
    uint64_t samples, next_sample_bytes;
} state;

_Noreturn static void time_collection(void) {
    state.result->full_pause_ns = forced_pause_take(state.run.mutator, gc_collect, gc_collect_step);
    exchange_answer_and_exit(state.result);
}

static void time_collection_if_at(peak_place place) {
    const worker_job *job = state.job;
    if (job->task == JOB_FULL_PAUSE && place.kind == job->peak.kind && place.number == job->peak.number)
        time_collection();
}

static uint64_t sample_live_bytes(peak_place place) {
    gc_collect(state.run.mutator);
    const uint64_t live_bytes = gc_heap_census(state.run.heap).bytes;
    if (live_bytes >= state.result->peak_live_bytes) {
        state.result->peak_live_bytes = live_bytes;
        state.result->peak = place;
    }
    return live_bytes;
}

/* A collection here breaks no promise: the workload never goes on, and all that it holds is in its roots. */
static void on_request_done(workload_run *run) {
    (void)run;
    time_collection_if_at((peak_place){PEAK_AFTER_REQUEST, ++state.requests});
}

static void on_region_begins(workload_run *run) {
    (void)run;
    state.requests = 0;
}

static void on_work_done(workload_run *run) {
    (void)run;
    const peak_place end = {PEAK_AT_END, 0};
    time_collection_if_at(end);
    if (state.job->task != JOB_FIND_PEAK) return;
    sample_live_bytes(end);
    exchange_answer_and_exit(state.result);
}

#ifdef GCLAB_CHECKED
/* Live data grows no faster than allocation, so the declared peak cannot be reached before what is missing
 * from it has been allocated. The least step grows, in case the workload stays just short of it. */
static void search_before(peak_place place) {
    enum { STEPS = 32 };
    if (state.allocated_bytes < state.next_sample_bytes) return;
    const uint64_t declared_bytes = state.job->peak_live_bytes, live_bytes = sample_live_bytes(place);
    if (peak_is_reached(live_bytes, declared_bytes)) exchange_answer_and_exit(state.result);
    const uint64_t least_step = declared_bytes / STEPS * (1 + state.samples++ / STEPS);
    const uint64_t missing = declared_bytes - declared_bytes / STEPS - live_bytes;
    state.next_sample_bytes = state.allocated_bytes + (missing > least_step ? missing : least_step);
}

gc_value probe_gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout);
gc_value probe_gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    if (state.job) {
        const peak_place place = {PEAK_BEFORE_ALLOCATION, ++state.allocations};
        time_collection_if_at(place);
        if (state.job->task == JOB_FIND_PEAK) search_before(place);
        state.allocated_bytes += gc_layout_standard_bytes(layout);
    }
    return gc_new(mutator, root, layout);
}
#endif

void probe(const worker_job *job, const workload *program, const workload_input *input,
           worker_result *result) {
    gc_options options = measurement_options(job);
    forced_pause_listen(&options);
    gc_heap *heap = execute_create_heap(&options, result);
    if (!heap) return;
    state.job = job;
    state.result = result;
    state.run = (workload_run){.heap = heap,
                               .mutator = gc_mutator_attach(heap),
                               .input = input,
                               .request_done = on_request_done,
                               .work_done = on_work_done,
                               .region_begins = on_region_begins};
    const workload_outcome outcome = program->run(&state.run);
    if (outcome == WORKLOAD_CANNOT_RUN) exchange_give_up(&state.run.fault);
    const bool ran_short = outcome == WORKLOAD_OUT_OF_MEMORY;
    result->status = ran_short ? RUN_OUT_OF_MEMORY : RUN_WRONG_RESULT;
    gc_error_set(&result->reason, GC_ERROR_SYSTEM, "%s before the place where most is live",
                 ran_short ? "the heap was full" : "the workload ended");
}
