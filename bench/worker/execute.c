#include "bench/worker/execute.h"

#include "bench/worker/exchange.h"
#include "bench/worker/measurement.h"
#include "bench/worker/meter.h"
#include "workloads/io/count_text.h"

#include <inttypes.h>

typedef struct execution {
    const workload *program;
    worker_result *result;
    workload_run run;
    bool measuring, called_work_done;
    gc_census earlier_allocated; /* as it stood when the region began */
} execution;

static void audit(void *context, const gc_pause *pause) {
    execution *self = context;
    if (!self->run.audit || !pause->ends_collection) return;
    gc_error fault;
    if (!self->run.audit(&self->run, &fault))
        RESULT_FAIL(self->result, RUN_WRONG_RESULT, "%s", fault.message);
}

static void on_request_done(workload_run *run) {
    (void)run;
    measurement_request_done();
}

static void on_region_begins(workload_run *run) {
    execution *self = run->harness;
    self->earlier_allocated = (gc_census){run->allocated_objects, run->allocated_bytes};
    measurement_region_begins(run->heap);
}

static void on_clock_stops(workload_run *run) {
    (void)run;
    meter_clock_stops();
}

static void on_clock_resumes(workload_run *run) {
    (void)run;
    meter_clock_resumes();
}

static void end_region(execution *self) {
    if (!self->measuring) return;
    self->measuring = false;
    measurement_region_ends();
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
        RESULT_FAIL(result, RUN_OUT_OF_MEMORY, "the heap was full after %" PRIu64 " request%s",
                    result->region.requests, plural(result->region.requests));
    const char *fault = self->run.fault.message;
    if (outcome == WORKLOAD_WRONG_RESULT)
        RESULT_FAIL(result, RUN_WRONG_RESULT, "%s",
                    fault[0] ? fault : "the workload read back something else than it had written");
    if (!self->called_work_done) RESULT_FAIL(result, RUN_WRONG_RESULT, "the workload never called work_done");
#ifdef GCLAB_CHECKED
    const gc_census seen = gc_heap_allocated(self->run.heap);
    if (result->finished &&
        (seen.objects != self->run.allocated_objects || seen.bytes != self->run.allocated_bytes))
        RESULT_FAIL(result, RUN_WRONG_RESULT,
                    "the workload counted %" PRIu64 " objects of %" PRIu64 " bytes, but made %" PRIu64
                    " of %" PRIu64,
                    self->run.allocated_objects, self->run.allocated_bytes, seen.objects, seen.bytes);
#endif
}

gc_heap *execute_create_heap(const gc_options *options, worker_result *result) {
    gc_error fault;
    gc_heap *heap = gc_heap_create(options, &fault);
    if (!heap) measurement_heap_refused(&fault, result);
    return heap;
}

void execute(const worker_job *job, const workload *program, const workload_input *input,
             worker_result *result) {
    const unsigned threads = workload_threads(program, input);
    const workload_needs needs = {.several_mutators = threads > 1,
                                  .weak_objects = program->needs_weak_objects,
                                  .frees = program->gives_free_hints};
    if (!measurement_supports(job, program->name, needs, result)) return;
    execution self = {.program = program, .result = result};
    gc_options options = measurement_options(job);
    options.max_mutators = threads;
    if (job->check) options.listener = (gc_listener){.context = &self, .pause_ends = audit};
    measurement_listen(&options);
    gc_heap *heap = execute_create_heap(&options, result);
    if (!heap) return;
    self.run = (workload_run){.heap = heap,
                              .mutator = gc_mutator_attach(heap),
                              .input = input,
                              .check = job->check,
                              .harness = &self,
                              .request_done = on_request_done,
                              .work_done = on_work_done,
                              .region_begins = on_region_begins,
                              .region_ends = on_region_ends,
                              .clock_stops = on_clock_stops,
                              .clock_resumes = on_clock_resumes};
    self.measuring = true;
    measurement_region_begins(heap);
    const workload_outcome outcome = program->run(&self.run);
    if (outcome == WORKLOAD_CANNOT_RUN) exchange_give_up(&self.run.fault);
    self.run.audit = NULL;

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
