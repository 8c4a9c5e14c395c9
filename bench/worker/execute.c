#include "bench/worker/execute.h"

#include "bench/worker/exchange.h"
#include "bench/worker/meter.h"

#include <inttypes.h>
#include <string.h>

typedef struct execution {
    const workload *program;
    worker_result *result;
    workload_run run;
    bool measuring, called_work_done;
    /* As they stood when the region began. */
    gc_work earlier_work;
    gc_census earlier_allocated;
    struct {
        uint64_t requests, samples;
        double sum_bytes;
    } budget; /* of a heap that resizes */
} execution;

enum { REQUESTS_PER_SAMPLE = 16 };

#define FAIL_RUN(result, new_status, ...)                                                                    \
    do {                                                                                                     \
        if ((result)->status != RUN_OK) break;                                                               \
        (result)->status = (new_status);                                                                     \
        gc_error_set(&(result)->reason, GC_ERROR_SYSTEM, __VA_ARGS__);                                       \
    } while (0)

static void on_pause_begins(void *context) {
    (void)context;
    meter_pause_begins();
}

static void on_pause_ends(void *context, const gc_pause *pause) {
    execution *self = context;
    meter_pause_ends(pause);
    if (!self->run.check || !self->run.audit || !pause->ends_collection) return;
    gc_error fault;
    if (!self->run.audit(&self->run, &fault)) FAIL_RUN(self->result, RUN_WRONG_RESULT, "%s", fault.message);
}

static void on_request_done(workload_run *run) {
    (void)run;
    meter_request_done();
}

static void sample_budget(execution *self) {
    self->budget.sum_bytes += (double)gc_heap_work(self->run.heap).heap_bytes;
    self->budget.samples++;
}

/* By requests and not by time, so that every repeat finds the same. */
static void on_request_done_in_resizing_heap(workload_run *run) {
    execution *self = run->harness;
    meter_request_done();
    if (++self->budget.requests % REQUESTS_PER_SAMPLE == 0) sample_budget(self);
}

static void on_region_begins(workload_run *run) {
    execution *self = run->harness;
    self->earlier_work = gc_heap_work(run->heap);
    self->earlier_allocated = (gc_census){run->allocated_objects, run->allocated_bytes};
    memset(&self->budget, 0, sizeof self->budget);
    meter_start();
}

static void on_clock_stops(workload_run *run) {
    (void)run;
    meter_clock_stops();
}

static void on_clock_resumes(workload_run *run) {
    (void)run;
    meter_clock_resumes();
}

static void subtract_count(uint64_t *count, uint64_t earlier) {
    if (*count != GC_NOT_MEASURED) *count -= earlier;
}

/* The peaks stay those of the whole run: a start-up too must fit in the budget. */
static gc_work work_since(gc_work work, const gc_work *earlier) {
    subtract_count(&work.collections, earlier->collections);
    subtract_count(&work.forced_collections, earlier->forced_collections);
    subtract_count(&work.traced_bytes, earlier->traced_bytes);
    subtract_count(&work.copied_bytes, earlier->copied_bytes);
    subtract_count(&work.swept_bytes, earlier->swept_bytes);
    subtract_count(&work.promoted_bytes, earlier->promoted_bytes);
    subtract_count(&work.barrier_slow_paths, earlier->barrier_slow_paths);
    subtract_count(&work.count_updates, earlier->count_updates);
    return work;
}

static void end_region(execution *self) {
    if (!self->measuring) return;
    self->measuring = false;
    self->result->region = meter_stop();
    self->result->work = work_since(gc_heap_work(self->run.heap), &self->earlier_work);
    if (self->run.request_done == on_request_done_in_resizing_heap) {
        sample_budget(self);
        self->result->typical_heap_bytes = (uint64_t)(self->budget.sum_bytes / (double)self->budget.samples);
    }
    self->result->peak_rss_bytes = meter_peak_rss_bytes();
    self->result->allocated_objects = self->run.allocated_objects - self->earlier_allocated.objects;
    self->result->allocated_bytes = self->run.allocated_bytes - self->earlier_allocated.bytes;
}

static void on_region_ends(workload_run *run) {
    end_region(run->harness);
}

/* What a counting collector holds beyond the reachable bytes is in or behind dead cycles. */
static void count_leaks(execution *self, uint64_t reachable_bytes) {
    const gc_abilities *abilities = &gc_this_collector()->abilities;
    if (!self->program->drops_cycles || !abilities->counts_references || abilities->reclaims_cycles) return;
    gc_collect(self->run.mutator);
    self->result->leaked_bytes = gc_heap_census(self->run.heap).bytes - reachable_bytes;
}

static void on_work_done(workload_run *run) {
    execution *self = run->harness;
    self->called_work_done = true;
    end_region(self);
    count_leaks(self, run->end_live_bytes);
    if (!run->check || !run->input->program) return;
    gc_collect(run->mutator);
    const uint64_t held = gc_heap_census(run->heap).objects;
    if (held != GC_NOT_MEASURED) self->result->end_live_objects = held - run->scaffold_objects;
}

