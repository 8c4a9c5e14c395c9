#include "bench/decide/search/search.h"

#include "bench/compare/comparison.h"
#include "bench/decide/search/folder.h"
#include "bench/decide/search/selection.h"
#include "bench/decide/search/terms.h"
#include "bench/report/report.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/clock.h"
#include "bench/support/message.h"
#include "workloads/io/count_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Of the time that is left when the stage begins. The last leaves some for reading its runs. */
static const double TIME_SHARES[] = {
    [SEARCH_SCREENING] = 0.4, [SEARCH_TUNING] = 0.45, [SEARCH_FINE_TUNING] = 0.3, [SEARCH_FINAL] = 0.85};
/* A stage that had less than this, or less than half a round, might end with nothing to go on. */
static const double LEAST_STAGE_NS = 2e9;
static const double FINAL_PRECISION = 0.03;
/* Two repeats are the fewest that filter a pause. */
enum { FEWEST_REPEATS = 2, SCREENING_REPEATS = 3, TUNING_REPEATS = 5, FINAL_REPEATS = 8 };

typedef struct searching {
    const search *job;
    uint64_t deadline_ns;
    terms settled;
    ladder heaps;
    summary latest;  /* what was known after the last stage that was run */
    double slowness; /* what that stage took, over what was expected of it */
    text_list *notes;
} searching;

static double time_for(const searching *work, search_stage which) {
    return TIME_SHARES[which] * ((double)work->deadline_ns - (double)clock_now_ns());
}

static double round_ns(const searching *work, const field *points) {
    double total = 0;
    for (size_t i = 0; i < points->count; i++)
        total += terms_run_ns(&work->settled, points->entrants[i].heap_bytes);
    return work->slowness * total;
}

static uint64_t repeats_within(double time_ns, double one_round_ns, uint64_t most) {
    return (uint64_t)fmax(0, fmin((double)most, floor(time_ns / one_round_ns)));
}

static void learn_from(searching *work, const comparison *stage, const field *points) {
    const double made = 1 - (double)plan_runs_left(&stage->made) / (double)stage->made.run_count;
    work->slowness *= (double)(clock_now_ns() - stage->start_ns) /
                      (made * (double)stage->design.repeats * round_ns(work, points));
    if (made < 1)
        text_list_add(work->notes,
                      "The time limit cut the %s short, so a better configuration may have been missed.",
                      stage->label);
}

/* Planning builds a program for the stage's collectors, so the stage's time begins only after it. */
static void start_clock(searching *work, search_stage which, const field *points, comparison *stage) {
    const uint64_t now_ns = clock_now_ns();
    if (work->job->waits_for_builds && !work->settled.is_trace) work->deadline_ns += now_ns - stage->start_ns;
    stage->start_ns = now_ns;
    const double time_ns = time_for(work, which);
    const bool overruns = time_ns < fmax(LEAST_STAGE_NS, round_ns(work, points) / 2);
    stage->design.time_limit_ns = overruns ? 0 : (uint64_t)time_ns;
    stage->design.rounds_limit_ns = overruns ? 1 : 0;
}

/* The last stage adds rounds until each ratio to its first entrant is precise. */
static bool measure(searching *work, search_stage which, const field *points, uint64_t repeats,
                    gc_error *error) {
    text_list named = {0};
    for (size_t i = 0; i < points->count; i++)
        text_list_add(&named, "%s@%" PRIu64, points->entrants[i].collector, points->entrants[i].heap_bytes);
    char *folder = search_stage_folder(work->job->folder, which);
    comparison stage = {
        .design = {.workloads = (const char *const[]){work->settled.workload, NULL},
                   .points = (const char *const *)named.items,
                   .repeats = repeats < FEWEST_REPEATS ? FEWEST_REPEATS : repeats,
                   .precision = which == SEARCH_FINAL ? FINAL_PRECISION : 0,
                   .baseline = which == SEARCH_FINAL ? points->entrants->collector : NULL,
                   .program = work->job->program,
                   .cores = work->settled.cores,
                   .cache = "off"},
        .out = folder,
        .label = search_stage_name(which),
    };
    message_note("%s: %zu combination%s of collector, settings and heap", search_stage_name(which),
                 points->count, plural(points->count));
    const bool planned = comparison_plan(&stage, error);
    if (planned) start_clock(work, which, points, &stage);
    const bool done = planned && comparison_run(&stage, error);
    if (done && which != SEARCH_FINAL) learn_from(work, &stage, points);
    comparison_free(&stage);
    free(folder);
    text_list_free(&named);
    return done;
}

