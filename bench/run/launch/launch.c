#include "bench/run/launch/launch.h"

#include "bench/record/machine.h"
#include "bench/run/launch/cpu.h"
#include "bench/run/launch/environment.h"
#include "bench/run/launch/full_pause.h"
#include "bench/run/launch/outcome.h"
#include "bench/run/launch/program_run.h"
#include "bench/run/launch/times.h"
#include "bench/run/misses/events.h"
#include "bench/run/misses/simulation.h"
#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "bench/worker/exchange.h"

#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_NS (600 * NS_PER_SECOND)

struct launch {
    run_request request;
    worker_job job;
    uint64_t deadline_ns; /* for any worker after the first */
    worker worker;
    cpu_grant cpus;
    scratch_file simulation;
};

bool launch_needs_footprint_pass(const collector_choice *collector) {
    return collector->collector->abilities.needs_frees;
}

static bool is_checked(const run_request *request) {
    return request->check || request->stress_interval || request->pass == PASS_FOOTPRINT;
}

uint64_t launch_timeout_ns(const run_request *request) {
    if (request->timeout_ns) return request->timeout_ns;
    return DEFAULT_TIMEOUT_NS * (is_checked(request) || request->pass == PASS_SIMULATED ? 10 : 1);
}

static worker_job job_for(const run_request *request, cpu_grant cpus) {
    const prepared_workload *workload = request->workload;
    worker_job job = {.task = JOB_RUN,
                      .seed = workload->seed,
                      .heap_bytes = heap_size_bytes(request->heap, workload->peak_live_bytes),
                      .max_heap_bytes = heap_size_most_bytes(request->heap),
                      .pass = request->pass,
                      .check = request->check,
                      .stress_interval = request->stress_interval,
                      .recording_off = request->recording_off && request->pass == PASS_TIMING,
                      .cpus = cpu_grant_set(cpus),
                      .knows_checksum = workload->knows_checksum,
                      .expected_checksum = workload->expected_checksum};
    if (request->heap.automatic) job.heap_bytes = heap_size_bytes(request->heap, 0);
    char *settings = choice_settings_text(workload->choice->table, &workload->values);
    snprintf(job.workload, JOB_TEXT_BYTES, "%s", workload->choice->name ? workload->choice->name : "");
    snprintf(job.program_path, JOB_TEXT_BYTES, "%s", workload->program.path);
    snprintf(job.workload_settings, JOB_TEXT_BYTES, "%s", settings);
    snprintf(job.collector_settings, JOB_TEXT_BYTES, "%s", request->collector->settings_text);
    free(settings);
    if (request->pass == PASS_COUNTERS) job.counters = request->cache->events->counters;
    return job;
}

static program_order order_for(const run_request *request) {
    return (program_order){request->workload->ready, request->collector, is_checked(request),
                           request->environment, request->outputs_folder};
}

static bool start_worker(launch *self, uint64_t timeout_ns, gc_error *error) {
    const run_request *request = &self->request;
    const bool simulated = request->pass == PASS_SIMULATED;
    text_list words = {0};
    if (simulated) simulation_add_command(&words, request->workload->reduction, self->simulation.path);
    const program_order order = order_for(request);
    if (!order.program) {
        char *path = worker_path(request->collector->build, order.checked);
        text_list_add(&words, "%s", path);
        free(path);
    }
    const bool started =
        order.program
            ? program_run_start(&self->worker, &order, &self->job, &words, timeout_ns, error)
            : worker_start(&self->worker, &self->job, &words, request->environment, timeout_ns, error);
    text_list_free(&words);
    return started;
}

static worker_answer finish_worker(launch *self) {
    const program_order order = order_for(&self->request);
    return order.program ? program_run_finish(&self->worker, &order) : worker_finish(&self->worker);
}

static void launch_free(launch *self) {
    cpu_grant_release(&self->cpus);
    scratch_close(&self->simulation);
    free(self);
}

static size_t processors_wanted(const run_request *request) {
    const uint64_t threads = times_planned_mutators(request) + times_planned_collector_threads(request);
    return request->cores && request->cores < threads ? request->cores : threads;
}

launch *launch_start(const run_request *request, gc_error *error) {
    const prepared_workload *workload = request->workload;
    if (!heap_size_fits_machine(request->heap, workload->peak_live_bytes, workload->choice->named, error))
        return NULL;
    /* Before processors are claimed, which the compiler would hold. */
    const program_target target = {request->collector->build, is_checked(request)};
    if (workload->ready && !program_builds_make(workload->ready->builds, &target, 1, error)) return NULL;
    launch *self = memory_zeroed(1, sizeof *self);
    *self = (launch){.request = *request};
    environment_note_once(request->environment);
    const bool simulated = request->pass == PASS_SIMULATED;
    if (!simulated && (!is_checked(request) || request->cores))
        self->cpus = cpu_grant_take(processors_wanted(request));
    self->deadline_ns = clock_now_ns() + launch_timeout_ns(request);
    self->job = job_for(request, self->cpus);
    if ((!simulated || scratch_open(&self->simulation, error)) &&
        start_worker(self, launch_timeout_ns(request), error))
        return self;
    launch_free(self);
    return NULL;
}

size_t launch_wait_any(launch *const *launches, size_t count) {
    process **processes = memory_zeroed(count, sizeof(process *));
    for (size_t i = 0; i < count; i++) processes[i] = launches[i] ? launches[i]->worker.process : NULL;
    const size_t ended = process_wait_any(processes, count);
    free(processes);
    return ended;
}

