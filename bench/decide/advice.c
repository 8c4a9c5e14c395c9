#include "bench/decide/advice.h"

#include "bench/analysis/doubts.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "workloads/io/count_text.h"

#include <math.h>
#include <stdlib.h>

/* No interval covers where the linker happened to put the code, which alone can move a time this much. */
static const double LEAST_REAL_LEAD = 1.02;

const char *obstacle_name(obstacle kind) {
    static const char *const names[] = {[OBSTACLE_PAUSE] = "pause",
                                        [OBSTACLE_MEMORY] = "memory",
                                        [OBSTACLE_UNFINISHED] = "unfinished",
                                        [OBSTACLE_UNRANKED] = "unranked",
                                        [OBSTACLE_SLOWER] = "slower"};
    return names[kind];
}

/* The longest of all repeats would grow with their number. */
double advice_seen_pause_ns(const summary_cell *cell) {
    return cell->work_varies ? cell->typical_max_pause.value : summary_cell_longest_pause(cell);
}

point advice_point(const summary_series *series, const summary_cell *cell, core_count cores) {
    point at = {cell, long_run_unseen_pause(series, cell), false, cores, advice_seen_pause_ns(cell)};
    at.comes_to_unseen = at.unseen.lacks != SHORTFALL_NONE && long_run_comes_to_full(cell);
    if (at.comes_to_unseen && at.unseen.pause_ns > at.pause_ns) at.pause_ns = at.unseen.pause_ns;
    if (cores_are_exceeded(cores, cell)) at.pause_ns = NAN;
    return at;
}

static bool is_judged_by_unseen(const point *at) {
    return at->pause_ns > advice_seen_pause_ns(at->cell);
}

double advice_memory_share(const summary_cell *cell, limits wanted) {
    return wanted.memory_bytes ? (double)cell->heap_bytes / (double)wanted.memory_bytes : 0;
}

double advice_pause_share(const point *at, limits wanted) {
    if (!wanted.pause_ns) return 0;
    return isnan(at->pause_ns) ? INFINITY : at->pause_ns / (double)wanted.pause_ns;
}

double advice_excess(const point *at, limits wanted) {
    return fmax(1, fmax(advice_memory_share(at->cell, wanted), advice_pause_share(at, wanted)));
}

/* By the rounds that they share, since one may have had more rounds, on a machine that has drifted. */
static bool is_faster(const point *at, const point *than) {
    return cores_time_ratio(at->cores, at->cell, than->cell).value < 1;
}

/* A filtered pause would beat a raw one by the noise alone, so beside one it is taken raw too. */
static double excess_beside(const point *at, const point *other, limits wanted) {
    point alike = *at;
    if (advice_excess(at, wanted) > 1 && advice_excess(other, wanted) > 1 && !isnan(at->pause_ns) &&
        summary_cell_pause_is_raw(at->cell) != summary_cell_pause_is_raw(other->cell))
        alike.pause_ns =
            fmax(is_judged_by_unseen(at) ? at->pause_ns : 0, summary_pause_like(at->cell, other->cell).value);
    return advice_excess(&alike, wanted);
}

static bool is_better(const point *at, const point *than, limits wanted) {
    if (!than->cell) return true;
    const double excess = excess_beside(at, than, wanted), other = excess_beside(than, at, wanted);
    return excess != other ? excess < other : is_faster(at, than);
}

static point best_point(const summary_series *series, limits wanted, core_count cores) {
    point best = {0};
    FOR_EACH_CELL (cell, series) {
        if (!summary_cell_is_timed(cell)) continue;
        const point at = advice_point(series, cell, cores);
        if (is_better(&at, &best, wanted)) best = at;
    }
    return best;
}

static char *describe_failure(const summary_cell *cell) {
    if (cell->status == RUN_OK)
        return text_format("no timed run in %s", heap_words_of_record(cell->first).text);
    if (cell->status == RUN_UNSUPPORTED) return text_copy(cell->reason ? cell->reason : "unsupported");
    return text_format("%s in %s", run_status_name(cell->status), heap_words_of_record(cell->first).text);
}

static const char *pause_kind(const point *at) {
    if (is_judged_by_unseen(at)) return "in a longer run";
    return summary_cell_pause_is_raw(at->cell) ? "raw, with noise" : "filtered";
}

static bool is_near_pause_limit(const advice *given, const point *at) {
    const double share = advice_pause_share(at, given->wanted);
    return given->error.pause > 0 && fmax(share, 1 / share) <= 1 + given->error.pause;
}

static char *describe_lack_of_cores(const point *at) {
    return text_format("its pauses were measured on %ju processors, and say nothing of %ju; measure it with "
                       "'gclab compare --cores %ju'",
                       (uintmax_t)at->cell->processors, (uintmax_t)at->cores.count,
                       (uintmax_t)at->cores.count);
}

