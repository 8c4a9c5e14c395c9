#include "bench/analysis/long_run.h"

#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>

/* Two in each quarter of the run are the fewest that can show a level and not a chance. */
enum { FEWEST_FOR_A_TREND = 8 };

static bool has_collections(const gc_abilities *abilities) {
    if (abilities->needs_frees || abilities->outside_budget) return false;
    return !abilities->counts_references || abilities->reclaims_cycles;
}

static shortfall shortfall_of(const summary_cell *cell) {
    const gc_abilities *abilities = &cell->collector->abilities;
    if (!has_collections(abilities)) return SHORTFALL_NONE;
    if (cell->first->collections == 0) {
        /* Immediate counting has reclaimed all along. */
        const bool counted = abilities->counts_references && !abilities->generational;
        return counted ? SHORTFALL_NO_FULL_COLLECTION : SHORTFALL_NO_COLLECTION;
    }
    /* Records of version 1 have only their side files to tell. */
    const bool only_minor = cell->first->full_collections != GC_NOT_MEASURED
                                ? cell->first->full_collections == 0
                                : cell->raw.known && !(cell->raw.causes[GC_CAUSE_FULL].count > 0);
    return abilities->generational && only_minor ? SHORTFALL_NO_FULL_COLLECTION : SHORTFALL_NONE;
}

unseen_pause long_run_unseen_pause(const summary_series *series, const summary_cell *cell) {
    unseen_pause unseen = {shortfall_of(cell), cell->full_pause_ns, NULL};
    if (!isnan(unseen.pause_ns) && unseen.lacks == SHORTFALL_NONE)
        unseen.lacks = SHORTFALL_NO_FULL_COLLECTION;
    if (unseen.lacks == SHORTFALL_NONE || !isnan(unseen.pause_ns)) return unseen;
    /* The largest such heap is the most like this one; a cycle that was forced is a tight heap's own. */
    FOR_EACH_CELL (other, series)
        if (summary_cell_is_timed(other) && shortfall_of(other) == SHORTFALL_NONE &&
            !(summary_figure(other->first->forced_collections) > 0))
            unseen.stand_in = other;
    if (unseen.stand_in) unseen.pause_ns = summary_cell_longest_pause(unseen.stand_in);
    return unseen;
}

static uint64_t least_of(const uint64_t *values, size_t from, size_t to) {
    uint64_t least = UINT64_MAX;
    for (size_t i = from; i < to; i++)
        if (values[i] < least) least = values[i];
    return least;
}

/* The least of each quarter is taken, since young survivors come and go. */
bool long_run_old_space_is_level(const timeline *line) {
    uint64_t *left = memory_zeroed(line->pause_count + 1, sizeof *left);
    size_t count = 0;
    timeline_pause *joined = NULL;
    const size_t joined_count = timeline_join_pauses(line, &joined);
    FOR_EACH_IN (pause, joined, joined_count)
        if (pause->ends_collection && pause->used_bytes_after != GC_NOT_MEASURED)
            left[count++] = pause->used_bytes_after;
    const size_t half = count / 2, last_quarter = count - count / 4;
    const bool level = count >= FEWEST_FOR_A_TREND &&
                       least_of(left, last_quarter, count) <= least_of(left, half, last_quarter);
    free(joined);
    free(left);
    return level;
}

bool long_run_comes_to_full(const summary_cell *cell) {
    const gc_abilities *abilities = &cell->collector->abilities;
    const run_record *run = cell->first;
    const bool drops_cycles =
        json_number_value(json_object_get(run->trace.description, "cyclic_garbage_share")) > 0;
    if (abilities->counts_references && run->trace_digest && !drops_cycles) return false;
    if (abilities->generational) return !cell->old_space_is_level;
    /* A built-in workload that drops cycles makes a backup trace in any heap that is worth measuring. */
    return !abilities->counts_references || drops_cycles;
}

char *long_run_describe(unseen_pause unseen) {
    const char *lack =
        unseen.lacks == SHORTFALL_NO_COLLECTION ? "it never collected" : "no full collection happened";
    if (isnan(unseen.pause_ns)) return text_format("%s, so the pause of one is not known", lack);
    const units_text pause = units_duration((uint64_t)unseen.pause_ns);
    if (unseen.stand_in)
        return text_format("%s; in a heap of %s it pauses for %s", lack,
                           units_bytes(unseen.stand_in->heap_bytes).text, pause.text);
    return text_format("%s; %s at the peak of live data pauses for %s", lack,
                       unseen.lacks == SHORTFALL_NO_COLLECTION ? "a collection" : "one", pause.text);
}