static run_pass cache_pass(const cache_plan *plan) {
    return plan->source == CACHE_SIMULATED ? PASS_SIMULATED : PASS_COUNTERS;
}

static void fill_cache(const launch *self, const worker_result *result, run_record *record) {
    const run_request *request = &self->request;
    if (request->cache && request->cache->source == CACHE_UNAVAILABLE) {
        record->cache.source = CACHE_UNAVAILABLE;
        record->cache.reason = text_copy(request->cache->reason);
    }
    if (record->status != RUN_OK) {
        if (request->cache && request->pass == cache_pass(request->cache))
            cache_plan_explain_absence(request->cache, record);
        return;
    }
    if (request->cache && request->pass == PASS_COUNTERS)
        event_set_fill_record(request->cache->events, &result->region, record);
    if (request->pass == PASS_SIMULATED)
        simulation_read(self->simulation.path, request->workload->reduction, result->region.pauses,
                        &record->cache);
}

/* A manual allocator may reach far into fresh address space, and only a run shows how far. Returns how much
 * to touch beyond the budget in another try, or 0 where none is called for. */
static uint64_t spare_bytes_for_retry(const launch *self, const worker_result *result) {
    enum { MOST_FAULTS = 500, LEAST_SPARE_BYTES = 32 << 20, SLACK_BYTES = 256 << 20 };
    const run_request *request = &self->request;
    const uint64_t heap_bytes = request->heap.automatic ? result->work.peak_heap_bytes : self->job.heap_bytes;
    const uint64_t resident_bytes = result->peak_rss_bytes;
    if (is_checked(request) || request->pass == PASS_SIMULATED || result->status != RUN_OK ||
        request->collector->collector->abilities.outside_budget || !machine_build_is_optimized() ||
        result->region.page_faults <= MOST_FAULTS || resident_bytes == GC_NOT_MEASURED)
        return 0;
    /* A program's own memory has faults that no spare pages would take away. */
    if (request->workload->ready && !request->collector->collector->abilities.needs_frees) return 0;
    const uint64_t wanted = resident_bytes > heap_bytes ? (resident_bytes - heap_bytes) / 2 * 3 : 0;
    if (wanted > 4 * heap_bytes + SLACK_BYTES || heap_bytes + wanted > machine_memory_bytes() / 4 * 3)
        return 0;
    return wanted > LEAST_SPARE_BYTES ? wanted : LEAST_SPARE_BYTES;
}

/* A try that fails, as it may under `ulimit -v`, leaves the answer before it standing. */
static worker_answer finish_with_few_faults(launch *self) {
    enum { MOST_RETRIES = 3 };
    worker_answer answer = finish_worker(self);
    for (int retries = 0; retries < MOST_RETRIES; retries++) {
        const uint64_t before = self->job.spare_bytes, wanted = spare_bytes_for_retry(self, &answer.result);
        if (wanted <= before) break;
        self->job.spare_bytes = wanted;
        gc_error ignored;
        const worker_answer next = start_worker(self, worker_time_until(self->deadline_ns), &ignored)
                                       ? finish_worker(self)
                                       : (worker_answer){.result.status = RUN_CRASHED};
        if (next.result.status != RUN_OK) {
            free(next.exchange);
            self->job.spare_bytes = before;
            break;
        }
        free(answer.exchange);
        answer = next;
    }
    return answer;
}

/* callgrind says nothing when it cannot write, so one more write to its file shows whether it could. */
static bool simulation_had_room(const launch *self, const run_record *record, gc_error *error) {
    if (self->request.pass != PASS_SIMULATED || record->cache.source == CACHE_SIMULATED) return true;
    static const char block[1 << 16];
    const off_t end = lseek(self->simulation.descriptor, 0, SEEK_END);
    return exchange_write(self->simulation.descriptor, block, sizeof block, (uint64_t)end, error);
}

static void describe_processor(const launch *self, run_record *record) {
    record->processor.model = text_copy(machine_processor_name());
    if (self->request.cores) record->processor.limit = self->request.cores;
    cpu_grant_describe(self->cpus, topology_of_this_machine(), record_thread_count(record),
                       &record->processor);
}

static bool take_record(launch *self, const worker_answer *answer, run_record *record, timeline *line,
                        gc_error *error) {
    const run_request *request = &self->request;
    if (answer->cannot_measure) return GC_FAIL(error, GC_ERROR_SYSTEM, "%s", answer->result.reason.message);
    *record = outcome_record(request, answer, line);
    describe_processor(self, record);
    fill_cache(self, &answer->result, record);
    if (!simulation_had_room(self, record, error)) return false;
    if (record->status != RUN_OK) return true;
    request->workload->knows_checksum = true;
    request->workload->expected_checksum = answer->result.expected_checksum;
    if (request->measure_full_pause) full_pause_add(request, &self->job, self->deadline_ns, record);
    return true;
}

bool launch_collect(launch *started, run_record *record, timeline *line, gc_error *error) {
    const worker_answer answer = finish_with_few_faults(started);
    timeline taken = {0};
    *record = record_empty();
    const bool recorded = take_record(started, &answer, record, &taken, error);
    if (!recorded) record_free(record);
    if (!recorded || !line) timeline_free(&taken);
    if (line) *line = taken;
    free(answer.exchange);
    launch_free(started);
    return recorded;
}

bool launch_run(const run_request *request, run_record *record, timeline *line, gc_error *error) {
    *record = record_empty();
    if (line) *line = (timeline){0};
    launch *started = launch_start(request, error);
    return started && launch_collect(started, record, line, error);
}