static char *describe_pause(const point *calmest) {
    if (cores_are_exceeded(calmest->cores, calmest->cell)) return describe_lack_of_cores(calmest);
    if (isnan(calmest->pause_ns)) return text_copy("its pauses were not measured");
    const units_text heap = units_bytes(calmest->cell->heap_bytes);
    if (!is_judged_by_unseen(calmest))
        return text_format("pauses for %s at best, in a heap of %s (%s)",
                           units_duration((uint64_t)calmest->pause_ns).text, heap.text, pause_kind(calmest));
    char *unseen = long_run_describe(calmest->unseen);
    char *reason = text_format(
        "pauses for %s at best in a longer run. In a heap of %s this run's longest pause was %s, but %s",
        units_duration((uint64_t)calmest->pause_ns).text, heap.text,
        units_duration((uint64_t)advice_seen_pause_ns(calmest->cell)).text, unseen);
    free(unseen);
    return reason;
}

static char *explain_pause(const advice *given, const point *calmest) {
    char *found = describe_pause(calmest);
    const bool may_be_noise =
        calmest->cell->work_varies && calmest->pause_ns > 0 && !is_judged_by_unseen(calmest);
    char *reason = text_format(
        "%s%s%s%s", found,
        cores_were_lacking(calmest->cores, calmest->cell)
            ? "; its threads had to share a processor here, and may pause for less on your cores"
            : "",
        may_be_noise ? "; its repeats differ in their work, so noise cannot be filtered out" : "",
        is_near_pause_limit(given, calmest) ? "; that is within a replay's error of the limit" : "");
    free(found);
    return reason;
}

/* `failed` is its largest heap within the limit, or null. */
static char *explain_memory(const point *smallest, const summary_cell *failed, limits wanted) {
    text_list parts = {0};
    char *failure = failed ? describe_failure(failed) : text_copy("not measured in so small a heap");
    text_list_add(&parts, "%s; the smallest heap that it finished in is %s", failure,
                  units_bytes(smallest->cell->heap_bytes).text);
    free(failure);
    if (smallest->pause_ns > (double)wanted.pause_ns && wanted.pause_ns)
        text_list_add(&parts, "where it also pauses for %s (%s)",
                      units_duration((uint64_t)smallest->pause_ns).text, pause_kind(smallest));
    char *reason = text_list_join(&parts, ", ");
    text_list_free(&parts);
    return reason;
}

void advice_reject(advice *given, rejection ruling) {
    given->rejected = memory_resized(given->rejected, given->rejected_count + 1, sizeof *given->rejected);
    given->rejected[given->rejected_count++] = ruling;
}

static rejection reject(const advice *given, const summary_series *series, const point *best) {
    const limits wanted = given->wanted;
    char *name = text_copy(series->collector->name);
    if (!series->collector->ranked)
        return (rejection){name, OBSTACLE_UNRANKED, text_copy("a reference line, outside any budget"),
                           INFINITY};
    point smallest = {0}, calmest = {0};
    const summary_cell *failed = NULL, *largest = NULL;
    FOR_EACH_CELL (cell, series) {
        const bool fits = advice_memory_share(cell, wanted) <= 1;
        /* That it has no automatic heap says less than any fixed one does. */
        if (largest && cell->heap_auto && cell->status == RUN_UNSUPPORTED) continue;
        largest = cell;
        if (!summary_cell_is_timed(cell)) {
            if (fits) failed = cell;
            continue;
        }
        const point at = advice_point(series, cell, given->cores);
        if (!smallest.cell) smallest = at;
        if (fits && (!calmest.cell || advice_pause_share(&at, wanted) < advice_pause_share(&calmest, wanted)))
            calmest = at;
    }
    const double excess = best->cell ? advice_excess(best, wanted) : INFINITY;
    if (calmest.cell) return (rejection){name, OBSTACLE_PAUSE, explain_pause(given, &calmest), excess};
    if (smallest.cell)
        return (rejection){name, OBSTACLE_MEMORY, explain_memory(&smallest, failed, wanted), excess};
    char *failure = largest ? describe_failure(largest) : text_copy("no timed run");
    char *reason = text_format("finished in no heap: %s", failure);
    free(failure);
    return (rejection){name, OBSTACLE_UNFINISHED, reason, excess};
}

static void add_fitting(advice *given, point at) {
    size_t place = given->fitting_count++;
    for (; place > 0 && is_faster(&at, &given->fitting[place - 1]); place--)
        given->fitting[place] = given->fitting[place - 1];
    given->fitting[place] = at;
}

advice advice_for(const summary_workload *workload, limits wanted) {
    const core_count cores = cores_for(workload, wanted.cores);
    advice given = {.workload = workload,
                    .wanted = wanted,
                    .cores = cores,
                    .program = program_time_of(workload, cores),
                    .error = replay_error_of(workload),
                    .fitting = memory_zeroed(workload->series_count, sizeof *given.fitting),
                    .untried = doubts_untried(workload, !wanted.no_manual)};
    FOR_EACH_SERIES (series, workload) {
        const summary_collector *collector = series->collector;
        if (wanted.no_manual && collector->abilities.needs_frees) continue;
        const point best = collector->ranked ? best_point(series, wanted, cores) : (point){0};
        if (best.cell && advice_excess(&best, wanted) == 1) {
            add_fitting(&given, best);
            continue;
        }
        advice_reject(&given, reject(&given, series, &best));
        if (best.cell && is_better(&best, &given.closest, wanted)) given.closest = best;
    }
    if (given.fitting_count > 0) given.closest = (point){0};
    return given;
}

