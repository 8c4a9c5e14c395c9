#include "bench/report/prose/rankings.h"

#include "bench/report/show.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_IN_HEADLINE = 3, MOST_LEADERS_NAMED = 20 };

/* The ranked standings, the best first, of which the first `leaders` cannot be told apart. */
typedef struct ranking {
    standing *order;
    size_t count, leaders;
    text_list names;                 /* of the leaders */
    char *leaders_in_brief, *rivals; /* "a and b" or "5 collectors"; "b is" or "4 others are" */
} ranking;

typedef int standing_order(const void *, const void *);
typedef bool standing_tie(const overview *view, const standing *best, const standing *other);

static char *in_brief(text_list names, const char *kind) {
    return names.count > MOST_IN_HEADLINE ? text_format("%zu %s", names.count, kind)
                                          : show_list(&names, SIZE_MAX);
}

static ranking rank(const overview *view, standing_order *order, standing_tie *ties) {
    ranking ranks = {memory_zeroed(view->ranked_count, sizeof(standing)), view->ranked_count};
    memcpy(ranks.order, view->standings, ranks.count * sizeof(standing));
    if (order) qsort(ranks.order, ranks.count, sizeof(standing), order);
    for (size_t i = 0; i < ranks.count; i++) {
        const standing each = ranks.order[i];
        if (i > 0 && !ties(view, ranks.order, &each)) continue;
        memmove(ranks.order + ranks.leaders + 1, ranks.order + ranks.leaders,
                (i - ranks.leaders) * sizeof each);
        ranks.order[ranks.leaders++] = each;
        text_list_add(&ranks.names, "%s", each.collector->name);
    }
    ranks.leaders_in_brief = in_brief(ranks.names, "collectors");
    char *others = in_brief((text_list){ranks.names.items + 1, ranks.leaders - 1}, "others");
    ranks.rivals = text_format("%s %s", others, ranks.leaders == 2 ? "is" : "are");
    free(others);
    return ranks;
}

static void ranking_free(ranking *ranks) {
    free(ranks->order);
    free(ranks->leaders_in_brief);
    free(ranks->rivals);
    text_list_free(&ranks->names);
}

/* Names the leaders from the one at `first` on, where the headline only counted them. */
static void name_leaders(const ranking *ranks, size_t first, text_list *sentences) {
    const text_list names = {ranks->names.items + first, ranks->leaders - first};
    if (names.count <= MOST_IN_HEADLINE || ranks->leaders == ranks->count) return;
    char *list = show_list(&names, MOST_LEADERS_NAMED);
    text_list_add(sentences, "They are %s.", list);
    free(list);
}

/* The best that frees by itself, if every leader needs frees; else null. */
static const standing *best_automatic(const ranking *ranks) {
    FOR_EACH_IN (each, ranks->order, ranks->count)
        if (!each->collector->abilities.needs_frees)
            return each < ranks->order + ranks->leaders ? NULL : each;
    return NULL;
}

static bool as_fast(const overview *view, const standing *best, const standing *other) {
    return estimate_verdict(overview_ratio(view, other, best), 1) == VERDICT_WITHIN_NOISE;
}

/* A role such as "the slowest" is not proven while a rival for it is within noise. The fastest is none, as
 * the ratio to it is given. The caller frees the clause. */
static char *doubt_of(const overview *view, const standing *each, bool among_its_kind) {
    text_list names = {0};
    FOR_EACH_IN (other, view->standings + 1, view->ranked_count - 1) {
        const bool same_kind =
            other->collector->abilities.needs_frees == each->collector->abilities.needs_frees;
        if (other->collector != each->collector && (same_kind || !among_its_kind) &&
            as_fast(view, each, other))
            text_list_add(&names, "%s", other->collector->name);
    }
    char *list = in_brief(names, "others");
    char *clause = names.count == 0 ? text_copy("")
                                    : text_format("; %s %s within noise of %s", list,
                                                  names.count == 1 ? "is" : "are", each->collector->name);
    free(list);
    text_list_free(&names);
    return clause;
}

typedef enum place { PLACE_SECOND, PLACE_SLOWEST, PLACE_BEST_AUTOMATIC, PLACE_BEST_MANUAL } place;

