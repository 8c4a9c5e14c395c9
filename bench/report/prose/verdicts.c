#include "bench/report/prose/verdicts.h"

#include "bench/analysis/long_run.h"
#include "bench/report/show.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_THREADED_NAMED = 20, FAR_BEHIND = 2 };

const char *const aspect_questions[ASPECTS] = {"Fastest", "Shortest pauses", "Least memory"};
const char *const lead_words[LEADS] = {[LEAD_NONE] = "no figures",
                                       [LEAD_UNOPPOSED] = "unopposed",
                                       [LEAD_UNTESTED] = "untested",
                                       [LEAD_TIE] = "a tie",
                                       [LEAD_REAL] = "a real lead"};

char *standing_handicap(const overview *view, const standing *each) {
    if (each->role == ROLE_REFERENCE) return text_copy("is outside the budget");
    text_list parts = {0};
    const size_t count = view->workload_count;
    if (each->role == ROLE_MANUAL) text_list_add(&parts, "needs manual frees");
    if (each->failed) text_list_add(&parts, count > 1 ? "fails on %zu of %zu" : "fails", each->failed, count);
    if (each->leaked) text_list_add(&parts, count > 1 ? "leaks on %zu of %zu" : "leaks", each->leaked, count);
    if (each->role == ROLE_SPARSE)
        text_list_add(&parts, each->finished ? "ran only %zu of %zu" : "has no times", each->finished, count);
    char *words = show_list(&parts, SIZE_MAX);
    text_list_free(&parts);
    return words;
}

static bool fits_every_heap(const overview *view, const standing *each) {
    for (size_t i = 0; i < view->workload_count; i++) {
        const summary_cell *tightest = series_tightest(each->series[i], NULL);
        if (tightest && (tightest != each->series[i]->cells || tightest->heap_auto)) return false;
    }
    return true;
}

static void tell_figure(const overview *view, aspect which, const standing *best, text_list *sentences) {
    const size_t count = view->workload_count, covered = standing_covers(best, which);
    const estimate figure = best->figures[which];
    char *over = count == 1 ? text_copy("")
                 : covered == count
                     ? text_format(count == 2 ? ", over both workloads" : ", over all %zu workloads", count)
                     : text_format(", over %zu of %zu workloads", covered, count);
    if (which == ASPECT_TIME && count == 1)
        text_list_add(sentences, "It takes %s of CPU time.",
                      show_estimate(standing_cell(best, 0)->cpu_ns, show_time).text);
    else if (which == ASPECT_TIME && figure.value == 1)
        text_list_add(sentences, "It takes the least CPU time on each workload%s.",
                      best->finished < count ? " that it finished" : "");
    else if (which == ASPECT_TIME)
        text_list_add(sentences, "It averages %s times the best CPU time%s.",
                      show_estimate(figure, show_ratio).text, over);
    else if (which == ASPECT_PAUSE && figure.value == 0)
        text_list_add(sentences, "It recorded no pause%s.", over);
    else if (which == ASPECT_PAUSE)
        text_list_add(sentences, "Its longest %s %s%s.",
                      best->pause_is_raw ? "raw pause is typically" : "filtered pause is",
                      show_estimate(figure, show_time).text, over);
    else if (count == 1)
        text_list_add(sentences, "It finishes in %s.",
                      show_cell_heap(series_tightest(best->series[0], NULL)).text);
    else if (covered < best->finished)
        text_list_add(
            sentences,
            "It finishes in %s the live data on average, over the %zu of %zu workloads that it ran at "
            "several heap sizes.",
            show_multiple(figure.value).text, covered, count);
    else
        text_list_add(sentences, "It finishes in %s the live data on average%s.",
                      show_multiple(figure.value).text, over);
    if (which == ASPECT_MEMORY && fits_every_heap(view, best))
        text_list_add(sentences, "No smaller heap was tried, so it may need less.");
    free(over);
}

/* "takes 1.20 (1.10 to 1.31) times as long". The caller frees it. */
static char *margin_words(aspect which, const standing *each, pairing pair) {
    const double ratio = pair.ratio.value;
    if (which == ASPECT_MEMORY) return text_format("needs %s times as much", show_ratio(ratio).text);
    if (which == ASPECT_TIME)
        return text_format("takes %s times as long", show_estimate(pair.ratio, show_ratio).text);
    if (ratio == 0 || each->figures[which].value == 0) return text_copy("recorded no pause");
    return text_format("pauses %s times as long", show_estimate(pair.ratio, show_ratio).text);
}