void advice_free(advice *given) {
    for (size_t i = 0; i < given->rejected_count; i++) {
        free(given->rejected[i].collector);
        free(given->rejected[i].reason);
    }
    free(given->rejected);
    free(given->fitting);
    text_list_free(&given->untried);
    *given = (advice){0};
}

bool advice_reclaims_all(const point *at) {
    return !at->cell->collector->abilities.needs_frees && !(at->cell->leaked_bytes > 0);
}

const point *advice_best_reclaiming(const advice *given) {
    for (size_t i = 0; i < given->fitting_count; i++)
        if (advice_reclaims_all(&given->fitting[i])) return &given->fitting[i];
    return NULL;
}

standing_behind advice_standing(const advice *given, const point *runner_up) {
    const summary_cell *cell = runner_up->cell, *fastest = given->fitting[0].cell;
    const estimate ratio = cores_time_ratio(given->cores, cell, fastest);
    const verdict found = estimate_verdict(ratio, LEAST_REAL_LEAD);
    /* Where the program's time is not known, the replay stands for all of it. */
    const double in_program = given->program.own ? program_time_ratio(&given->program, cell).value /
                                                       program_time_ratio(&given->program, fastest).value
                                                 : ratio.value;
    const double error = replay_error_between(given->error, fastest, cell);
    return (standing_behind){ratio, found == VERDICT_LOWER ? VERDICT_WITHIN_NOISE : found, error,
                             error > 0 && in_program <= 1 + error};
}

static void add_caveat_of_unseen(text_list *caveats, const point *at, limits wanted) {
    const bool counts = at->cell->collector->abilities.counts_references;
    if (at->unseen.lacks == SHORTFALL_NONE) return;
    if (at->unseen.lacks == SHORTFALL_NO_FULL_COLLECTION && counts && !at->comes_to_unseen) return;
    const char *meaning = at->unseen.lacks == SHORTFALL_NO_COLLECTION
                              ? "; a longer run would pay for collections that this time leaves out"
                          : at->comes_to_unseen ? "; a longer run would come to one"
                                                : "; the old space had stopped growing, so none is expected";
    const bool unproven = wanted.pause_ns && at->comes_to_unseen && isnan(at->unseen.pause_ns);
    char *unseen = long_run_describe(at->unseen);
    text_list_add(caveats, "%s%s%s", unseen, meaning,
                  unproven ? ", and might break the limit on pauses" : "");
    free(unseen);
}

static void add_caveats_of_cores(text_list *caveats, const point *at) {
    const summary_cell *cell = at->cell;
    if (cores_are_exceeded(at->cores, cell)) {
        char *lack = describe_lack_of_cores(at);
        text_list_add(caveats, "%s", lack);
        free(lack);
    }
    if (cores_were_lacking(at->cores, cell))
        text_list_add(caveats,
                      "its %ju threads had only %ju processor%s here, so on your %ju cores it may be faster",
                      (uintmax_t)cell->threads, (uintmax_t)cell->processors, plural(cell->processors),
                      (uintmax_t)at->cores.count);
}

text_list advice_caveats(const advice *given, const point *at) {
    const summary_cell *cell = at->cell;
    const limits wanted = given->wanted;
    text_list caveats = {0};
    if (cell->collector->abilities.needs_frees) text_list_add(&caveats, "the program must free by hand");
    if (cell->leaked_bytes > 0)
        text_list_add(&caveats, "leaks %s in cycles, so a longer run needs more",
                      units_bytes((uint64_t)cell->leaked_bytes).text);
    add_caveat_of_unseen(&caveats, at, wanted);
    add_caveats_of_cores(&caveats, at);
    if (is_near_pause_limit(given, at))
        text_list_add(&caveats, "its longest pause is within a replay's error of the limit, which is %.0f%%",
                      100 * given->error.pause);
    if (advice_pause_share(at, wanted) <= 1 && wanted.pause_ns &&
        cell->max_pause_ns > (double)wanted.pause_ns)
        text_list_add(&caveats, "with the machine's noise, one pause took %s",
                      units_duration((uint64_t)cell->max_pause_ns).text);
    return caveats;
}

text_list advice_doubts(const advice *given) {
    text_list doubts = {0};
    const run_record *first = given->workload->first;
    if (first->trace_digest && !first->trace.has_pointers)
        text_list_add(&doubts, "This trace has no pointers, so it compares allocators and little else.");
    doubts_add_of_trace(&doubts, given->workload);
    const summary_cell *own = given->program.own;
    if (own && given->program.basis == BASIS_CAPTURE && !own->collector->abilities.needs_frees)
        text_list_add(&doubts,
                      "No manual allocator was timed, so the program's own is taken to be as fast as %s.",
                      own->collector->name);
    doubts_add_of_untried(&doubts, &given->untried);
    return doubts;
}