static void tell_time(text_list *sentences, const overview *view, place role, const standing *each) {
    static const char *const roles[] = {[PLACE_SECOND] = "The second",
                                        [PLACE_SLOWEST] = "The slowest",
                                        [PLACE_BEST_AUTOMATIC] = "The fastest that needs no frees",
                                        [PLACE_BEST_MANUAL] = "The best manual allocator"};
    const standing *against = view->standings;
    char *doubt = doubt_of(view, each, role == PLACE_BEST_AUTOMATIC || role == PLACE_BEST_MANUAL);
    const estimate ratio = overview_ratio(view, each, against);
    char *interval = estimate_has_interval(ratio)
                         ? text_format(" (%s%s)", show_interval(ratio, show_ratio).text,
                                       as_fast(view, against, each) ? ", within noise" : "")
                         : text_copy("");
    text_list_add(sentences, "%s, %s, takes %s times as long as %s%s%s.", roles[role], each->collector->name,
                  show_ratio(ratio.value).text, against->collector->name, interval, doubt);
    free(doubt);
    free(interval);
}

void rankings_tell_speed(const overview *view, text_list *sentences) {
    ranking ranks = rank(view, NULL, as_fast);
    const standing *best = view->standings, *slowest = best + ranks.count - 1,
                   *automatic = best_automatic(&ranks);
    bool tested = true;
    FOR_EACH_IN (each, view->standings, ranks.count) tested &= estimate_has_interval(each->cpu_ns);
    if (!tested)
        text_list_add(sentences, "%s took the least time, but one repeat cannot tell that from noise.",
                      best->collector->name);
    else if (ranks.leaders == 1)
        text_list_add(sentences, "%s is the fastest.", ranks.leaders_in_brief);
    else if (ranks.leaders == ranks.count)
        text_list_add(sentences,
                      "No collector is clearly faster than %s: all are within noise of the quickest.",
                      ranks.count == 2 ? "the other" : "the rest");
    else
        text_list_add(sentences, "%s took the least time, but %s within noise of it.", best->collector->name,
                      ranks.rivals);
    if (tested) name_leaders(&ranks, 1, sentences);
    const bool second_is_automatic = automatic && automatic->collector == best[1].collector;
    tell_time(sentences, view, second_is_automatic ? PLACE_BEST_AUTOMATIC : PLACE_SECOND, best + 1);
    if (automatic && !second_is_automatic) tell_time(sentences, view, PLACE_BEST_AUTOMATIC, automatic);
    if (slowest > best + 1) tell_time(sentences, view, PLACE_SLOWEST, slowest);
    FOR_EACH_IN (each, view->standings, ranks.count) {
        if (!each->collector->abilities.needs_frees) continue;
        if (each > best + 1 && each < slowest) tell_time(sentences, view, PLACE_BEST_MANUAL, each);
        break;
    }
    ranking_free(&ranks);
}

/* Speed is CPU time, so that a second core is never free. Here is what it buys. */
void rankings_tell_wall_times(const overview *view, text_list *sentences) {
    const standing *best = view->standings;
    size_t threaded = 0;
    FOR_EACH_IN (each, view->standings, view->ranked_count) {
        if (!each->work_varies) continue;
        if (threaded++ == 0)
            text_list_add(sentences, "Those are CPU times, of all threads. %s ran %s%s.",
                          best->collector->name,
                          view->workload_count > 1 && best->work_varies ? "up to " : "",
                          show_threads(best->threads, best->processors).text);
        if (each == best || threaded > MOST_LEADERS_NAMED) continue;
        text_list_add(sentences, "%s, with %s%s, takes %s times its CPU time and %s times its wall time.",
                      each->collector->name, view->workload_count > 1 ? "up to " : "",
                      show_threads(each->threads, each->processors).text,
                      show_estimate(overview_ratio(view, each, best), show_ratio).text,
                      show_estimate(overview_wall_ratio(view, each, best), show_ratio).text);
    }
}

/* Counts the workloads on which each collector is ahead of all others beyond noise. */
void rankings_tell_winners(const summary *results, const summary_workload *workloads, size_t count,
                           text_list *sentences) {
    text_list *wins = memory_zeroed(results->collector_count, sizeof *wins);
    FOR_EACH_IN (workload, workloads, count) {
        overview view = overview_of(results, workload, 1);
        bool clear = view.ranked_count > 1;
        for (size_t i = 1; i < view.ranked_count; i++)
            clear &= estimate_verdict(overview_time_ratio(&view, &view.standings[i]), 1) == VERDICT_HIGHER;
        if (clear)
            text_list_add(&wins[view.standings->collector - results->collectors], "%s", workload->label);
        overview_free(&view);
    }
    for (size_t i = 0; i < results->collector_count; i++) {
        char *names = show_list(&wins[i], MOST_NAMED);
        if (wins[i].count > 0)
            text_list_add(sentences, "%s clearly wins %s.", results->collectors[i].name, names);
        free(names);
        text_list_free(&wins[i]);
    }
    free(wins);
}