/* The same, with what it rests on where that is not everything. The caller frees it. */
static char *comparison(const overview *view, aspect which, const standing *each, const standing *best) {
    const pairing pair = overview_pair(view, which, each, best);
    if (isinf(pair.ratio.value))
        return text_format("pauses for up to %s%s", show_time(each->figures[which].value).text,
                           each->pause_is_raw ? " raw" : "");
    text_list parts = {0};
    char *margin = margin_words(which, each, pair);
    text_list_add(&parts, "%s", margin);
    if (pair.workloads < view->workload_count)
        text_list_add(&parts,
                      which == ASPECT_MEMORY ? " on %zu of the workloads" : " on the %zu that both finished",
                      pair.workloads);
    if (pair.basis) text_list_add(&parts, ", by the %s pauses of both", pair.basis);
    char *words = text_list_join(&parts, "");
    text_list_free(&parts);
    free(margin);
    return words;
}

/* Why the winner is not shown to beat a contender. */
typedef enum doubt { DOUBT_CLOSE, DOUBT_WIDE, DOUBT_RAW, DOUBT_BEHIND, DOUBT_UNTESTED, DOUBTS } doubt;

static void tell_doubt(aspect which, doubt why, const standing *best, const text_list *rivals,
                       text_list *sentences) {
    char *names = show_list(rivals, 3);
    if (why == DOUBT_UNTESTED)
        text_list_add(sentences, "Against %s there is no %s that both finished.", names,
                      which == ASPECT_MEMORY ? "workload and heap"
                                             : "interval, which needs two repeats of a workload");
    else if (why == DOUBT_BEHIND)
        text_list_add(sentences, "It loses to %s on the workloads that both finished.", names);
    else if (why == DOUBT_RAW)
        text_list_add(sentences,
                      "The pauses of %s cannot be filtered. Unfiltered, %s pauses for up to %s, which is not "
                      "clearly shorter.",
                      names, best->collector->name, show_time(best->raw_pause.value).text);
    else if (which == ASPECT_MEMORY)
        text_list_add(sentences, "The heap sizes that were tried do not separate it from %s.", names);
    else if (why == DOUBT_WIDE)
        text_list_add(sentences,
                      "%s measured over %d times as long, but the intervals are too wide to be sure.", names,
                      FAR_BEHIND);
    else
        text_list_add(sentences, "%s %s within noise of it.", names, rivals->count == 1 ? "is" : "are");
    free(names);
}

static void tell_doubts(const overview *view, aspect which, const standing *best, text_list *sentences) {
    text_list rivals[DOUBTS] = {0};
    FOR_EACH_IN (each, view->standings, view->contender_count) {
        const pairing pair = overview_pair(view, which, each, best);
        const verdict found = estimate_verdict(pair.ratio, 1);
        if (each == best || found == VERDICT_HIGHER) continue;
        const doubt why = found == VERDICT_UNTESTED           ? DOUBT_UNTESTED
                          : pair.basis && pair.face_value > 1 ? DOUBT_RAW
                          : found == VERDICT_LOWER            ? DOUBT_BEHIND
                          : pair.ratio.value > FAR_BEHIND     ? DOUBT_WIDE
                                                              : DOUBT_CLOSE;
        text_list_add(&rivals[why], "%s", each->collector->name);
    }
    for (doubt why = 0; why < DOUBTS; why++) {
        if (rivals[why].count > 0) tell_doubt(which, why, best, &rivals[why], sentences);
        text_list_free(&rivals[why]);
    }
}

static void tell_margin(const overview *view, aspect which, const award *given, text_list *sentences) {
    if (given->lead == LEAD_REAL) {
        char *words = comparison(view, which, given->runner_up, given->winner);
        text_list_add(sentences, "The next, %s, %s.", given->runner_up->collector->name, words);
        free(words);
    } else if (given->lead == LEAD_UNOPPOSED) {
        text_list_add(sentences, "No other collector is in the running.");
    } else {
        tell_doubts(view, which, given->winner, sentences);
    }
}

/* The best of those with this role, if it is clearly ahead of the winner. Manual frees are the yardstick of
 * speed in any case. */
