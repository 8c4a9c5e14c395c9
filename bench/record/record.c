#include "bench/record/record.h"

#include "bench/record/abilities.h"
#include "bench/record/fields.h"
#include "bench/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIELD_AT(path, kind, member)                                                                         \
    { path, offsetof(run_record, member), FIELD_##kind, false }
#define FIELD(kind, member) FIELD_AT(#member, kind, member)
#define REQUIRED(kind, member)                                                                               \
    { #member, offsetof(run_record, member), FIELD_##kind, true }
#define WORK(member) FIELD_AT("work." #member, COUNT, member)
#define ABILITY(member) FIELD(FLAG, abilities.member),
/* NOLINTBEGIN(bugprone-macro-parentheses): `side` is a member's name */
#define MISSES(side)                                                                                         \
    FIELD(COUNT, cache.side.l1d_misses), FIELD(COUNT, cache.side.l1d_read_misses),                           \
        FIELD(COUNT, cache.side.l1d_write_misses), FIELD(COUNT, cache.side.last_level_misses),               \
        FIELD(COUNT, cache.side.last_level_read_misses), FIELD(COUNT, cache.side.last_level_write_misses),   \
        FIELD(COUNT, cache.side.instructions)
/* NOLINTEND(bugprone-macro-parentheses) */

const record_field record_fields[] = {
    REQUIRED(TEXT, collector),
    REQUIRED(TEXT, workload),
    FIELD(OBJECT, collector_settings),
    FIELD(OBJECT, workload_settings),
    FIELD(COUNT, seed),
    FIELD(COUNT, workload_version),
    FIELD(TEXT, trace_digest),
    FIELD(OBJECT, program),
    FIELD(TEXT, build_id),
    FIELD(TEXT, machine_id),
    FIELD(TEXT, processor.model),
    FIELD(COUNT, processor.cpu),
    FIELD(COUNT, processor.core),
    FIELD(TEXT, processor.kind),
    FIELD(FLAG, processor.shared_core),
    FIELD(COUNT, processor.count),
    FIELD(COUNT, processor.cores),
    FIELD(COUNT, processor.limit),
    FIELD(FLAG, processor.too_few),
    FIELD(COUNT, threads.mutators),
    FIELD(COUNT, threads.collector),
    FIELD(COUNT, threads.collector_cpu_ns),
    FIELD(LIST, threads.each),
    FIELD(OBJECT, environment),
    FIELD(TEXT, allocator_library),
    FIELD(FLAG, optimized),
    FIELD(FLAG, checked),
    FIELD(COUNT, stress_interval),
    REQUIRED(PASS, pass),
    FIELD(COUNT, repeat),
    REQUIRED(STATUS, status),
    FIELD(TEXT, reason),
    FIELD(TEXT, checksum),
    FIELD(COUNT, peak_live_bytes),
    FIELD(REAL, heap_multiple),
    FIELD(FLAG, heap_absolute),
    FIELD(FLAG, heap_raised),
    FIELD(FLAG, heap_auto),
    FIELD(COUNT, heap_bytes),
    FIELD(COUNT, heap_min_bytes),
    FIELD(COUNT, heap_max_bytes),
    FIELD(COUNT, heap_typical_bytes),
    FIELD(COUNT, peak_footprint_bytes),
    FIELD(COUNT, peak_rss_bytes),
    FIELD(COUNT, allocated_objects),
    FIELD(COUNT, allocated_bytes),
    FIELD(COUNT, wall_ns),
    FIELD(COUNT, cpu_ns),
    FIELD(COUNT, pause_total_ns),
    FIELD(COUNT, safepoints.count),
    FIELD(COUNT, safepoints.total_ns),
    FIELD(COUNT, safepoints.max_ns),
    FIELD(COUNT, requests),
    FIELD(REAL, requests_per_s),
    FIELD(REAL, allocated_bytes_per_s),
    FIELD(COUNT, page_faults),
    FIELD(COUNT, preemptions),
    FIELD(COUNT, collections),
    FIELD(COUNT, full_collections),
    FIELD(COUNT, forced_collections),
    FIELD(COUNT, multi_step_pauses),
    FIELD(COUNT, pauses.count),
    FIELD(COUNT, pauses.p50_ns),
    FIELD(COUNT, pauses.p99_ns),
    FIELD(COUNT, pauses.max_ns),
    FIELD(TEXT, pauses.file),
    FIELD(COUNT, full_pause_ns),
    WORK(traced_bytes),
    WORK(copied_bytes),
    WORK(swept_bytes),
    WORK(promoted_bytes),
    WORK(barrier_slow_paths),
    WORK(remembered_peak),
    WORK(count_updates),
    WORK(leaked_bytes),
    FIELD(COUNT, end_live_objects),
    FIELD(SOURCE, cache.source),
    FIELD(TEXT, cache.reason),
    MISSES(mutator),
    MISSES(collector),
    FIELD(TEXT, cache.events),
    FIELD(COUNT, cache.l1d_bytes),
    FIELD(COUNT, cache.last_level_bytes),
    FIELD(COUNT, cache.line_bytes),
    FIELD(FLAG, cache.models_prefetch),
    FIELD(COUNT, cache.reduction),
    EACH_ABILITY(ABILITY) /* with its commas */
    FIELD(FLAG, trace.has_pointers),
    FIELD(REAL, trace.rooted_share),
    FIELD(COUNT, trace.added_stores),
    FIELD(OBJECT, trace.description),
    {0},
};

#define NAME_AT(names, index) ((size_t)(index) < sizeof(names) / sizeof *(names) ? (names)[index] : NULL)

const char *run_pass_name(run_pass pass) {
    static const char *const names[] = {"timing", "counters", "simulated", "footprint"};
    return NAME_AT(names, pass);
}

const char *run_status_name(run_status status) {
    static const char *const names[] = {"ok",           "out_of_memory", "unsupported",
                                        "wrong_result", "crashed",       "timeout"};
    return NAME_AT(names, status);
}

const char *cache_source_name(cache_source source) {
    static const char *const names[] = {"off", "hardware", "simulated", "unavailable"};
    return NAME_AT(names, source);
}

bool run_status_is_failure(run_status status) {
    return status == RUN_WRONG_RESULT || status == RUN_CRASHED || status == RUN_TIMEOUT;
}

run_record record_empty(void) {
    run_record record = {.optimized = true};
    for (const record_field *field = record_fields; field->path; field++) {
        void *member = (char *)&record + field->offset;
        if (field->kind == FIELD_COUNT) *(uint64_t *)member = GC_NOT_MEASURED;
        if (field->kind == FIELD_REAL) *(double *)member = NAN;
    }
    record.repeat = 0;
    return record;
}

static bool holds_json(const record_field *field) {
    return field->kind == FIELD_OBJECT || field->kind == FIELD_LIST;
}

run_record record_copy(const run_record *record) {
    run_record copy = *record;
    for (const record_field *field = record_fields; field->path; field++) {
        void *member = (char *)&copy + field->offset;
        if (field->kind == FIELD_TEXT) *(char **)member = text_copy(*(char **)member);
        if (holds_json(field)) json_incref(*(json_t **)member);
    }
    for (size_t i = 0; i < copy.event_count; i++) copy.events[i].name = text_copy(copy.events[i].name);
    return copy;
}

void record_free(run_record *record) {
    for (const record_field *field = record_fields; field->path; field++) {
        void *member = (char *)record + field->offset;
        if (field->kind == FIELD_TEXT) free(*(char **)member);
        if (holds_json(field)) json_decref(*(json_t **)member);
    }
    for (size_t i = 0; i < record->event_count; i++) free(record->events[i].name);
    *record = record_empty();
}

static uint64_t count_or(uint64_t count, uint64_t unsaid) {
    return count == GC_NOT_MEASURED || count == 0 ? unsaid : count;
}

uint64_t record_mutator_count(const run_record *record) {
    return count_or(record->threads.mutators, 1);
}

uint64_t record_thread_count(const run_record *record) {
    return record_mutator_count(record) + count_or(record->threads.collector, 0);
}

uint64_t record_processor_count(const run_record *record) {
    return count_or(record->processor.count, 1);
}

static bool is_implied(const char *key, const json_t *value) {
    return strcmp(key, "threads") == 0 && json_number_value(value) == 1;
}

static bool are_within(json_t *settings, const json_t *others) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(settings, key, value) {
        const json_t *other = json_object_get(others, key);
        if (other ? !json_equal(value, other) : !is_implied(key, value)) return false;
    }
    return true;
}

bool record_same_workload_settings(const run_record *a, const run_record *b) {
    return are_within(a->workload_settings, b->workload_settings) &&
           are_within(b->workload_settings, a->workload_settings);
}
