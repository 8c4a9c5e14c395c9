#include "bench/analysis/overview.h"

#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

const char *status_words(run_status status) {
    if (status == RUN_OUT_OF_MEMORY) return "out of memory";
    return status == RUN_WRONG_RESULT ? "wrong result" : run_status_name(status);
}

const char *cell_outcome(const summary_cell *cell) {
    if (!cell) return "not run";
    return cell->status == RUN_OK && !summary_cell_is_timed(cell) ? "not timed" : status_words(cell->status);
}

size_t standing_covers(const standing *each, aspect which) {
    return which == ASPECT_MEMORY ? each->fitted : each->finished;
}

const summary_cell *standing_cell(const standing *each, size_t workload) {
    return each->series[workload] ? each->series[workload]->reference : NULL;
}

const summary_cell *series_tightest(const summary_series *series, const summary_series *rival) {
    if (!series) return NULL;
    FOR_EACH_CELL (cell, series)
        if (summary_cell_is_timed(cell) && (!rival || summary_find_like(rival, cell))) return cell;
    return NULL;
}

double series_leaked_bytes(const summary_series *series) {
    if (!series || !series->collector->ranked) return 0;
    double most = 0;
    FOR_EACH_CELL (cell, series) most = fmax(most, cell->leaked_bytes);
    return most;
}

static estimate raw_pause(const summary_cell *cell) {
    return estimate_is_known(cell->typical_max_pause) ? cell->typical_max_pause
                                                      : (estimate){cell->max_pause_ns, NAN, NAN, NAN, NAN};
}

estimate cell_pause(const summary_cell *cell) {
    return summary_cell_pause_is_raw(cell) ? raw_pause(cell) : cell->filtered_max_pause;
}

/* Returns whether `longest` changed. */
static bool keep_longer(estimate *longest, estimate pause) {
    if (!estimate_is_known(pause) || pause.value <= longest->value) return false;
    *longest = pause;
    return true;
}

/* A tight heap may be too small or too slow, but no heap excuses a crash or a wrong result. */
static bool has_failed(const summary_series *series) {
    FOR_EACH_CELL (cell, series) {
        if (cell->status == RUN_CRASHED || cell->status == RUN_WRONG_RESULT) return true;
        if (cell == series->reference && cell->status != RUN_OK && cell->status != RUN_UNSUPPORTED)
            return true;
    }
    return false;
}

static void count_outcomes(const overview *view, standing *each) {
    for (size_t i = 0; i < view->workload_count; i++) {
        const summary_series *series = each->series[i];
        if (!series) continue;
        each->failed += has_failed(series);
        each->leaked += series_leaked_bytes(series) > 0;
        each->unsupported += series->reference && series->reference->status == RUN_UNSUPPORTED;
    }
}

static void take_times(const overview *view, standing *each) {
    const size_t most = view->workload_count;
    estimate *times = memory_zeroed(3 * most, sizeof *times);
    estimate *ratios = times + most, *overheads = ratios + most;
    each->figures[ASPECT_PAUSE] = each->raw_pause = estimate_unknown();
    for (size_t i = 0; i < view->workload_count; i++) {
        const summary_cell *cell = standing_cell(each, i);
        if (!summary_cell_is_timed(cell)) continue;
        times[each->finished] = cell->cpu_ns;
        ratios[each->finished] = summary_cpu_ratio(cell, view->fastest[i] ? view->fastest[i] : cell);
        overheads[each->finished++] = cell->overhead;
        if (cell->threads > each->threads) each->threads = cell->threads;
        if (cell->processors > each->processors) each->processors = cell->processors;
        each->work_varies |= cell->work_varies;
        keep_longer(&each->raw_pause, raw_pause(cell));
        if (keep_longer(&each->figures[ASPECT_PAUSE], cell_pause(cell))) {
            each->paused_longest = &view->workloads[i];
            each->pause_is_raw = summary_cell_pause_is_raw(cell);
        }
    }
    each->cpu_ns = estimate_geometric_mean(times, each->finished);
    each->figures[ASPECT_TIME] = estimate_geometric_mean(ratios, each->finished);
    each->overhead = estimate_geometric_mean(overheads, each->finished);
    free(times);
}

static bool has_several_heaps(const summary_workload *workload) {
    FOR_EACH_SERIES (series, workload)
        if (series->collector->ranked && series->cell_count > 1) return true;
    return false;
}

/* A lone heap size says nothing of how little would have done, so it counts only for want of better. */
static bool counts_for(const overview *view, aspect which, size_t workload) {
    return which != ASPECT_MEMORY || !view->has_several_heaps ||
           has_several_heaps(&view->workloads[workload]);
}

