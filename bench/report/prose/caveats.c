#include "bench/report/prose/caveats.h"

#include "bench/analysis/doubts.h"
#include "bench/report/show.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NAMED = 4 };

static bool all_have(const text_list *lists, size_t count, const char *sentence) {
    FOR_EACH_IN (list, lists, count)
        if (!text_list_has(list, sentence)) return false;
    return true;
}

caveats caveats_of(const summary *results) {
    const size_t count = results->workload_count;
    caveats all = {.own = memory_zeroed(count, sizeof *all.own), .count = count};
    text_list_add_all(&all.general, &results->missing);
    text_list *doubts = memory_zeroed(count, sizeof *doubts), shared = {0}, doubted = {0};
    for (size_t i = 0; i < count; i++) doubts[i] = doubts_about(results, &results->workloads[i]);
    for (size_t i = 0; i < doubts->count; i++) {
        if (!all_have(doubts, count, doubts->items[i])) continue;
        text_list_add(&shared, "%s", doubts->items[i]);
        text_list_add(&all.general, "%s%s", count > 1 ? "On every workload: " : "", doubts->items[i]);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < doubts[i].count; j++)
            if (!text_list_has(&shared, doubts[i].items[j]))
                text_list_add(&all.own[i], "%s", doubts[i].items[j]);
        if (all.own[i].count > 0) text_list_add(&doubted, "%s", results->workloads[i].label);
        text_list_free(&doubts[i]);
    }
    char *names = show_list(&doubted, MOST_NAMED);
    if (doubted.count > 0)
        text_list_add(&all.general, "The evidence is weak on %s, as the notes with %s figures say.", names,
                      doubted.count == 1 ? "its" : "their");
    free(names);
    free(doubts);
    text_list_free(&shared);
    text_list_free(&doubted);
    return all;
}

caveats caveats_with_warnings(const summary *results) {
    caveats all = caveats_of(results);
    text_list_add_all(&all.general, &results->warnings);
    return all;
}

void caveats_free(caveats *all) {
    FOR_EACH_IN (list, all->own, all->count) text_list_free(list);
    free(all->own);
    text_list_free(&all->general);
}

/* Workloads on one side of one size of cache. */
typedef struct live_sizes {
    text_list names;
    double least, most;
} live_sizes;

typedef struct cache_fit {
    double cache_bytes; /* 0 where it is not known */
    live_sizes inside, outside;
} cache_fit;

static double cache_bytes_of(const summary *results, const summary_workload *workload) {
    for (size_t i = 0; i < json_array_size(results->machines); i++) {
        const json_t *machine = json_object_get(json_array_get(results->machines, i), "machine");
        if (text_same(json_string_value(json_object_get(machine, "id")), workload->first->machine_id))
            return json_number_value(json_object_get(machine, "last_level_bytes"));
    }
    return 0;
}

static void add_size(live_sizes *sizes, const char *name, double bytes) {
    sizes->least = sizes->names.count ? fmin(sizes->least, bytes) : bytes;
    sizes->most = fmax(sizes->most, bytes);
    text_list_add_once(&sizes->names, name);
}

/* "The live data of a and b (3 MiB to 8 MiB)". The caller frees it. */
static char *sizes_words(const live_sizes *sizes, bool are_all) {
    char *names = are_all && sizes->names.count > 1 ? text_copy("every workload")
                                                    : show_list(&sizes->names, MOST_NAMED);
    const shown least = show_bytes(sizes->least), most = show_bytes(sizes->most);
    const bool alike = text_same(least.text, most.text);
    char *words = text_format("The live data of %s (%s%s%s)", names, least.text, alike ? "" : " to ",
                              alike ? "" : most.text);
    free(names);
    return words;
}

static void tell_fit(const cache_fit *fit, bool one_machine, text_list *sentences) {
    char *inside = sizes_words(&fit->inside, one_machine && fit->outside.names.count == 0);
    char *outside = sizes_words(&fit->outside, one_machine && fit->inside.names.count == 0);
    const shown cache = show_bytes(fit->cache_bytes);
    if (fit->inside.names.count > 0)
        text_list_add(sentences,
                      "%s fits in the machine's last-level cache of %s, so a larger program may rank the "
                      "collectors differently.",
                      inside, cache.text);
    if (fit->outside.names.count > 0 && fit->cache_bytes > 0)
        text_list_add(sentences, "%s does not fit in the machine's last-level cache of %s.", outside,
                      cache.text);
    else if (fit->outside.names.count > 0)
        text_list_add(sentences,
                      "%s may or may not fit in the last-level cache, as the results do not give its size.",
                      outside);
    free(inside);
    free(outside);
}

void caveats_add_cache_fit(const summary *const *summaries, size_t count, text_list *sentences) {
    cache_fit *fits = NULL;
    size_t fit_count = 0;
    FOR_EACH_IN (results, summaries, count)
        FOR_EACH_WORKLOAD (workload, *results) {
            const double cache = cache_bytes_of(*results, workload);
            const double live = summary_figure(workload->first->peak_live_bytes);
            if (isnan(live)) continue;
            size_t at = 0;
            while (at < fit_count && fits[at].cache_bytes != cache) at++;
            if (at == fit_count) {
                fits = memory_resized(fits, ++fit_count, sizeof *fits);
                fits[at] = (cache_fit){cache};
            }
            add_size(cache > 0 && live <= cache ? &fits[at].inside : &fits[at].outside, workload->label,
                     live);
        }
    FOR_EACH_IN (fit, fits, fit_count) {
        tell_fit(fit, fit_count == 1, sentences);
        text_list_free(&fit->inside.names);
        text_list_free(&fit->outside.names);
    }
    free(fits);
}
