#include "bench/decide/counterpart.h"

#include <stdlib.h>
#include <string.h>

/* Null where the two did the same work. */
static const char *difference_in_work(const run_record *a, const run_record *b) {
    if (a->workload_version != b->workload_version) return "version";
    if (!text_same(a->trace_digest, b->trace_digest)) return "trace";
    if (a->seed != b->seed) return "seed";
    if (!record_same_workload_settings(a, b)) return "settings";
    if (a->environment != b->environment && !json_equal(a->environment, b->environment)) return "environment";
    return NULL;
}

/* A trace is the same workload under any path, and a built-in one with any spelling of its settings. */
static bool are_namesakes(const summary_workload *a, const summary_workload *b) {
    if (strcmp(a->name, b->name) == 0) return true;
    if (a->first->trace_digest || b->first->trace_digest)
        return text_same(a->first->trace_digest, b->first->trace_digest);
    const size_t length = strcspn(a->name, ":");
    return length == strcspn(b->name, ":") && strncmp(a->name, b->name, length) == 0;
}

const summary_workload *counterpart_workload(const summary *before, const summary_workload *later,
                                             text_list *warnings) {
    const summary_workload *match = NULL;
    const char *difference = NULL;
    FOR_EACH_WORKLOAD (workload, before) {
        if (!are_namesakes(workload, later)) continue;
        const char *why = difference_in_work(workload->first, later->first);
        if (why)
            difference = why;
        else if (!match || strcmp(workload->label, later->label) == 0)
            match = workload;
    }
    if (!match && difference)
        text_list_add(warnings, "%s is left out, as the two differ in its %s", later->label, difference);
    return match;
}

void counterpart_warn_of_conditions(const run_record *a, const run_record *b, text_list *warnings) {
    if (!text_same(a->machine_id, b->machine_id))
        text_list_add_once(warnings, "the machines differ, so the ratios compare machines as well as code");
    if (a->processor.kind && b->processor.kind && !text_same(a->processor.kind, b->processor.kind))
        text_list_add_once(warnings, "the kinds of core differ, so the ratios compare cores as well as code");
    if (!text_same(a->build_id, b->build_id))
        text_list_add_once(warnings,
                           "the builds differ, as they do after any change to the code or the compiler");
    if (a->program && b->program &&
        !json_equal(json_object_get(a->program, "digest"), json_object_get(b->program, "digest")))
        text_list_add_once(warnings, "the program has changed, so the ratios compare its two versions");
    if (a->program && b->program && a->peak_live_bytes != b->peak_live_bytes)
        text_list_add_once(warnings,
                           "the peak live size has changed, and with it each heap that is a multiple of it; "
                           "give --heaps in bytes to hold them equal");
    if (!a->optimized || !b->optimized || a->checked || b->checked)
        text_list_add_once(warnings,
                           "some runs had no optimisation, a sanitizer or checks, so their times mislead");
}

/* A program's live size is measured, and changes with it, so its 3x is set against the other's 3x. */
const summary_cell *counterpart_cell(const summary_series *series, const summary_cell *other) {
    const summary_cell *like = summary_find_like(series, other);
    const run_record *later = other->first;
    if (like || !later->program || later->heap_absolute || later->heap_auto) return like;
    FOR_EACH_CELL (cell, series)
        if (!cell->first->heap_absolute && !cell->first->heap_auto &&
            cell->first->heap_multiple == later->heap_multiple)
            return cell;
    return NULL;
}

void counterpart_warn_of_library(const run_record *before, const run_record *after, text_list *warnings) {
    const char *was = before->allocator_library, *is = after->allocator_library;
    if (!was || !is || strcmp(was, is) == 0) return;
    char *warning = text_format("the library behind %s changed, from %s to %s", after->collector, was, is);
    text_list_add_once(warnings, warning);
    free(warning);
}
