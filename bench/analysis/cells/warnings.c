/* What a reader should know before trusting the figures. */
#include "bench/analysis/cells/figures.h"
#include "bench/analysis/cells/relations.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Collectors worth choosing between often differ by this much. */
static const double NEEDED_RESOLUTION = 0.10;
enum { MOST_NAMED = 4, MOST_PAIRED = 32 };

static bool is_noisy(const summary_workload *workload) {
    return workload->resolution > NEEDED_RESOLUTION;
}

static bool any_cell(const summary_workload *workload, bool (*test)(const summary_cell *)) {
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            if (test(cell)) return true;
    return false;
}

static bool ran_once(const summary_cell *cell) {
    return summary_cell_is_timed(cell) && cell->repeat_count == 1;
}

static bool ran_slowed(const summary_cell *cell) {
    return summary_cell_is_timed(cell) && (!cell->first->optimized || cell->first->checked);
}

static bool went_wrong(const summary_cell *cell) {
    return run_status_is_failure(cell->status);
}

static bool was_raised(const summary_cell *cell) {
    return cell->heap_raised;
}

static bool checksums_differ(const summary_workload *workload) {
    const char *seen = NULL;
    FOR_EACH_SERIES (series, workload)
        FOR_EACH_CELL (cell, series)
            for (size_t i = 0; i < cell->repeat_count; i++) {
                const run_record *run = cell->repeats[i].record;
                if (run->status != RUN_OK || !run->checksum) continue;
                if (seen && strcmp(seen, run->checksum) != 0) return true;
                seen = run->checksum;
            }
    return false;
}

static bool libraries_differ(const summary_workload *workload) {
    FOR_EACH_SERIES (series, workload) {
        const char *seen = NULL;
        FOR_EACH_CELL (cell, series)
            FOR_EACH_IN (run, cell->repeats, cell->repeat_count) {
                const char *library = run->record->allocator_library;
                if (seen && library && strcmp(seen, library) != 0) return true;
                if (library) seen = library;
            }
    }
    return false;
}

static bool shared_a_core(const summary_cell *cell) {
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        if (run->record->status == RUN_OK && run->record->processor.shared_core) return true;
    return false;
}

static bool lacked_processors(const summary_cell *cell) {
    return summary_cell_is_timed(cell) && cell->too_few_processors;
}

static bool processors_differ(const summary_cell *cell) {
    FOR_EACH_IN (run, cell->repeats, cell->repeat_count)
        if (record_processor_count(run->record) != cell->processors) return summary_cell_is_timed(cell);
    return false;
}

static bool events_differ(const summary_workload *workload) {
    return workload->events_differ;
}

static bool was_split(const summary_workload *workload) {
    return strcmp(workload->name, workload->label) != 0;
}

/* Give one of the two tests. */
typedef struct concern {
    bool (*of_workload)(const summary_workload *);
    bool (*of_cell)(const summary_cell *);
    const char *before_names, *after_names;
} concern;

static void warn_of(summary *results, concern subject) {
    text_list names = {0};
    size_t count = 0;
    FOR_EACH_WORKLOAD (workload, results) {
        const bool applies =
            subject.of_workload ? subject.of_workload(workload) : any_cell(workload, subject.of_cell);
        if (applies && ++count <= MOST_NAMED) text_list_add(&names, "%s", workload->label);
    }
    if (count == 0) return;
    if (count > MOST_NAMED) text_list_add(&names, "and %zu more", count - MOST_NAMED);
    char *joined = text_list_join(&names, ", ");
    text_list_add(&results->warnings, "%s %s%s", subject.before_names, joined, subject.after_names);
    free(joined);
    text_list_free(&names);
}

static double reach(estimate figure) {
    return figure.high / figure.value - 1;
}

/* Of the cell's ratios to the others at the reference heap. In a crowd, the report has only those to the
 * fastest. */
static double widest_pair(const summary_workload *workload, const summary_cell *cell,
                          const summary_cell *fastest) {
    double widest = fmax(reach(summary_cpu_ratio(cell, fastest)), reach(summary_wall_ratio(cell, fastest)));
    FOR_EACH_IN (other, workload->series, workload->series_count <= MOST_PAIRED ? workload->series_count : 0)
        if (other->collector < cell->collector)
            widest = fmax(widest, fmax(reach(summary_cpu_ratio(cell, other->reference)),
                                       reach(summary_wall_ratio(cell, other->reference))));
    return widest;
}