static int order_of(double a, double b, const standing *left, const standing *right) {
    if (a != b) return a < b ? -1 : 1;
    return (left->collector > right->collector) - (left->collector < right->collector);
}

static int by_pause(const void *left, const void *right) {
    const standing *a = left, *b = right;
    return order_of(a->pause.value, b->pause.value, a, b);
}

static bool pauses_as_little(const overview *view, const standing *best, const standing *other) {
    (void)view;
    return overview_pauses_alike(best, other);
}

/* " (raw)", or " (filtered; 1.10 ms to 1.30 ms)". The caller frees it. */
static char *pause_kind(const standing *each) {
    if (!estimate_has_interval(each->pause)) return text_copy(each->pause_is_raw ? " (raw)" : " (filtered)");
    return text_format(" (%s; %s)", each->pause_is_raw ? "raw, in a typical repeat" : "filtered",
                       show_interval(each->pause, show_time).text);
}

/* "concurrent, on 2 processors," for one that had several, or else its name. The caller frees it. */
static char *name_with_processors(const standing *each) {
    if (each->processors == 1) return text_copy(each->collector->name);
    return text_format("%s, on %s processors,", each->collector->name,
                       show_count((double)each->processors).text);
}

static void tell_pause(text_list *sentences, const char *role, const standing *each, const standing *best) {
    const estimate ratio = estimate_ratio(each->pause, best->pause);
    char *times = best->pause.value > 0 && each != best
                      ? text_format(", %s times as long", show_estimate(ratio, show_ratio).text)
                      : text_copy("");
    char *kind = pause_kind(each), *name = name_with_processors(each);
    text_list_add(sentences, "%s, %s%s stops for up to %s%s%s.", role, name, each->processors == 1 ? "," : "",
                  show_time(each->pause.value).text, kind, times);
    free(name);
    free(kind);
    free(times);
}

static void tell_shortest(const ranking *ranks, const char *among, text_list *sentences) {
    const standing *best = ranks->order;
    char *kind = pause_kind(best), *name = name_with_processors(best);
    const shown pause = show_time(best->pause.value);
    if (best->pause.value == 0)
        text_list_add(sentences, "%s recorded no pause on the workloads and heaps ranked.",
                      ranks->leaders_in_brief);
    else if (ranks->leaders == 1 && best->pause_is_raw)
        text_list_add(sentences,
                      "%s had the shortest pauses, %s at most%s, but raw maxima include the machine's noise.",
                      name, pause.text, kind);
    else if (ranks->leaders == 1)
        text_list_add(sentences, "%s%s pauses least: %s at most%s.", among, name, pause.text, kind);
    else
        text_list_add(sentences, "%s%s had the shortest pauses, %s at most%s, but %s within noise of it.",
                      among, name, pause.text, kind, ranks->rivals);
    free(name);
    free(kind);
}

/* Their pauses are all raw, or all filtered. Returns the best that needs no frees, or else the best. */
static standing tell_like_pauses(const overview *view, const char *among, text_list *sentences) {
    ranking ranks = rank(view, by_pause, pauses_as_little);
    const standing *best = ranks.order, *next = best + ranks.leaders, *last = best + ranks.count - 1;
    tell_shortest(&ranks, among, sentences);
    name_leaders(&ranks, best->pause.value > 0, sentences);
    const standing *automatic = best_automatic(&ranks);
    if (automatic)
        tell_pause(sentences, "The best that needs no frees", automatic, best);
    else if (next < last)
        tell_pause(sentences, "The next", next, best);
    if (next <= last && last != automatic) tell_pause(sentences, "The worst", last, best);
    const standing yardstick = automatic ? *automatic : *best;
    ranking_free(&ranks);
    return yardstick;
}

static void tell_raw_pause(const standing *each, const standing *yardstick, text_list *sentences) {
    char *name = name_with_processors(each);
    char *times =
        yardstick->raw_pause.value > 0 && each->raw_pause.value > 0
            ? text_format(
                  ", %s times %s's raw %s",
                  show_estimate(estimate_ratio(each->raw_pause, yardstick->raw_pause), show_ratio).text,
                  yardstick->collector->name, show_time(yardstick->raw_pause.value).text)
            : text_copy("");
    text_list_add(sentences,
                  "%s is not ranked with those, as its pauses are raw: the longest is typically %s%s.", name,
                  show_pause(each->raw_pause.value).text, times);
    free(times);
    free(name);
}