/* A workload that needs more than the reference heap counts too, or the mean would lose its worst cases. */
static void take_memory(const overview *view, standing *each) {
    double multiple_logs = 0, footprint_logs = 0;
    for (size_t i = 0; i < view->workload_count; i++) {
        const summary_cell *cell = series_tightest(each->series[i], NULL);
        if (!cell || !counts_for(view, ASPECT_MEMORY, i)) continue;
        each->fitted++;
        multiple_logs += log(cell->heap_multiple);
        footprint_logs += log(cell->peak_footprint_bytes / summary_figure(cell->first->peak_live_bytes));
    }
    const double count = each->fitted ? (double)each->fitted : NAN;
    each->figures[ASPECT_MEMORY] = (estimate){exp(multiple_logs / count), NAN, NAN, NAN, NAN};
    each->footprint = exp(footprint_logs / count);
}

/* Any leak weighs more than all failures, as it flatters figures that were measured. */
static size_t flaws_of(const overview *view, const standing *each) {
    return each->failed + (each->leaked ? view->workload_count + 1 : 0);
}

/* Whether a collector runs a workload is settled beforehand, so what it was not given or does not support
 * says nothing of its figures. What it failed or leaked does. */
static void give_roles(overview *view) {
    size_t automatic = 0, widest = 0, fewest_flaws = SIZE_MAX;
    FOR_EACH_IN (each, view->standings, view->standing_count)
        automatic += each->collector->ranked && !each->collector->abilities.needs_frees && each->finished;
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        if (!each->collector->ranked)
            each->role = ROLE_REFERENCE;
        else if (each->collector->abilities.needs_frees && automatic > 1)
            each->role = ROLE_MANUAL;
        else if (each->finished > widest)
            widest = each->finished;
    }
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        if (each->role != ROLE_CONTENDER) continue;
        if (each->finished == 0 || 2 * each->finished < widest)
            each->role = flaws_of(view, each) ? ROLE_FLAWED : ROLE_SPARSE;
        else if (flaws_of(view, each) < fewest_flaws)
            fewest_flaws = flaws_of(view, each);
    }
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        if (each->role == ROLE_CONTENDER && flaws_of(view, each) > fewest_flaws) each->role = ROLE_FLAWED;
        view->contender_count += each->role == ROLE_CONTENDER;
    }
}

static int by_standing(const void *left, const void *right) {
    const standing *a = left, *b = right;
    if (a->role != b->role) return a->role < b->role ? -1 : 1;
    if (a->failed != b->failed) return a->failed < b->failed ? -1 : 1;
    const double x = a->finished ? a->figures[ASPECT_TIME].value : INFINITY,
                 y = b->finished ? b->figures[ASPECT_TIME].value : INFINITY;
    if (x != y) return x < y ? -1 : 1;
    return (a->collector > b->collector) - (a->collector < b->collector);
}

/* Another stands in only where the preferred one has no time, so that one is never passed over. */
static void find_baseline(overview *view) {
    size_t most = 0;
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        size_t count = 0, passed_over = 0;
        for (size_t i = 0; i < view->workload_count; i++)
            if (series_tightest(each->series[i], NULL))
                ++*(each->series[i] == view->workloads[i].baseline ? &count : &passed_over);
        const size_t score = count > 0 && passed_over == 0 ? view->workload_count + count : count;
        if (score > most) most = score, view->baseline = each;
    }
}

overview overview_of(const summary *results, const summary_workload *workloads, size_t count) {
    overview view = {
        .workloads = workloads,
        .fastest = memory_zeroed(count, sizeof(const summary_cell *)),
        .workload_count = count,
        .standings = memory_zeroed(results->collector_count, sizeof *view.standings),
    };
    for (size_t i = 0; i < count; i++)
        FOR_EACH_SERIES (series, &workloads[i]) {
            standing *each = &view.standings[series->collector - results->collectors];
            if (!each->series) each->series = memory_zeroed(count, sizeof(const summary_series *));
            each->collector = series->collector;
            each->series[i] = series;
        }
    for (size_t i = 0; i < count; i++) {
        view.fastest[i] = summary_fastest(&workloads[i]);
        view.has_several_heaps |= has_several_heaps(&workloads[i]);
    }
    FOR_EACH_IN (each, view.standings, results->collector_count)
        if (each->series) view.standings[view.standing_count++] = *each;
    FOR_EACH_IN (each, view.standings, view.standing_count) {
        count_outcomes(&view, each);
        take_times(&view, each);
        take_memory(&view, each);
    }
    give_roles(&view);
    qsort(view.standings, view.standing_count, sizeof *view.standings, by_standing);
    find_baseline(&view);
    return view;
}

