#include "bench/analysis/cells/timelines.h"

#include "bench/analysis/cells/picture.h"
#include "bench/analysis/long_run.h"
#include "bench/analysis/math/distribution.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const double quantile_shares[QUANTILES] = {0.5, 0.9, 0.99, 0.999, 0.9999, 1};
const int64_t window_lengths_ns[WINDOWS] = {1000000, 2000000, 10000000, 100000000};

/* A run as lengths, which can be set against another repeat's one by one. */
typedef struct pause_lengths {
    uint64_t gap_before_ns, length_ns;
    size_t request; /* in which it falls */
} pause_lengths;

typedef struct request_lengths {
    uint64_t served_ns, unpaused_ns;
} request_lengths;

/* In the order of the timeline's arrays. Each thread's gaps count from the start of the run. */
typedef struct run_lengths {
    timeline line;
    pause_lengths *pauses;
    request_lengths *requests;
    uint64_t last_gap_ns; /* of a run of one thread */
} run_lengths;

/* One pause's shortest lengths over the repeats so far, in rising order. */
typedef struct shortest_lengths {
    double ns[ESTIMATE_SHORTEST];
} shortest_lengths;

typedef struct tallies {
    distribution pauses, served, queued;
} tallies;

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t greatest(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static void take_thread_lengths(run_lengths *run, timeline_thread thread) {
    const timeline *line = &run->line;
    const size_t pauses_end = thread.first_pause + thread.pause_count;
    uint64_t now = 0;
    for (size_t i = thread.first_pause; i < pauses_end; i++) {
        const timeline_pause *pause = &line->pauses[i];
        run->pauses[i] = (pause_lengths){excess(pause->start_ns, now), pause->length_ns, SIZE_MAX};
        now = pause->start_ns + pause->length_ns;
    }
    run->last_gap_ns = excess(line->wall_ns, now);

    now = thread.start_ns;
    size_t next = thread.first_pause;
    for (size_t i = thread.first_request; i < thread.first_request + thread.request_count; i++) {
        const uint64_t end = line->request_ends_ns[i], served = excess(end, now);
        uint64_t paused = 0;
        for (; next < pauses_end && line->pauses[next].start_ns < end; next++) {
            paused += line->pauses[next].length_ns;
            run->pauses[next].request = i;
        }
        run->requests[i] = (request_lengths){served, excess(served, paused)};
        now = end;
    }
}

static void take_lengths(run_lengths *run) {
    const timeline *line = &run->line;
    run->pauses = memory_resized(NULL, line->pause_count + 1, sizeof *run->pauses);
    run->requests = memory_resized(NULL, line->request_count + 1, sizeof *run->requests);
    for (size_t i = 0; i < timeline_thread_count(line); i++)
        take_thread_lengths(run, timeline_thread_at(line, i));
}

/* One thread as if it had had the run to itself. It borrows from `run`. */
static run_lengths thread_alone(const run_lengths *run, size_t index) {
    if (!run->line.threads) return *run;
    const timeline_thread thread = run->line.threads[index];
    run_lengths alone = {.line = {.wall_ns = run->line.wall_ns,
                                  .pauses = run->line.pauses + thread.first_pause,
                                  .pause_count = thread.pause_count,
                                  .request_count = thread.request_count},
                         .pauses = run->pauses + thread.first_pause,
                         .requests = run->requests + thread.first_request,
                         .last_gap_ns = run->line.wall_ns};
    for (size_t i = 0; i < thread.pause_count; i++)
        alone.last_gap_ns -= alone.pauses[i].gap_before_ns + alone.pauses[i].length_ns;
    return alone;
}

static bool run_lengths_read(const summary_run *source, run_lengths *run, gc_error *error) {
    char *path = text_format("%s/%s", source->directory, source->record->pauses.file);
    const bool read = timeline_read(path, &run->line, error);
    free(path);
    if (read) take_lengths(run);
    return read;
}

static void run_lengths_free(run_lengths *run) {
    timeline_free(&run->line);
    free(run->pauses);
    free(run->requests);
}

static bool pauses_match(const run_lengths *a, const run_lengths *b) {
    if (a->line.threads || b->line.threads || a->line.pause_count != b->line.pause_count) return false;
    for (size_t i = 0; i < a->line.pause_count; i++)
        if (a->line.pauses[i].cause != b->line.pauses[i].cause) return false;
    return true;
}

/* A pause that fell in other requests in other repeats would vanish from the minimum of each. */
static bool requests_match(const run_lengths *a, const run_lengths *b) {
    if (a->line.request_count != b->line.request_count) return false;
    for (size_t i = 0; i < a->line.pause_count; i++)
        if (a->pauses[i].request != b->pauses[i].request) return false;
    return true;
}

static void fold_pauses(run_lengths *filtered, const run_lengths *run) {
    for (size_t i = 0; i < run->line.pause_count; i++) {
        pause_lengths *kept = &filtered->pauses[i];
        const pause_lengths *seen = &run->pauses[i];
        kept->length_ns = least(kept->length_ns, seen->length_ns);
        kept->gap_before_ns = least(kept->gap_before_ns, seen->gap_before_ns);
    }
    filtered->last_gap_ns = least(filtered->last_gap_ns, run->last_gap_ns);
}

/* `earlier` repeats are in already. */
static void keep_shortest(shortest_lengths *pauses, const run_lengths *run, size_t earlier) {
    for (size_t i = 0; i < run->line.pause_count; i++) {
        double ns = (double)run->pauses[i].length_ns;
        for (size_t place = 0; place <= earlier && place < ESTIMATE_SHORTEST; place++) {
            const double kept = pauses[i].ns[place];
            if (place < earlier && kept <= ns) continue;
            pauses[i].ns[place] = ns;
            ns = kept;
        }
    }
}

static estimate longest_of(const shortest_lengths *pauses, size_t count, const summary_cell *cell) {
    if (count == 0) return (estimate){0, 0, 0, NAN, NAN};
    const shortest_lengths *longest = pauses;
    for (size_t i = 1; i < count; i++)
        if (pauses[i].ns[0] > longest->ns[0]) longest = &pauses[i];
    return estimate_of_least(longest->ns, cell->repeat_count, cell->max_pause_ns);
}

static void fold_requests(run_lengths *filtered, const run_lengths *run) {
    for (size_t i = 0; i < run->line.request_count; i++) {
        request_lengths *kept = &filtered->requests[i];
        kept->served_ns = least(kept->served_ns, run->requests[i].served_ns);
        kept->unpaused_ns = least(kept->unpaused_ns, run->requests[i].unpaused_ns);
    }
}

static void tally_thread(tallies *totals, const run_lengths *run, uint64_t arrival_period_ns) {
    for (size_t i = 0; i < run->line.pause_count; i++)
        distribution_add(&totals->pauses, run->pauses[i].length_ns);
    uint64_t arrival = 0, finish = 0;
    for (size_t i = 0; i < run->line.request_count; i++, arrival += arrival_period_ns) {
        finish = greatest(arrival, finish) + run->requests[i].served_ns;
        distribution_add(&totals->served, run->requests[i].served_ns);
        distribution_add(&totals->queued, finish - arrival);
    }
}

static void tally(tallies *totals, const run_lengths *run, uint64_t arrival_period_ns) {
    for (size_t i = 0; i < timeline_thread_count(&run->line); i++) {
        const run_lengths alone = thread_alone(run, i);
        tally_thread(totals, &alone, arrival_period_ns);
    }
}

static void take_quantiles(timeline_figures *figures, const tallies *totals) {
    for (size_t i = 0; i < QUANTILES; i++) {
        figures->pause_ns[i] = distribution_quantile(&totals->pauses, quantile_shares[i]);
        figures->served_ns[i] = distribution_quantile(&totals->served, quantile_shares[i]);
        figures->queued_ns[i] = distribution_quantile(&totals->queued, quantile_shares[i]);
    }
    figures->known = true;
}

static void take_causes(timeline_figures *figures, const run_lengths *run) {
    distribution *lengths[CAUSES_MAX] = {0};
    for (size_t i = 0; i < run->line.pause_count; i++) {
        const gc_cause cause = run->line.pauses[i].cause;
        if (!lengths[cause]) lengths[cause] = memory_zeroed(1, sizeof(distribution));
        distribution_add(lengths[cause], run->pauses[i].length_ns);
        figures->causes[cause].total_ns += (double)run->pauses[i].length_ns;
    }
    for (size_t cause = 0; cause < CAUSES_MAX; cause++) {
        if (!lengths[cause]) continue;
        figures->causes[cause].count = (double)lengths[cause]->count;
        figures->causes[cause].median_ns = distribution_quantile(lengths[cause], 0.5);
        figures->causes[cause].max_ns = (double)lengths[cause]->max_ns;
        free(lengths[cause]);
    }
}

static void take_longest_request(timeline_figures *figures, const run_lengths *run) {
    if (run->line.request_count == 0) return;
    request_lengths longest = {0};
    uint64_t longest_unpaused_ns = 0;
    for (size_t i = 0; i < run->line.request_count; i++) {
        if (run->requests[i].served_ns > longest.served_ns) longest = run->requests[i];
        longest_unpaused_ns = greatest(longest_unpaused_ns, run->requests[i].unpaused_ns);
    }
    figures->longest_request_paused_ns = (double)(longest.served_ns - longest.unpaused_ns);
    figures->longest_unpaused_ns = (double)longest_unpaused_ns;
}

/* Lays a thread's pauses out in `spans`. */
static pause_spans spans_of(const run_lengths *alone, span *spans) {
    int64_t now = 0;
    for (size_t i = 0; i < alone->line.pause_count; i++) {
        spans[i].start_ns = now + (int64_t)alone->pauses[i].gap_before_ns;
        now = spans[i].end_ns = spans[i].start_ns + (int64_t)alone->pauses[i].length_ns;
    }
    return (pause_spans){spans, alone->line.pause_count, now + (int64_t)alone->last_gap_ns};
}

/* The figures of one timeline that are not quantiles. `picture` may be null. */
static void take_shape(timeline_figures *figures, const run_lengths *run, run_picture **picture,
                       bool filtered) {
    const size_t count = timeline_thread_count(&run->line);
    span *spans = memory_resized(NULL, run->line.pause_count + 1, sizeof *spans);
    pause_spans *threads = memory_zeroed(count, sizeof *threads);
    for (size_t thread = 0; thread < count; thread++) {
        const run_lengths alone = thread_alone(run, thread);
        threads[thread] = spans_of(&alone, spans + timeline_thread_at(&run->line, thread).first_pause);
        for (size_t i = 0; i < WINDOWS; i++) {
            figures->mmu[i] =
                fmin(figures->mmu[i], minimum_utilisation(threads[thread], window_lengths_ns[i]));
            figures->bmu[i] =
                fmin(figures->bmu[i], bounded_utilisation(threads[thread], window_lengths_ns[i]));
        }
    }
    if (picture) *picture = picture_of(threads, &run->line, filtered);
    free(threads);
    free(spans);
    take_causes(figures, run);
    take_longest_request(figures, run);
}

static void take_each_thread(summary_cell *cell, const run_lengths *run, uint64_t arrival_period_ns) {
    cell->each_thread_count = run->line.thread_count;
    cell->each_thread = memory_zeroed(cell->each_thread_count, sizeof *cell->each_thread);
    for (size_t i = 0; i < cell->each_thread_count; i++) {
        const run_lengths alone = thread_alone(run, i);
        timeline_figures *figures = &cell->each_thread[i];
        tallies *totals = memory_zeroed(1, sizeof *totals);
        *figures = timeline_figures_unknown();
        tally(totals, &alone, arrival_period_ns);
        take_quantiles(figures, totals);
        take_shape(figures, &alone, NULL, false);
        free(totals);
    }
}

static void take_filtered(summary_cell *cell, const run_lengths *filtered, uint64_t arrival_period_ns,
                          run_picture **picture) {
    tallies *totals = memory_zeroed(1, sizeof *totals);
    tally(totals, filtered, arrival_period_ns);
    take_quantiles(&cell->filtered, totals);
    take_shape(&cell->filtered, filtered, picture, true);
    cell->filtered_max_pause_ns = (double)totals->pauses.max_ns;
    free(totals);
}

static size_t median_repeat(const summary_cell *cell) {
    size_t chosen = 0, most_below = 0;
    for (size_t i = 0; i < cell->repeat_count; i++) {
        size_t below = 0;
        for (size_t j = 0; j < cell->repeat_count; j++)
            below += cell->repeats[j].record->wall_ns < cell->repeats[i].record->wall_ns;
        if (below >= most_below && below <= (cell->repeat_count - 1) / 2) chosen = i, most_below = below;
    }
    return chosen;
}

timeline_figures timeline_figures_unknown(void) {
    timeline_figures figures = {.longest_request_paused_ns = NAN, .longest_unpaused_ns = NAN};
    for (size_t i = 0; i < QUANTILES; i++)
        figures.pause_ns[i] = figures.served_ns[i] = figures.queued_ns[i] = NAN;
    for (size_t i = 0; i < WINDOWS; i++) figures.mmu[i] = figures.bmu[i] = NAN;
    for (size_t i = 0; i < CAUSES_MAX; i++) figures.causes[i].median_ns = figures.causes[i].max_ns = NAN;
    return figures;
}

bool timelines_analyse(summary_cell *cell, double arrival_period_ns, bool with_picture, gc_error *error) {
    for (size_t i = 0; i < cell->repeat_count; i++)
        if (!cell->repeats[i].record->pauses.file) return true;

    const uint64_t period_ns = isnan(arrival_period_ns) ? 0 : (uint64_t)llround(arrival_period_ns);
    const size_t median = median_repeat(cell);
    timeline_figures raw = timeline_figures_unknown();
    run_picture *picture = NULL, **wanted_picture = with_picture ? &picture : NULL;
    tallies *totals = memory_zeroed(1, sizeof *totals);
    run_lengths filtered = {0};
    shortest_lengths *shortest = NULL;
    bool read = true, same_pauses = cell->repeat_count > 1 && !cell->work_varies, same_requests = true;
    for (size_t i = 0; i < cell->repeat_count; i++) {
        run_lengths run = {0};
        read = run_lengths_read(&cell->repeats[i], &run, error);
        if (!read) break;
        tally(totals, &run, period_ns);
        if (i == median) take_shape(&raw, &run, wanted_picture, false);
        if (i == median && run.line.threads && run.line.thread_count <= RECORD_MAX_THREADS)
            take_each_thread(cell, &run, period_ns);
        if (i == 0) {
            cell->old_space_is_level =
                cell->collector->abilities.generational && long_run_old_space_is_level(&run.line);
            filtered = run;
            shortest = memory_zeroed(run.line.pause_count + 1, sizeof *shortest);
            keep_shortest(shortest, &run, 0);
            continue;
        }
        same_pauses = same_pauses && pauses_match(&filtered, &run);
        same_requests = same_requests && same_pauses && requests_match(&filtered, &run);
        if (same_pauses) fold_pauses(&filtered, &run);
        if (same_pauses) keep_shortest(shortest, &run, i);
        if (same_requests) fold_requests(&filtered, &run);
        run_lengths_free(&run);
    }

    if (read) {
        take_quantiles(&raw, totals);
        cell->raw = raw;
        if (!same_requests) filtered.line.request_count = 0;
        if (same_pauses) {
            cell->raw_picture = picture;
            picture = NULL;
            take_filtered(cell, &filtered, period_ns, wanted_picture);
            cell->filtered_max_pause = longest_of(shortest, filtered.line.pause_count, cell);
        }
        cell->picture = picture;
    } else {
        free(picture);
    }
    free(shortest);
    run_lengths_free(&filtered);
    free(totals);
    return read;
}