static void judge(execution *self, workload_outcome outcome) {
    worker_result *result = self->result;
    end_region(self);
    if (outcome == WORKLOAD_OUT_OF_MEMORY)
        FAIL_RUN(result, RUN_OUT_OF_MEMORY, "the heap was full after %" PRIu64 " requests",
                 result->region.requests);
    const char *fault = self->run.fault.message;
    if (outcome == WORKLOAD_WRONG_RESULT)
        FAIL_RUN(result, RUN_WRONG_RESULT, "%s",
                 fault[0] ? fault : "the workload read back something else than it had written");
    if (!self->called_work_done) FAIL_RUN(result, RUN_WRONG_RESULT, "the workload never called work_done");
#ifdef GCLAB_CHECKED
    const gc_census seen = gc_heap_allocated(self->run.heap);
    if (result->finished &&
        (seen.objects != self->run.allocated_objects || seen.bytes != self->run.allocated_bytes))
        FAIL_RUN(result, RUN_WRONG_RESULT,
                 "the workload counted %" PRIu64 " objects of %" PRIu64 " bytes, but made %" PRIu64
                 " of %" PRIu64,
                 self->run.allocated_objects, self->run.allocated_bytes, seen.objects, seen.bytes);
#endif
}

gc_heap *execute_create_heap(const worker_job *job, gc_listener listener, gc_move_listener moves,
                             worker_result *result) {
    gc_options options = {.heap_bytes = job->heap_bytes,
                          .settings = job->collector_settings,
                          .check = job->check,
                          .stress_interval = job->stress_interval,
                          .stress_seed = job->stress_interval ? job->seed : 0,
                          .meter_footprint = job->pass == PASS_FOOTPRINT,
                          .keep_pages = true,
                          .move_listener = moves,
                          .spare_bytes = job->spare_bytes,
                          .max_heap_bytes = job->max_heap_bytes};
    if (!job->recording_off) options.listener = listener;
    gc_error fault;
    gc_heap *heap = gc_heap_create(&options, &fault);
    static const run_status statuses[] = {[GC_ERROR_INPUT] = RUN_UNSUPPORTED,
                                          [GC_ERROR_MEMORY] = RUN_OUT_OF_MEMORY,
                                          [GC_ERROR_SYSTEM] = RUN_CRASHED};
    if (!heap) FAIL_RUN(result, statuses[fault.kind], "%s", fault.message);
    return heap;
}

static bool is_supported(const worker_job *job, const workload *program, worker_result *result) {
    const gc_collector *collector = gc_this_collector();
    if (program->needs_weak_objects && !collector->abilities.weak_objects)
        FAIL_RUN(result, RUN_UNSUPPORTED, "%s needs weak references and finalizers, and %s has none",
                 program->name, collector->name);
    if (gc_needs_frees() && !program->gives_free_hints)
        FAIL_RUN(result, RUN_UNSUPPORTED, "%s does not free its objects, and %s reclaims nothing else",
                 program->name, collector->name);
    if (job->max_heap_bytes && !collector->abilities.resizes)
        FAIL_RUN(result, RUN_UNSUPPORTED, "%s does not choose a heap size; give it a fixed heap, such as 3x",
                 collector->name);
    return result->status == RUN_OK;
}

void execute(const worker_job *job, const workload *program, const workload_input *input,
             worker_result *result) {
    if (!is_supported(job, program, result)) return;
    execution self = {.program = program, .result = result};
    gc_heap *heap = execute_create_heap(job, (gc_listener){&self, on_pause_begins, on_pause_ends},
                                        (gc_move_listener){NULL, meter_move_begins, meter_move_ends}, result);
    if (!heap) return;
    self.run = (workload_run){.heap = heap,
                              .mutator = gc_mutator_attach(heap),
                              .input = input,
                              .check = job->check,
                              .harness = &self,
                              .request_done =
                                  job->max_heap_bytes ? on_request_done_in_resizing_heap : on_request_done,
                              .work_done = on_work_done,
                              .region_begins = on_region_begins,
                              .region_ends = on_region_ends,
                              .clock_stops = on_clock_stops,
                              .clock_resumes = on_clock_resumes};
    result->leaked_bytes = result->end_live_objects = GC_NOT_MEASURED;
    self.measuring = true;
    meter_start();
    const workload_outcome outcome = program->run(&self.run);
    if (outcome == WORKLOAD_CANNOT_RUN) exchange_give_up(&self.run.fault);
    self.run.audit = NULL;

    result->ran = true;
    result->finished = outcome == WORKLOAD_OK;
    result->checksum = self.run.checksum;
    judge(&self, outcome);
    /* After a wrong result there may be frames left, and the heap may be unsound. */
    if (result->status == RUN_WRONG_RESULT) return;
    /* A run that stopped early has dropped every root. */
    if (!result->finished) count_leaks(&self, 0);
    gc_mutator_detach(self.run.mutator);
    gc_heap_destroy(heap);
}