static void tell_outsider(const overview *view, aspect which, const standing *best, role kind,
                          text_list *sentences) {
    const standing *outsider = NULL;
    const bool is_yardstick = which == ASPECT_TIME && kind == ROLE_MANUAL;
    double least = INFINITY;
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        if (each->role != kind) continue;
        const estimate ratio = overview_pair(view, which, each, best).ratio;
        if (ratio.value < least && (is_yardstick || ratio.high < 1 || (ratio.value < 1 && isnan(ratio.high))))
            least = ratio.value, outsider = each;
    }
    if (!outsider) return;
    char *words = comparison(view, which, outsider, best), *handicap = standing_handicap(view, outsider);
    text_list_add(sentences, "%s %s, %s %s.", outsider->collector->name, words, least < 1 ? "but" : "and",
                  handicap);
    free(handicap);
    free(words);
}

/* A short run may end before the collector comes to its longest pause. */
static void tell_unseen_pause(const overview *view, const standing *best, text_list *sentences) {
    double longest = best->figures[ASPECT_PAUSE].value;
    const summary_workload *where = NULL;
    for (size_t i = 0; i < view->workload_count; i++) {
        if (!summary_cell_is_timed(standing_cell(best, i))) continue;
        const unseen_pause unseen = long_run_unseen_pause(best->series[i], standing_cell(best, i));
        if (unseen.lacks != SHORTFALL_NONE && unseen.pause_ns > longest)
            longest = unseen.pause_ns, where = &view->workloads[i];
    }
    if (where)
        text_list_add(sentences, "On %s it made no full collection, which would take %s.", where->label,
                      show_time(longest).text);
}

void verdict_tell(const overview *view, aspect which, const award *given, text_list *sentences) {
    if (!given->winner) {
        text_list_add(sentences, "No collector has %s to rank.", which == ASPECT_PAUSE ? "pauses" : "times");
        return;
    }
    tell_figure(view, which, given->winner, sentences);
    tell_margin(view, which, given, sentences);
    if (which == ASPECT_PAUSE) tell_unseen_pause(view, given->winner, sentences);
    char *flaws = standing_handicap(view, given->winner);
    if (*flaws) text_list_add(sentences, "It %s, and no other does better.", flaws);
    free(flaws);
    for (role kind = ROLE_MANUAL; kind < ROLE_REFERENCE; kind++)
        tell_outsider(view, which, given->winner, kind, sentences);
}

void verdict_tell_wall_times(const overview *view, const standing *best, text_list *sentences) {
    const char *up_to = view->workload_count > 1 ? "up to " : "";
    size_t threaded = 0;
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        if (!each->work_varies || !each->collector->ranked) continue;
        if (threaded++ == 0)
            text_list_add(sentences, "Speed is CPU time, of all threads. %s ran %s%s.", best->collector->name,
                          best->work_varies ? up_to : "", show_threads(best->threads, best->processors).text);
        const pairing wall = overview_wall_pair(view, each, best);
        if (each == best || wall.workloads == 0 || (*up_to && !each->collector->own_threads) ||
            threaded > MOST_THREADED_NAMED)
            continue;
        text_list_add(sentences,
                      "%s, with %s%s, takes %s times the CPU time of %s and %s times the wall time.",
                      each->collector->name, up_to, show_threads(each->threads, each->processors).text,
                      show_estimate(overview_pair(view, ASPECT_TIME, each, best).ratio, show_ratio).text,
                      best->collector->name, show_estimate(wall.ratio, show_ratio).text);
    }
}

void verdict_tell_wins(const summary *results, const overview *view, text_list *sentences) {
    text_list *wins = memory_zeroed(results->collector_count, sizeof *wins);
    FOR_EACH_IN (workload, view->workloads, view->workload_count) {
        overview alone = overview_of(results, workload, 1);
        award given = award_of(&alone, ASPECT_TIME);
        if (given.lead == LEAD_REAL)
            text_list_add(&wins[given.winner->collector - results->collectors], "%s", workload->label);
        award_free(&given);
        overview_free(&alone);
    }
    for (size_t i = 0; i < results->collector_count; i++) {
        char *names = show_list(&wins[i], MOST_NAMED);
        if (wins[i].count > 0)
            text_list_add(sentences, "%s has a real lead in speed on %s.", results->collectors[i].name,
                          names);
        free(names);
        text_list_free(&wins[i]);
    }
    free(wins);
}
