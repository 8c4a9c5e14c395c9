#include "bench/run/launch/full_pause.h"

#include "bench/run/launch/program_run.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "workloads/replay/program.h"

#include <inttypes.h>
#include <stdlib.h>

static bool collects_whole_heap(const gc_abilities *abilities) {
    return abilities->reclaims_cycles && !abilities->needs_frees && !abilities->outside_budget;
}

typedef struct errand {
    const char *build;
    bool checked; /* the collector's code is the same, and gclab sees each allocation */
    json_t *environment;
    uint64_t deadline_ns;
} errand;

static bool ask(errand how, const worker_job *job, worker_result *result, gc_error *error) {
    if (!worker_ask(how.build, how.checked, job, how.environment, worker_time_until(how.deadline_ns), result,
                    error))
        return false;
    return result->status == RUN_OK || GC_FAIL(error, GC_ERROR_SYSTEM, "%s", result->reason.message);
}

/* A conservative collector does not know how much is live. */
static bool choose_precise_collector(collector_choice *choice, gc_error *error) {
    const text_list *names = catalog_collector_names();
    for (size_t i = 0; i < names->count; i++) {
        const gc_collector *each = catalog_collector(names->items[i], error);
        if (!each) return false;
        if (collects_whole_heap(&each->abilities) && !each->abilities.conservative)
            return collector_choose(names->items[i], choice, error);
    }
    return GC_FAIL(error, GC_ERROR_SYSTEM, "this gclab has no precise collector to find the peak with");
}

/* The end comes first: a workload that is still at its peak there has the aged heap of a long run. */
static bool search(const run_request *request, worker_job job, uint64_t deadline_ns, peak_place *place,
                   gc_error *error) {
    collector_choice scout;
    if (!choose_precise_collector(&scout, error)) return false;
    job.task = JOB_FIND_PEAK;
    job.peak_live_bytes = request->workload->peak_live_bytes;
    job.heap_bytes = heap_size_bytes((heap_size){.multiple = 3}, job.peak_live_bytes);
    job.max_heap_bytes = job.spare_bytes = 0;
    snprintf(job.collector_settings, JOB_TEXT_BYTES, "%s", scout.settings_text);
    worker_result result;
    errand how = {.build = scout.build, .deadline_ns = deadline_ns};
    bool found = ask(how, &job, &result, error);
    how.checked = true;
    if (found && !peak_is_reached(result.peak_live_bytes, job.peak_live_bytes))
        found = ask(how, &job, &result, error);
    if (found) *place = result.peak;
    collector_choice_free(&scout);
    return found;
}

/* A built-in workload is searched once in a process. */
static bool find_peak(const run_request *request, const worker_job *job, uint64_t deadline_ns,
                      peak_place *place, gc_error *error) {
    const replay_facts *facts = request->workload->facts;
    if (facts) {
        *place = (peak_place){facts->peak_request ? PEAK_AFTER_REQUEST : PEAK_AT_END, facts->peak_request};
        return true;
    }
    static json_t *known;
    if (!known) known = memory_require(json_object());
    char *key = text_format("%s %s %" PRIu64, job->workload, job->workload_settings, job->seed);
    const json_t *earlier = json_object_get(known, key);
    const uint64_t allocation = (uint64_t)json_integer_value(earlier);
    *place = (peak_place){allocation ? PEAK_BEFORE_ALLOCATION : PEAK_AT_END, allocation};
    const bool found = earlier || search(request, *job, deadline_ns, place, error);
    if (found) json_object_set_new(known, key, json_integer((json_int_t)place->number));
    free(key);
    return found;
}

static bool measure_program(const run_request *request, worker_job job, uint64_t *pause_ns, gc_error *error) {
    const program_order order = {request->workload->ready, request->collector, true, request->environment};
    job.task = JOB_FULL_PAUSE;
    job.peak = (peak_place){PEAK_BEFORE_ALLOCATION, order.program->survey.peak_allocation};
    /* It allocates nothing. */
    if (job.peak.number == 0) return true;
    worker asked;
    if (!program_run_start(&asked, &order, &job, NULL, launch_timeout_ns(request), error)) return false;
    const worker_answer answer = program_run_finish(&asked, &order);
    free(answer.exchange);
    if (answer.result.status != RUN_OK)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "%s", answer.result.reason.message);
    *pause_ns = answer.result.full_pause_ns;
    return true;
}

static bool measure(const run_request *request, worker_job job, uint64_t deadline_ns, uint64_t *pause_ns,
                    gc_error *error) {
    if (request->workload->ready) return measure_program(request, job, pause_ns, error);
    if (!find_peak(request, &job, deadline_ns, &job.peak, error)) return false;
    job.task = JOB_FULL_PAUSE;
    const errand how = {.build = request->collector->build,
                        .checked = job.peak.kind == PEAK_BEFORE_ALLOCATION,
                        .environment = request->environment,
                        .deadline_ns = deadline_ns};
    worker_result result;
    if (!ask(how, &job, &result, error)) return false;
    *pause_ns = result.full_pause_ns;
    return true;
}

void full_pause_add(const run_request *request, const worker_job *job, uint64_t deadline_ns,
                    run_record *record) {
    if (record->pass != PASS_TIMING || record->status != RUN_OK || record->checked ||
        record->full_collections != 0 || !collects_whole_heap(&record->abilities))
        return;
    gc_error error;
    if (!measure(request, *job, deadline_ns, &record->full_pause_ns, &error) && clock_now_ns() < deadline_ns)
        message_warning("cannot time a full collection of %s on %s: %s", record->collector, record->workload,
                        error.message);
}
