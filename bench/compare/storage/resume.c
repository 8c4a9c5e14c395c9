#include "bench/compare/storage/resume.h"

#include "bench/compare/storage/folder.h"
#include "bench/record/machine.h"
#include "bench/record/runs_file.h"
#include "bench/run/subject/ready_program.h"
#include "bench/support/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The caller frees it. A simulation has one heap, whose size is not among the plan's. */
static char *run_key(const char *workload, const char *collector, heap_key heap, run_pass pass,
                     uint64_t repeat) {
    return text_format("%s %" PRIu64 " %s %s %s", run_pass_name(pass), repeat,
                       pass == PASS_SIMULATED ? "" : heap.text, collector, workload);
}

static json_t *index_records(const record_list *earlier) {
    json_t *places = memory_require(json_object());
    for (size_t i = 0; i < earlier->count; i++) {
        const run_record *record = &earlier->records[i];
        char *key = run_key(record->workload, record->collector, heap_key_of_record(record), record->pass,
                            record->repeat);
        json_object_set_new(places, key, json_integer((json_int_t)i));
        free(key);
    }
    return places;
}

static bool is_unchanged(const char *what, const char *was, const char *is, gc_error *error) {
    return (was && is && strcmp(was, is) == 0) || was == is ||
           GC_FAIL(error, GC_ERROR_INPUT,
                   "cannot resume: %.400s has changed, from %s to %s, so new runs could not be compared with "
                   "the earlier ones",
                   what, was ? was : "none", is ? is : "none");
}

static bool has_same(const char *key, const char *what, const json_t *was, const json_t *is,
                     gc_error *error) {
    return is_unchanged(what, json_string_value(json_object_get(was, key)),
                        json_string_value(json_object_get(is, key)), error);
}

static bool is_same_program(const run_record *record, const ready_program *program, gc_error *error) {
    if (!has_same("digest", record->workload, record->program, program->description, error) ||
        !has_same("interpreter", "the Scheme", record->program, program->description, error) ||
        !has_same("stdin", "the file of --stdin", record->workload_settings, program->settings, error))
        return false;
    if (record->status != RUN_OK || !record->checksum || !program->reference.build) return true;
    /* This shows a change in a file that it reads unasked. */
    char *what = text_format("the output of %s", record->workload);
    char *checksum = text_format("%016" PRIx64, program->reference.checksum);
    const bool same = is_unchanged(what, record->checksum, checksum, error);
    free(checksum);
    free(what);
    return same;
}

static bool is_same_workload(const run_record *record, planned_workload *work, gc_error *error) {
    prepared_workload *prepared = &work->prepared;
    if (!prepared->ready)
        return is_unchanged(record->workload, record->trace_digest, prepared->trace_digest, error);
    /* A second survey may find a little more or less, and the heaps must stay those of the first runs. */
    prepared->peak_live_bytes = record->peak_live_bytes;
    return is_same_program(record, prepared->ready, error);
}

static bool is_comparable(plan *made, const run_record *record, gc_error *error) {
    if (!is_unchanged("the machine", record->machine_id, machine_id(), error) ||
        !is_unchanged("gclab's build", record->build_id, machine_build_id(), error))
        return false;
    /* A simulation may replay only a part of the trace, which has another digest. */
    for (size_t i = 0; record->pass != PASS_SIMULATED && i < made->workload_count; i++)
        if (strcmp(record->workload, made->workloads[i].choice.named) == 0)
            return is_same_workload(record, &made->workloads[i], error);
    return true;
}

static void settle_recorded(plan *made, const record_list *earlier) {
    json_t *places = index_records(earlier);
    for (planned_run *run = made->runs; run < made->runs + made->run_count; run++) {
        char *key =
            run_key(made->workloads[run->workload].choice.named, made->collectors[run->collector].named,
                    plan_heap_key(made, run), run->pass, run->repeat);
        const json_t *place = json_object_get(places, key);
        if (place) plan_settle(made, run, &earlier->records[json_integer_value(place)]);
        free(key);
    }
    json_decref(places);
}

bool resume_plan(plan *made, const char *directory, gc_error *error) {
    if (!runs_file_exists(directory)) return true;
    if (runs_file_is_packed(directory))
        return GC_FAIL(
            error, GC_ERROR_INPUT,
            "the records in %.400s are compressed, so no run can be added; unpack " PACKED_RUNS_FILE_NAME
            " with zstd -d first",
            directory);
    record_list earlier = {0};
    bool valid = runs_file_read(directory, &earlier, error);
    for (size_t i = 0; valid && i < earlier.count; i++)
        valid = is_comparable(made, &earlier.records[i], error);
    for (size_t i = 0; i < earlier.count; i++)
        made->failures += run_status_is_failure(earlier.records[i].status);
    made->record_count = earlier.count;
    if (valid) settle_recorded(made, &earlier);
    record_list_free(&earlier);
    return valid;
}
