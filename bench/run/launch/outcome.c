#include "bench/run/launch/outcome.h"

#include "bench/record/machine.h"
#include "bench/run/launch/environment.h"
#include "bench/run/launch/times.h"
#include "bench/run/subject/ready_program.h"

#include <inttypes.h>
#include <stdlib.h>

static void fill_identity(const run_request *request, run_record *record) {
    const prepared_workload *workload = request->workload;
    record->collector = text_copy(request->collector->named);
    record->collector_settings = json_incref(request->collector->settings);
    record->abilities = request->collector->collector->abilities;
    record->workload = text_copy(workload->choice->named);
    record->workload_settings = choice_settings_json(workload->choice->table, &workload->values);
    record->workload_version = workload->choice->version;
    record->seed = workload->seed;
    if (workload->trace_digest) {
        record->trace_digest = text_copy(workload->trace_digest);
        record->trace = workload->trace;
        json_incref(record->trace.description);
    }
    if (workload->ready) {
        record->program = json_incref(workload->ready->description);
        json_object_update(record->workload_settings, workload->ready->settings);
    }
    record->build_id = text_copy(machine_build_id());
    record->machine_id = text_copy(machine_id());
    record->environment = environment_to_record(request->environment, "/etc");
    record->optimized = machine_build_is_optimized();
    record->checked = request->check || request->stress_interval;
    if (request->stress_interval) record->stress_interval = request->stress_interval;
    record->pass = request->pass;
    record->repeat = request->repeat;
}

static void fill_automatic_heap(heap_size heap, const worker_result *result, run_record *record) {
    record->heap_auto = true;
    if (heap.min_bytes) record->heap_min_bytes = heap.min_bytes;
    if (heap.max_bytes) record->heap_max_bytes = heap.max_bytes;
    if (!result->ran) return;
    record->heap_bytes = result->work.peak_heap_bytes;
    record->heap_typical_bytes = result->typical_heap_bytes;
    if (record->peak_live_bytes)
        record->heap_multiple = (double)record->heap_bytes / (double)record->peak_live_bytes;
}

static void fill_fixed_heap(heap_size heap, run_record *record) {
    const uint64_t peak_live_bytes = record->peak_live_bytes;
    record->heap_bytes = heap_size_bytes(heap, peak_live_bytes);
    record->heap_absolute = heap.bytes != 0;
    record->heap_raised = !heap.bytes && heap.multiple * (double)peak_live_bytes < HEAP_SIZE_SMALLEST;
    if (!heap.bytes)
        record->heap_multiple = heap.multiple;
    else if (peak_live_bytes)
        record->heap_multiple = (double)heap.bytes / (double)peak_live_bytes;
}

static void fill_work(const worker_result *result, run_record *record) {
    const gc_work *work = &result->work;
    record->requests = result->region.requests;
    record->page_faults = result->region.page_faults;
    record->peak_footprint_bytes = work->peak_footprint_bytes;
    record->collections = work->collections;
    record->forced_collections = work->forced_collections;
    record->multi_step_pauses = work->multi_step_pauses;
    record->traced_bytes = work->traced_bytes;
    record->copied_bytes = work->copied_bytes;
    record->swept_bytes = work->swept_bytes;
    record->promoted_bytes = work->promoted_bytes;
    record->barrier_slow_paths = work->barrier_slow_paths;
    record->remembered_peak = work->remembered_peak;
    record->count_updates = work->count_updates;
    record->leaked_bytes = result->leaked_bytes;
    record->end_live_objects = result->end_live_objects;
    /* A workload may count its objects a structure at a time, so one that stopped early has too few. */
    if (!result->finished) return;
    record->allocated_objects = result->allocated_objects;
    record->allocated_bytes = result->allocated_bytes;
    if (!json_is_true(json_object_get(record->program, "output_ignored")))
        record->checksum = text_format("%016" PRIx64, result->checksum);
}

/* valgrind may be what failed or was slow, and the collector should not take the blame unseen. */
static char *reason_text(const run_request *request, const worker_result *result) {
    const bool may_be_valgrind =
        request->pass == PASS_SIMULATED && (result->status == RUN_CRASHED || result->status == RUN_TIMEOUT);
    return text_format("%s%s", may_be_valgrind ? "under valgrind, " : "", result->reason.message);
}

/* Two builds of one version may differ in speed, so the file's contents count too. */
static char *describe_library(const loaded_library *library) {
    if (!library->name[0]) return NULL;
    char *id = machine_id_of_file(library->path), *text = text_format("%s (%s)", library->name, id);
    free(id);
    return text;
}

run_record outcome_record(const run_request *request, const worker_answer *answer, timeline *line) {
    const worker_result *result = &answer->result;
    run_record record = record_empty();
    *line = (timeline){0};
    fill_identity(request, &record);
    record.peak_live_bytes = request->workload->peak_live_bytes;
    if (request->heap.automatic)
        fill_automatic_heap(request->heap, result, &record);
    else
        fill_fixed_heap(request->heap, &record);
    record.status = result->status;
    if (result->status != RUN_OK) record.reason = reason_text(request, result);
    record.allocator_library = describe_library(&result->library);
    times_fill_threads(request, result, &record);
    if (!result->ran) return record;

    fill_work(result, &record);
    if (!request->recording_off) {
        record.pauses.count = result->region.pauses;
        record.full_collections = result->region.full_collections;
    }
    if (request->pass != PASS_SIMULATED) record.peak_rss_bytes = result->peak_rss_bytes;
    if (request->pass != PASS_TIMING || run_status_is_failure(result->status)) return record;
    if (!request->recording_off &&
        !timeline_from_log(answer->log, answer->log_bytes, result->region.window, line)) {
        free(record.reason);
        record.status = RUN_CRASHED;
        record.reason = text_copy("the worker's log is damaged, or a pause has an unknown cause");
    }
    if (record.status != RUN_OK) return record;
    times_fill(&result->region, request->recording_off ? NULL : line, &record);
    return record;
}
