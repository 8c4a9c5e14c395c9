#include "bench/decide/replay_error.h"

/* The 90th percentiles of the errors that were measured, to the nearest 5%. For times, that of the program's
 * own noise is taken out in quadrature, since a tie allows for noise apart. */
static const replay_error OF_EXACT_TRACE = {.time = 0.2, .time_of_counting = 0.2, .pause = 0.45};
static const replay_error OF_ANY_OTHER = {.time = 0.2, .time_of_counting = 0.5, .pause = 0.5};

replay_error replay_error_of(const summary_workload *workload) {
    const run_record *run = workload->first;
    if (!run->trace_digest) return (replay_error){0};
    const bool is_exact = json_is_true(json_object_get(run->trace.description, "self_recorded")) &&
                          !json_is_true(json_object_get(run->trace.description, "stores_scanned"));
    return is_exact ? OF_EXACT_TRACE : OF_ANY_OTHER;
}

static bool counts_roots(const summary_cell *cell) {
    const gc_abilities *abilities = &cell->collector->abilities;
    return abilities->counts_references && !abilities->generational;
}

double replay_error_between(replay_error error, const summary_cell *faster, const summary_cell *slower) {
    return counts_roots(faster) && !counts_roots(slower) ? error.time_of_counting : error.time;
}