typedef struct widest_interval {
    double reach;
    const summary_workload *workload;
    const summary_cell *cell;
} widest_interval;

/* Of all times, and ratios of times. */
static widest_interval find_widest(const summary *results) {
    widest_interval widest = {0};
    FOR_EACH_WORKLOAD (workload, results) {
        const summary_cell *fastest = summary_fastest(workload);
        FOR_EACH_SERIES (series, workload)
            FOR_EACH_CELL (cell, series) {
                const estimate times[] = {cell->cpu_ns,    cell->wall_ns,
                                          cell->cpu_ratio, cell->wall_ratio,
                                          cell->overhead,  relations_resolving_ratio(workload, series, cell)};
                double most = cell == series->reference ? widest_pair(workload, cell, fastest) : 0;
                FOR_EACH_IN (figure, &times[0], sizeof times / sizeof *times)
                    most = fmax(most, reach(*figure));
                if (most > widest.reach) widest = (widest_interval){most, workload, cell};
            }
    }
    return widest;
}

/* Over the noisy workloads. NaN if there is no interval. */
static double median_reach(const summary *results, bool at_reference_heap) {
    double *reaches = memory_zeroed(results->run_count, sizeof *reaches);
    size_t count = 0;
    FOR_EACH_WORKLOAD (workload, results)
        FOR_EACH_IN (series, workload->series, is_noisy(workload) ? workload->series_count : 0)
            FOR_EACH_CELL (cell, series) {
                const estimate ratio = relations_resolving_ratio(workload, series, cell);
                if (estimate_has_interval(ratio) && (!at_reference_heap || cell == series->reference))
                    reaches[count++] = reach(ratio);
            }
    const double median = median_of(reaches, count);
    free(reaches);
    return median;
}

static units_text whole_percent(double share) {
    return units_count((uint64_t)fmin(ceil(100 * share), 1e18));
}

/* What follows the names of the noisy workloads, if there are any. The caller frees it. */
static char *tell_noise(const summary *results) {
    const double typical = median_reach(results, false), at_reference = median_reach(results, true);
    const widest_interval widest = isnan(typical) ? (widest_interval){0} : find_widest(results);
    if (!widest.cell) return NULL;
    char *aside = isnan(at_reference) || at_reference == typical
                      ? text_copy("")
                      : text_format(", and %s%% at the reference heap, where times are ranked",
                                    whole_percent(at_reference).text);
    char *words = text_format(
        ". There, the median interval of a ratio of times reaches %s%% above its "
        "value%s. The widest interval of "
        "any time or ratio reaches up to %s%% above its value, for %s on %s (heap %s), and "
        "those of pauses may reach "
        "further. gclab compare --precision, or a quieter machine, would narrow them.",
        whole_percent(typical).text, aside, whole_percent(widest.reach).text, widest.cell->collector->name,
        widest.workload->label, heap_words_of_record(widest.cell->first).text);
    free(aside);
    return words;
}

void figures_add_warnings(summary *results) {
    char *noise = tell_noise(results);
    const concern concerns[] = {
        {NULL, went_wrong, "Runs crashed, timed out or gave a wrong result on", "."},
        {checksums_differ, NULL, "Checksums differ between runs of", ", so they did not do the same work."},
        {libraries_differ, NULL, "An allocator's library changed between runs of",
         ", so its times mix two versions."},
        {NULL, ran_slowed, "Workers with checks, sanitizers or no optimisation ran",
         ", so those times mislead."},
        {is_noisy, NULL, "The machine was too noisy to tell close collectors apart on", noise},
        {NULL, shared_a_core, "Runs shared a core with another run of gclab on",
         ", so their times are too high. Run no more shards at once than there are cores."},
        {NULL, lacked_processors, "Runs had fewer cores than threads on",
         ", so their wall times and pauses include waiting for one."},
        {NULL, processors_differ, "Repeats had different numbers of processors on",
         ", so their wall times and pauses mix unlike runs. Leave each shard a core for every thread."},
        {events_differ, NULL, "Runs counted different cache events on",
         ", so only the misses of one set of events are shown."},
        {NULL, ran_once, "With a single repeat there are no intervals and no filtered pauses for", "."},
        {was_split, NULL, "Records that may not be compared were kept apart, as", "."},
        {NULL, was_raised, "Heaps of less than 1 MiB were raised to 1 MiB on",
         ", so they are larger than was asked."},
    };
    for (size_t i = 0; i < sizeof concerns / sizeof *concerns; i++) warn_of(results, concerns[i]);
    free(noise);
}
