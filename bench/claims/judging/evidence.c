#include "bench/claims/judging/evidence.h"

#include "bench/compare/comparison.h"
#include "bench/report/prose/caveats.h"
#include "bench/support/memory.h"

#include <stdlib.h>

static const char NEEDS_COUNTERS[] = "it needs hardware counters, which the machine did not have; simulated "
                                     "counts give no verdict on locality";

static bool has_counters(void) {
    cache_plan cache;
    gc_error error;
    const bool found = cache_plan_make("hardware", NULL, &cache, &error) && cache.source == CACHE_HARDWARE;
    cache_plan_free(&cache);
    return found;
}

static text_list folders_of(const evidence *all, const trial *wanted) {
    text_list folders = {0};
    if (!wanted->counter_rounds) text_list_add(&folders, "%s/runs/%s", all->directory, wanted->name);
    for (unsigned round = 1; round <= wanted->counter_rounds; round++)
        text_list_add(&folders, "%s/runs/%s-%u", all->directory, wanted->name, round);
    return folders;
}

static bool run_in(const char *folder, exhibit *found, gc_error *error) {
    comparison job = {.design = found->trial->design, .out = folder, .resume = true};
    job.design.cache = found->trial->counter_rounds ? "hardware" : "off";
    bool done = comparison_plan(&job, error);
    if (done) {
        done = comparison_run(&job, error);
    } else if (!folder_has(folder, PLAN_FILE_NAME) && !folder_has(folder, RUNS_FILE_NAME)) {
        found->problem = text_copy(error->message);
        done = true;
    }
    comparison_free(&job);
    return done;
}

static void take_notes(evidence *all, const exhibit *found) {
    const summary *results = &found->results;
    FOR_EACH_IN (run, results->records.records, results->records.count)
        all->failed |= run_status_is_failure(run->status);
    /* With so few repeats nothing is timed, and warnings about times would mislead. */
    if (found->trial->design.repeats <= 3) return;
    for (size_t i = 0; i < results->warnings.count; i++)
        text_list_add(&all->notes, "Experiment %s: %s", found->trial->name, results->warnings.items[i]);
}

static void read_folders(evidence *all, const text_list *folders, exhibit *found) {
    gc_error error;
    if (!runs_file_exists(folders->items[0])) {
        found->problem = text_copy(found->trial->counter_rounds ? NEEDS_COUNTERS : "its runs were not made");
    } else if (summary_load((const char *const *)folders->items, folders->count, &found->results, &error)) {
        take_notes(all, found);
    } else {
        found->results = (summary){0};
        found->problem = text_as_utf8(error.message);
        all->failed = true;
    }
}

bool evidence_gather(evidence *all, const trial *wanted, gc_error *error) {
    if (evidence_find(all, wanted)) return true;
    all->exhibits = memory_resized(all->exhibits, all->count + 1, sizeof *all->exhibits);
    exhibit *found = &all->exhibits[all->count++];
    *found = (exhibit){wanted};
    text_list folders = folders_of(all, wanted);
    bool done = true;
    if (all->may_run && (!wanted->counter_rounds || has_counters()))
        for (size_t i = 0; i < folders.count && done && !found->problem; i++)
            done = run_in(folders.items[i], found, error);
    all->failed |= found->problem != NULL;
    if (done && !found->problem) read_folders(all, &folders, found);
    text_list_free(&folders);
    return done;
}

void evidence_close(evidence *all) {
    const summary **summaries = memory_zeroed(all->count, sizeof(summary *));
    for (size_t i = 0; i < all->count; i++) summaries[i] = &all->exhibits[i].results;
    caveats_add_cache_fit(summaries, all->count, &all->scope);
    free(summaries);
}

const exhibit *evidence_find(const evidence *all, const trial *wanted) {
    FOR_EACH_IN (each, all->exhibits, all->count)
        if (each->trial == wanted) return each;
    return NULL;
}

json_t *evidence_machine(const evidence *all) {
    FOR_EACH_IN (each, all->exhibits, all->count)
        if (json_array_size(each->results.machines) > 0) return json_array_get(each->results.machines, 0);
    return NULL;
}

void evidence_free(evidence *all) {
    FOR_EACH_IN (each, all->exhibits, all->count) {
        summary_free(&each->results);
        free(each->problem);
    }
    free(all->exhibits);
    text_list_free(&all->notes);
    text_list_free(&all->scope);
}