static bool run_stage(searching *work, search_stage which, const field *points, uint64_t repeats,
                      gc_error *error) {
    if (!measure(work, which, points, repeats, error)) return false;
    summary_free(&work->latest);
    if (!search_stage_evidence(work->job->folder, which, &work->latest, error)) return false;
    /* Only the screening has every collector, and a report takes time that the stages need. */
    return which != SEARCH_SCREENING || report_write(&work->latest, work->latest.directories.items[0], error);
}

/* A manual allocator's time does not depend on the heap. One of them runs even where none may be advised,
 * since the program's own time is reckoned from it. */
static bool enter_everyone(const searching *work, field *points, gc_error *error) {
    const text_list *names = catalog_collector_names();
    const double tight_bytes = LADDER_TIGHT_MULTIPLE * (double)work->settled.live_bytes;
    bool has_manual = false;
    for (size_t i = 0; i < names->count; i++) {
        const gc_collector *collector = catalog_collector(names->items[i], error);
        if (!collector) return false;
        const bool manual = collector->abilities.needs_frees;
        if (collector->abilities.outside_budget || (manual && has_manual && work->job->wanted.no_manual))
            continue;
        has_manual |= manual;
        char *named = variant_for_cores(collector, work->settled.processors);
        for (size_t h = 0; h < (manual ? 1 : work->heaps.count); h++)
            field_add(points, named, work->heaps.bytes[h]);
        /* So that the advice can say what would do, if the budget does not. */
        if ((double)work->heaps.bytes[0] < tight_bytes)
            field_add(points, named, ladder_round(fmax(1.5 * tight_bytes, HEAP_SIZE_SMALLEST)));
        free(named);
    }
    return true;
}

static bool screen(searching *work, gc_error *error) {
    field points = {0};
    uint64_t repeats = 0;
    bool done = true;
    for (size_t most = LADDER_MOST; done && most > 0 && repeats < FEWEST_REPEATS; most--) {
        field_free(&points);
        work->heaps = ladder_below(work->settled.largest_heap_bytes, work->settled.live_bytes, most);
        done = enter_everyone(work, &points, error);
        repeats =
            repeats_within(time_for(work, SEARCH_SCREENING), round_ns(work, &points), SCREENING_REPEATS);
    }
    done = done && run_stage(work, SEARCH_SCREENING, &points, repeats, error);
    field_free(&points);
    return done;
}

/* The stages choose for the processors that they have. */
static limits limits_here(const searching *work) {
    limits wanted = work->job->wanted;
    wanted.cores = work->settled.processors;
    return wanted;
}

static bool tune(searching *work, search_stage which, gc_error *error) {
    field points = {0};
    const bool has_choices =
        selection_for_tuning(work->latest.workloads, limits_here(work), &work->heaps,
                             which == SEARCH_TUNING ? STRIDE_COARSE : STRIDE_FINE, &points);
    const uint64_t repeats = repeats_within(time_for(work, which), round_ns(work, &points), TUNING_REPEATS);
    /* One round can show a setting to be worth the final's time, and a stage that is cut loses nothing. */
    const bool has_time = repeats >= (time_for(work, which) > 2 * LEAST_STAGE_NS ? 1 : FEWEST_REPEATS);
    if (has_choices && !has_time && which == SEARCH_TUNING)
        text_list_add(work->notes, "The time limit left no time to tune the collectors' settings.");
    const bool done = !has_choices || !has_time || run_stage(work, which, &points, repeats, error);
    field_free(&points);
    return done;
}

static bool decide(searching *work, gc_error *error) {
    field points = {0};
    selection_of_finalists(work->latest.workloads, limits_here(work), &points);
    const uint64_t repeats =
        repeats_within(time_for(work, SEARCH_FINAL) / 2, round_ns(work, &points), FINAL_REPEATS);
    const bool done =
        points.count > 0
            ? measure(work, SEARCH_FINAL, &points, repeats, error)
            : GC_FAIL(error, GC_ERROR_SYSTEM, "no collector finished a run; %.400s/%s/report.html says why",
                      work->job->folder, search_stage_name(SEARCH_SCREENING));
    field_free(&points);
    return done;
}

bool search_run(const search *job, text_list *notes, gc_error *error) {
    /* Early rounds also force a full collection, in a second process. */
    searching work = {.job = job, .deadline_ns = job->deadline_ns, .slowness = 1.5, .notes = notes};
    const bool done = terms_settle(job, &work.settled, notes, error) && screen(&work, error) &&
                      tune(&work, SEARCH_TUNING, error) && tune(&work, SEARCH_FINE_TUNING, error) &&
                      decide(&work, error);
    if (done && clock_now_ns() > work.deadline_ns)
        text_list_add(notes, "The time limit was too short for an answer, and was passed by %s.",
                      units_duration(clock_now_ns() - work.deadline_ns).text);
    summary_free(&work.latest);
    free(work.settled.workload);
    return done;
}