/* A raw pause has the machine's noise in it, so it is set only against other raw ones. */
void rankings_tell_pauses(const overview *view, text_list *sentences) {
    size_t raw_count = 0;
    bool any_varies = false;
    FOR_EACH_IN (each, view->standings, view->ranked_count) {
        if (isnan(each->pause.value)) return;
        raw_count += each->pause_is_raw;
        any_varies |= each->work_varies;
    }
    const bool mixed = raw_count > 0 && raw_count < view->ranked_count;
    overview like = {.standings = memory_zeroed(view->ranked_count, sizeof(standing))};
    FOR_EACH_IN (each, view->standings, view->ranked_count) {
        if (mixed && each->pause_is_raw) continue;
        like.standings[like.ranked_count] = *each;
        if (!mixed && any_varies) like.standings[like.ranked_count].pause = each->raw_pause;
        like.ranked_count++;
    }
    const standing yardstick =
        tell_like_pauses(&like, mixed ? "Of those that could be filtered, " : "", sentences);
    size_t told = 0;
    FOR_EACH_IN (each, view->standings, mixed ? view->ranked_count : 0)
        if (each->pause_is_raw && told++ < MOST_LEADERS_NAMED) tell_raw_pause(each, &yardstick, sentences);
    free(like.standings);
}

static int by_heap(const void *left, const void *right) {
    const standing *a = left, *b = right;
    return order_of(a->least_heap_bytes, b->least_heap_bytes, a, b);
}

static bool needs_as_little(const overview *view, const standing *best, const standing *other) {
    (void)view;
    return other->least_heap_bytes == best->least_heap_bytes;
}

static char *need_of(const overview *view, const standing *each) {
    if (view->workload_count == 1)
        return text_copy(show_heap((uint64_t)each->least_heap_bytes, each->least_multiple).text);
    return text_format("%s the live data, on average", show_multiple(each->least_multiple).text);
}

/* A collector that fails at the reference heap has no standing, yet may be the one that needs most. */
static void tell_unranked_needs(const overview *view, text_list *sentences) {
    for (size_t i = 0; i < view->workload_count && i < MOST_NAMED; i++)
        FOR_EACH_SERIES (series, view->workloads[i]) {
            if (!series->collector->ranked || summary_cell_is_timed(series->reference)) continue;
            FOR_EACH_CELL (cell, series) {
                if (!summary_cell_is_timed(cell)) continue;
                text_list_add(sentences, "%s is not ranked, but finishes %s in %s.", series->collector->name,
                              view->workloads[i]->label, show_cell_heap(cell).text);
                break;
            }
        }
}

static void tell_greatest_need(const overview *view, const ranking *ranks, text_list *sentences) {
    const standing *last = ranks->order + ranks->count - 1;
    text_list names = {0};
    FOR_EACH_IN (each, ranks->order, ranks->count)
        if (needs_as_little(view, last, each)) text_list_add(&names, "%s", each->collector->name);
    char *list = show_list(&names, MOST_NAMED), *most = need_of(view, last);
    text_list_add(sentences, "%s %s the most%s: %s.", list, names.count == 1 ? "needs" : "need",
                  view->collectors_left_out.count > 0 ? " of those ranked" : "", most);
    free(list);
    free(most);
    text_list_free(&names);
}

void rankings_tell_memory(const overview *view, text_list *sentences) {
    ranking ranks = rank(view, by_heap, needs_as_little);
    const standing *best = ranks.order, *last = best + ranks.count - 1, *automatic = best_automatic(&ranks);
    char *least = need_of(view, best);
    if (ranks.leaders == ranks.count)
        text_list_add(sentences, "Every ranked collector finishes in %s.", least);
    else
        text_list_add(sentences, "%s %s least memory: %s.", ranks.leaders_in_brief,
                      ranks.leaders == 1 ? "needs" : "need", least);
    name_leaders(&ranks, 0, sentences);
    if (automatic && automatic != last)
        text_list_add(sentences, "The best that needs no frees, %s, needs %s.", automatic->collector->name,
                      show_multiple(automatic->least_multiple).text);
    if (ranks.leaders < ranks.count) tell_greatest_need(view, &ranks, sentences);
    tell_unranked_needs(view, sentences);
    text_list_add(sentences, "%s; gclab minheap finds the exact least.",
                  view->workloads[0]->reference_auto
                      ? "Those are the peaks that they chose, and they may finish in less"
                      : "That is among the heaps tried");
    free(least);
    ranking_free(&ranks);
}