void overview_free(overview *view) {
    FOR_EACH_IN (each, view->standings, view->standing_count) free(each->series);
    free(view->standings);
    free(view->fastest);
}

static bool both_finished(const standing *a, const standing *b, size_t workload) {
    return summary_cell_is_timed(standing_cell(a, workload)) &&
           summary_cell_is_timed(standing_cell(b, workload));
}

/* Unknown unless both finished. */
typedef estimate series_ratio(const summary_series *each, const summary_series *against);

static pairing mean_ratio(const overview *view, aspect which, const standing *each, const standing *against,
                          series_ratio *ratio) {
    estimate *ratios = memory_zeroed(view->workload_count, sizeof *ratios);
    size_t count = 0;
    for (size_t i = 0; i < view->workload_count; i++) {
        if (!each->series[i] || !against->series[i] || !counts_for(view, which, i)) continue;
        ratios[count] = ratio(each->series[i], against->series[i]);
        count += estimate_is_known(ratios[count]);
    }
    const estimate mean = estimate_geometric_mean(ratios, count);
    free(ratios);
    return (pairing){mean, count, mean.value};
}

static estimate cpu_ratio(const summary_series *each, const summary_series *against) {
    return summary_cpu_ratio(each->reference, against->reference);
}

static estimate wall_ratio(const summary_series *each, const summary_series *against) {
    return summary_wall_ratio(each->reference, against->reference);
}

/* Whether a run fits in a heap is no matter of noise, so this is exact among the heaps tried. */
static estimate heap_ratio(const summary_series *each, const summary_series *against) {
    const summary_cell *own = series_tightest(each, against), *other = series_tightest(against, each);
    return own && other ? estimate_exact((double)own->heap_bytes / (double)other->heap_bytes)
                        : estimate_unknown();
}

static estimate ratio_of_pauses(estimate own, estimate other) {
    if (own.value == 0 && other.value >= 0) return estimate_exact(other.value == 0);
    return other.value == 0 && own.value > 0 ? estimate_exact(INFINITY) : estimate_ratio(own, other);
}

typedef struct longest_pause {
    estimate best_known, filtered, raw;
    bool is_raw; /* the first */
} longest_pause;

static void add_pause(longest_pause *longest, const summary_cell *cell) {
    if (keep_longer(&longest->best_known, cell_pause(cell)))
        longest->is_raw = summary_cell_pause_is_raw(cell);
    keep_longer(&longest->filtered, cell->filtered_max_pause);
    keep_longer(&longest->raw, raw_pause(cell));
}

/* Noise only lengthens a pause. So a raw one may beat a filtered one, but does not lose to it: then the
 * loser's longest filtered pause is used if that clearly loses too, and else the raw pauses of both. */
static pairing pause_ratio(const overview *view, const standing *each, const standing *against) {
    longest_pause own = {estimate_unknown(), estimate_unknown(), estimate_unknown()}, other = own;
    pairing pair = {0};
    for (size_t i = 0; i < view->workload_count; i++) {
        if (!both_finished(each, against, i)) continue;
        add_pause(&own, standing_cell(each, i));
        add_pause(&other, standing_cell(against, i));
        pair.workloads++;
    }
    pair.ratio = ratio_of_pauses(own.best_known, other.best_known);
    pair.face_value = pair.ratio.value;
    const bool loses = pair.face_value > 1;
    const longest_pause *loser = loses ? &own : &other, *winner = loses ? &other : &own;
    if (!loser->is_raw || winner->is_raw) return pair;
    const bool filtered =
        estimate_verdict(ratio_of_pauses(loser->filtered, winner->filtered), 1) == VERDICT_HIGHER;
    pair.basis = filtered ? "filtered" : "raw";
    pair.ratio =
        filtered ? ratio_of_pauses(own.filtered, other.filtered) : ratio_of_pauses(own.raw, other.raw);
    return pair;
}

pairing overview_pair(const overview *view, aspect which, const standing *each, const standing *against) {
    if (which == ASPECT_PAUSE) return pause_ratio(view, each, against);
    pairing pair = mean_ratio(view, which, each, against, which == ASPECT_TIME ? cpu_ratio : heap_ratio);
    /* Gains and losses that cancel leave only rounding, which is no lead. */
    if (which == ASPECT_MEMORY && fabs(pair.ratio.value - 1) < 1e-6)
        pair = (pairing){estimate_exact(1), pair.workloads, 1};
    return pair;
}

pairing overview_wall_pair(const overview *view, const standing *each, const standing *against) {
    return mean_ratio(view, ASPECT_TIME, each, against, wall_ratio);
}
