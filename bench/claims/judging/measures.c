#include "bench/claims/judging/measures.h"

#include "bench/record/timeline.h"
#include "bench/support/memory.h"
#include "workloads/replay/description/description.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char A_COLLECTION[] = "it never collected";
static const char NO_COLLECTION[] = "it collected, which this experiment must avoid";
static const char TIMELINES[] = "its pause logs are missing, or its pauses differ between repeats";
static const char POINTERS[] = "the trace has no pointers";

static double quotient(uint64_t dividend, uint64_t divisor) {
    return divisor == 0 ? NAN : summary_figure(dividend) / summary_figure(divisor);
}

const measure cpu_time = {"CPU time", AXIS_NANOSECONDS, .of_run = run_cpu_ns};

static double read_uncollected_time(const summary_run *run) {
    return run->record->collections == 0 ? run_cpu_ns(run) : NAN;
}
const measure uncollected_cpu_time = {"CPU time with no collection", AXIS_NANOSECONDS, NO_COLLECTION,
                                      .of_run = read_uncollected_time};

static double read_time_per_collection(const summary_run *run) {
    return quotient(run->record->pause_total_ns, run->record->collections);
}
const measure time_per_collection = {"pause time per collection", AXIS_NANOSECONDS, A_COLLECTION,
                                     .of_run = read_time_per_collection};

static double read_time_per_byte(const summary_run *run) {
    return quotient(run->record->pause_total_ns, run->record->traced_bytes);
}
const measure time_per_traced_byte = {"pause time per byte traced", AXIS_NANOSECONDS, A_COLLECTION,
                                      .of_run = read_time_per_byte};

static double read_mark_cons(const summary_run *run) {
    return quotient(run->record->traced_bytes, run->record->allocated_bytes);
}
const measure mark_cons = {"bytes traced per byte allocated", .of_run = read_mark_cons};

static double read_traced(const summary_run *run) {
    return quotient(run->record->traced_bytes, run->record->collections);
}
const measure traced_per_collection = {"bytes traced per collection", AXIS_BYTES, A_COLLECTION,
                                       .of_run = read_traced};

static double read_leak(const summary_run *run) {
    return quotient(run->record->leaked_bytes, run->record->peak_live_bytes);
}
const measure leaked_over_peak_live = {"bytes never freed (in peak live sizes)", .of_run = read_leak};

static double read_held(const summary_run *run) {
    if (!run->record->pauses.file) return NAN;
    char *path = text_format("%s/%s", run->directory, run->record->pauses.file);
    timeline line;
    gc_error error;
    double bytes = 0, count = 0;
    if (timeline_read(path, &line, &error)) {
        FOR_EACH_IN (pause, line.pauses, line.pause_count)
            if (pause->ends_collection) bytes += summary_figure(pause->used_bytes_after), count++;
        timeline_free(&line);
    }
    free(path);
    return count > 0 ? bytes / count : NAN;
}
const measure held_after_collection = {"mean heap in use after a collection", AXIS_BYTES,
                                       "it never collected, or its pause logs are missing",
                                       .of_run = read_held};

static estimate read_pause(const reading *place) {
    return place->cell->filtered_max_pause;
}
const measure longest_pause = {"filtered longest pause", AXIS_NANOSECONDS, TIMELINES,
                               .of_reading = read_pause};

/* A whole-heap collection falls in one request of several hundred, so p99 would never see it. */
static double read_served(const summary_cell *group) {
    return group->filtered.served_ns[QUANTILE_P999];
}
const measure served_latency = {"filtered p99.9 latency as served", AXIS_NANOSECONDS, TIMELINES,
                                .of_group = read_served};

static double read_queued(const summary_cell *group) {
    return group->filtered.queued_ns[QUANTILE_P99];
}
const measure queued_latency = {"filtered p99 latency as queued", AXIS_NANOSECONDS, TIMELINES,
                                .of_group = read_queued};

/* Its interval is certain, and has no variance: from the last heap that was too small, or the live size, to
 * the first that was not. */
static estimate read_least_heap(const reading *place) {
    double too_small = 1;
    FOR_EACH_CELL (cell, place->series) {
        if (cell->status == RUN_OK)
            return (estimate){cell->heap_multiple, too_small, cell->heap_multiple, NAN, NAN};
        too_small = cell->heap_multiple;
    }
    return estimate_unknown();
}
const measure least_heap = {"minimum heap (in peak live sizes)", AXIS_NUMBER,
                            "it finished in none of the heaps", .spans_heaps = true,
                            .of_reading = read_least_heap};

static estimate read_misses(const reading *place) {
    const record_list *list = &place->results->records;
    const run_record *like = place->cell->first;
    double *samples = memory_zeroed(list->count + 1, sizeof *samples);
    size_t count = 0;
    FOR_EACH_IN (run, list->records, list->count)
        if (run->cache.source == CACHE_HARDWARE && run->heap_bytes == like->heap_bytes &&
            strcmp(run->collector, like->collector) == 0 && strcmp(run->workload, like->workload) == 0)
            samples[count++] = summary_figure(run->cache.mutator.l1d_misses);
    const estimate result = estimate_of(samples, count);
    free(samples);
    return result;
}
const measure program_misses = {"L1 data misses outside pauses", AXIS_NUMBER,
                                "it has no counts from hardware counters", .of_reading = read_misses};

static double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double read_dying_young(const summary_run *run) {
    const json_t *trace = run->record->trace.description, *buckets = json_object_get(trace, "lifetimes");
    double young = 0;
    for (size_t i = 0; i < json_array_size(buckets); i++)
        if (number_at(json_array_get(buckets, i), "to_bytes") < TRACE_YOUNG_BYTES)
            young += number_at(json_array_get(buckets, i), "objects");
    return young / number_at(trace, "allocations");
}
const measure share_dying_young = {"share of objects that die within 1 MiB of allocation", AXIS_SHARE,
                                   .of_run = read_dying_young};

static double read_into_nursery(const summary_run *run) {
    return number_at(run->record->trace.description, "nursery_store_share");
}
const measure share_into_nursery = {"share of pointer stores from outside a 1 MiB nursery into it",
                                    AXIS_SHARE, POINTERS, .of_run = read_into_nursery};

static double read_to_younger(const summary_run *run) {
    return number_at(run->record->trace.description, "old_to_young_share");
}
const measure share_to_younger = {"share of pointer stores from an older object to a younger", AXIS_SHARE,
                                  POINTERS, .of_run = read_to_younger};
