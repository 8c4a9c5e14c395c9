#include "bench/report/prose/verdicts.h"

#include "bench/analysis/long_run.h"
#include "bench/report/show.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_THREADED_NAMED = 20 };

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

static void tell_figure(const overview *view, aspect which, const standing *best, text_list *sentences) {
    const size_t count = view->workload_count;
    const estimate figure = best->figures[which];
    char *over = count == 1 ? text_copy("")
                 : best->finished == count
                     ? text_format(count == 2 ? ", over both workloads" : ", over all %zu workloads", count)
                     : text_format(", over %zu of %zu workloads", best->finished, count);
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
        text_list_add(sentences, "Its longest %s pause is %s%s.", best->pause_is_raw ? "raw" : "filtered",
                      show_estimate(figure, show_time).text, over);
    else if (count == 1)
        text_list_add(sentences, "It finishes in %s.",
                      show_cell_heap(series_tightest(best->series[0], NULL)).text);
    else
        text_list_add(sentences, "It finishes in %s the live data on average%s.",
                      show_multiple(figure.value).text, over);
    free(over);
}

/* "takes 1.20 (1.10 to 1.31) times as long on the 4 that both finished". The caller frees it. */
static char *comparison(const overview *view, aspect which, const standing *each, const standing *best) {
    static const char *const verbs[ASPECTS] = {"takes", "pauses", "needs"};
    const pairing pair = overview_pair(view, which, each, best);
    const double ratio = pair.ratio.value;
    char *where = pair.workloads < view->workload_count
                      ? text_format(" on the %zu that both finished", pair.workloads)
                      : text_copy("");
    char *words = which == ASPECT_PAUSE && each->figures[which].value == 0 ? text_copy("recorded no pause")
                  : ratio == 0 ? text_format("recorded no pause%s", where)
                  : isinf(ratio)
                      ? text_format("pauses for up to %s", show_time(each->figures[which].value).text)
                  : which == ASPECT_MEMORY
                      ? text_format("needs %s times as much%s", show_ratio(ratio).text, where)
                      : text_format("%s %s times as long%s%s%s", verbs[which],
                                    show_estimate(pair.ratio, show_ratio).text, where,
                                    pair.basis ? ", taking both " : "", pair.basis ? pair.basis : "");
    free(where);
    return words;
}

static void tell_margin(const overview *view, aspect which, const award *given, text_list *sentences) {
    char *tied = show_list(&given->tied, 3);
    const bool one = given->tied.count == 1;
    if (given->lead == LEAD_REAL) {
        char *words = comparison(view, which, given->runner_up, given->winner);
        text_list_add(sentences, "The next, %s, %s.", given->runner_up->collector->name, words);
        free(words);
    } else if (given->lead == LEAD_TIE && which == ASPECT_MEMORY) {
        text_list_add(sentences, "The heaps tried do not tell it from %s.", tied);
    } else if (given->lead == LEAD_TIE) {
        text_list_add(sentences, "%s %s within noise of it.", tied, one ? "is" : "are");
    } else if (given->lead == LEAD_UNTESTED) {
        text_list_add(sentences, "Against %s there is no interval, which needs two repeats of one workload.",
                      tied);
    } else {
        text_list_add(sentences, "No other collector is in the running.");
    }
    free(tied);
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
        text_list_add(sentences, "%s, with %s%s, takes %s times its CPU time and %s times its wall time.",
                      each->collector->name, up_to, show_threads(each->threads, each->processors).text,
                      show_estimate(overview_pair(view, ASPECT_TIME, each, best).ratio, show_ratio).text,
                      show_estimate(wall.ratio, show_ratio).text);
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
