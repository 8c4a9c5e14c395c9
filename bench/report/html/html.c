#include "bench/report/html/html.h"

#include "bench/report/escape.h"
#include "bench/report/html/page.h"
#include "bench/report/plots/plots.h"
#include "bench/report/prose/caveats.h"
#include "bench/report/prose/facts.h"
#include "bench/report/prose/findings.h"
#include "bench/report/prose/notes.h"
#include "bench/report/tables/tables.h"
#include "bench/support/memory.h"

#include <stdlib.h>

enum {
    /* With a huge sweep, the page stays under 20 MB and is made in seconds. Every table is always there. */
    PAGE_BYTES = 18000000,
    MOST_PLOTTED_WORKLOADS = 200,
    MOST_PLOTTED_COLLECTORS = 100, /* with more, a plot that names each cannot be read */
    MOST_SWEEP_PLOTS = 200,
    MOST_TABLES = 3,
};

typedef struct titled_table {
    const char *title;
    table_maker *make;
} titled_table;

typedef struct part {
    const char *heading;
    workload_plot *plots[9]; /* both lists end with a null */
    titled_table tables[MOST_TABLES + 1];
} part;

enum { PART_TIME, PART_PAUSES, PART_LATENCY, PART_CACHE, PART_WORK, PART_TRACE, PARTS };

static const part parts[PARTS] = {
    [PART_TIME] = {"Time",
                   {plot_time, plot_wall_time, plot_overhead, plot_throughput},
                   {{"Table of times and memory", time_table},
                    {"Table of threads, processors and time to safepoint", thread_table}}},
    [PART_PAUSES] = {"Pauses",
                     {plot_pause_lengths, plot_longest_pause, plot_mmu, plot_bmu, plot_pauses_over_time,
                      plot_heap_use},
                     {{"Table of pauses", pause_table},
                      {"Table of pauses by cause, at the reference heap", cause_table},
                      {"Table of each thread, raw, in the median repeat at the reference heap",
                       mutator_table}}},
    [PART_LATENCY] = {"Request latency",
                      {plot_served_latency, plot_queued_latency},
                      {{"Table of latencies", latency_table}}},
    [PART_CACHE] = {"Cache misses and counters",
                    {plot_l1d_misses, plot_last_level_misses},
                    {{"Table of cache misses (reads + writes)", cache_table},
                     {"Table of counted events", event_table}}},
    [PART_WORK] = {"The collectors' work",
                   {plot_mark_cons, plot_tracing_cost, plot_leaks},
                   {{"Table of work", work_table}, {"Table of fitted curves", fit_table}}},
    [PART_TRACE] = {"The traced program", {plot_trace_live, plot_trace_lifetimes, plot_trace_sizes}},
};

enum { OVERVIEW_GROUP, SWEEP_GROUP, GENERAL_GROUPS };

static size_t group_of(size_t workload_index, size_t part_index) {
    return GENERAL_GROUPS + workload_index * PARTS + part_index;
}

static bool is_crowded(const summary_workload *workload) {
    return workload->series_count > MOST_PLOTTED_COLLECTORS;
}

static size_t sweep_plot_count(const summary *results, const swept_setting *setting) {
    return setting->subject == SWEEP_OF_WORKLOADS ? setting->line_count
           : setting->line_count > 0              ? results->workload_count
                                                  : 0;
}

/* Each setting gets an even share of the plots. */
static size_t sweep_plot_limit(const swept_settings *swept) {
    return swept->count > 0 ? MOST_SWEEP_PLOTS / swept->count : 0;
}

static bool add_sweep_plots(const summary *results, const palette *looks, gallery *plots, gc_error *error) {
    swept_settings swept = swept_settings_of(results);
    bool added = true;
    FOR_EACH_IN (setting, swept.settings, swept.count)
        for (size_t i = 0; i < sweep_plot_count(results, setting) && i < sweep_plot_limit(&swept) && added;
             i++)
            added = setting->subject == SWEEP_OF_WORKLOADS
                        ? gallery_add(plots, SWEEP_GROUP, setting->lines[i].name,
                                      plot_workload_sweep(results, setting, &setting->lines[i], looks), error)
                        : gallery_add(plots, SWEEP_GROUP, results->workloads[i].label,
                                      plot_collector_sweep(results, setting, &results->workloads[i], looks),
                                      error);
    swept_settings_free(&swept);
    return added;
}

bool html_add_plots(const summary *results, gallery *plots, gc_error *error) {
    static overview_plot *const overviews[] = {plot_overview_time, plot_overview_tradeoff,
                                               plot_overview_overhead, NULL};
    palette looks = palette_of(results);
    overview view = overview_of(results, results->workloads, results->workload_count);
    bool added = true;
    for (overview_plot *const *make = overviews; *make && added && view.workload_count > 0; make++)
        if (view.standing_count <= MOST_PLOTTED_COLLECTORS &&
            (*make != plot_overview_overhead || view.workload_count > 1))
            added = gallery_add(plots, OVERVIEW_GROUP, "overview", (*make)(&view, &looks), error);
    added = added && add_sweep_plots(results, &looks, plots, error);
    for (size_t i = 0; i < results->workload_count && i < MOST_PLOTTED_WORKLOADS; i++)
        for (size_t j = is_crowded(&results->workloads[i]) ? PART_TRACE : 0; j < PARTS; j++)
            for (workload_plot *const *make = parts[j].plots; *make && added; make++)
                added = gallery_add(plots, group_of(i, j), results->workloads[i].label,
                                    (*make)(&results->workloads[i], &looks), error);
    overview_free(&view);
    palette_free(&looks);
    return added;
}

static void write_findings(page *sheet, const findings *found) {
    fputs("<div class=findings>\n", sheet->stream);
    for (size_t i = 0; i < TOPICS; i++) {
        if (found->sentences[i].count == 0) continue;
        fputs(i >= ASPECTS ? "<div class=wide>" : "<div>", sheet->stream);
        page_text(sheet, "h3", found->headings[i]);
        page_list(sheet, &found->sentences[i]);
        fputs("</div>\n", sheet->stream);
    }
    fputs("</div>\n", sheet->stream);
}

static void write_warnings(page *sheet, const summary *results, const text_list *general) {
    text_list warnings = {0};
    for (size_t i = 0; i < general->count; i++) text_list_add(&warnings, "%s", general->items[i]);
    for (size_t i = 0; i < results->warnings.count; i++)
        text_list_add(&warnings, "%s", results->warnings.items[i]);
    if (sheet->plots->trouble) text_list_add(&warnings, "%s", sheet->plots->trouble);
    if (results->workload_count > MOST_PLOTTED_WORKLOADS)
        text_list_add(&warnings, "Only the first %d workloads have plots.", MOST_PLOTTED_WORKLOADS);
    bool crowded = false;
    FOR_EACH_WORKLOAD (workload, results) crowded |= is_crowded(workload);
    if (crowded)
        text_list_add(
            &warnings,
            "Where a workload has more than %d collectors, they are plotted only against swept settings.",
            MOST_PLOTTED_COLLECTORS);
    page_warnings(sheet, &warnings);
    text_list_free(&warnings);
}

static void write_contents(page *sheet, const summary *results) {
    fputs("<nav><h2>Contents</h2><a href=#overview>Overview</a>\n", sheet->stream);
    if (page_has_figures(sheet, SWEEP_GROUP)) fputs("<a href=#sweeps>Swept settings</a>\n", sheet->stream);
    for (size_t i = 0; i < results->workload_count; i++) {
        fprintf(sheet->stream, "<a href=#workload-%zu>", i + 1);
        escape_html(sheet->stream, results->workloads[i].label);
        fputs("</a>\n", sheet->stream);
    }
    fputs("<a href=#about>About these figures</a></nav>\n", sheet->stream);
}

static void write_table(page *sheet, table grid, const palette *looks) {
    if (grid.row_count > 0) table_write_html(&grid, looks, sheet->stream);
    table_free(&grid);
}

static void write_overview(page *sheet, const overview *view, const palette *looks) {
    page_text(sheet, "h2 id=overview", "Overview");
    page_figures(sheet, OVERVIEW_GROUP);
    write_table(sheet, overview_table(view), looks);
}

static void write_sweeps(page *sheet, const summary *results) {
    if (!page_has_figures(sheet, SWEEP_GROUP)) return;
    page_text(sheet, "h2 id=sweeps", "Swept settings");
    swept_settings swept = swept_settings_of(results);
    text_list notes = {0};
    FOR_EACH_IN (setting, swept.settings, swept.count)
        if (sweep_plot_count(results, setting) > sweep_plot_limit(&swept))
            text_list_add(&notes, "Only the first %zu of %zu plots against %s are drawn.",
                          sweep_plot_limit(&swept), sweep_plot_count(results, setting), setting->name);
    page_paragraph(sheet, "p class=note", &notes);
    text_list_free(&notes);
    swept_settings_free(&swept);
    sheet->room = PAGE_BYTES / 4;
    page_figures(sheet, SWEEP_GROUP);
}

/* Takes `facts`, which are names and values by turns. */
static void write_facts(page *sheet, text_list facts) {
    fputs("<dl>\n", sheet->stream);
    for (size_t i = 0; i < facts.count; i++) page_text(sheet, i % 2 ? "dd" : "dt", facts.items[i]);
    fputs("</dl>\n", sheet->stream);
    text_list_free(&facts);
}

static void write_part(page *sheet, const summary_workload *workload, size_t index, size_t group,
                       const palette *looks) {
    const part *content = &parts[index];
    table grids[MOST_TABLES] = {0};
    text_list notes = index == PART_CACHE ? cache_notes(workload) : (text_list){0};
    const bool has_facts = index == PART_TRACE && workload->first->trace.description;
    bool any = page_has_figures(sheet, group) || notes.count > 0 || has_facts;
    for (size_t i = 0; content->tables[i].make; i++) {
        grids[i] = content->tables[i].make(workload);
        any |= grids[i].row_count > 0;
    }
    if (any) page_text(sheet, "h3", content->heading);
    if (has_facts) write_facts(sheet, trace_facts_list(workload->first->trace.description));
    page_figures(sheet, group);
    for (size_t i = 0; content->tables[i].make; i++) {
        if (grids[i].row_count > 0) {
            fputs("<details>", sheet->stream);
            page_text(sheet, "summary", content->tables[i].title);
            table_write_html(&grids[i], looks, sheet->stream);
            fputs("</details>\n", sheet->stream);
        }
        table_free(&grids[i]);
    }
    page_paragraph(sheet, "p class=note", &notes);
    text_list_free(&notes);
}

static void write_workload(page *sheet, const summary *results, size_t index, const caveats *doubts,
                           const palette *looks) {
    const summary_workload *workload = &results->workloads[index];
    char *tag = text_format("h2 class=workload id=workload-%zu", index + 1);
    char *heading =
        text_format("%s%s", workload->label, workload_lacks_pointers(workload) ? " (no pointers)" : "");
    page_text(sheet, tag, heading);
    char *description = workload_description(workload);
    page_text(sheet, "p class=note", description);
    text_list notes = workload_notes(workload);
    page_paragraph(sheet, "p class=note", &notes);
    page_warnings(sheet, &doubts->own[index]);
    if (results->workload_count > 1) {
        overview view = overview_of(results, workload, 1);
        findings found = findings_of(results, &view);
        write_findings(sheet, &found);
        findings_free(&found);
        overview_free(&view);
    }
    for (size_t i = 0; i < PARTS; i++) write_part(sheet, workload, i, group_of(index, i), looks);
    text_list_free(&notes);
    free(description);
    free(heading);
    free(tag);
}

/* The bytes that each workload takes with no plots. */
static long *measure_workloads(const summary *results, const caveats *doubts, const palette *looks,
                               long *total) {
    long *sizes = memory_zeroed(results->workload_count, sizeof *sizes);
    char *text = NULL;
    size_t size = 0;
    page draft = {.stream = memory_require(open_memstream(&text, &size)), .plots = &(gallery){0}};
    for (size_t i = 0; i < results->workload_count; i++) {
        rewind(draft.stream);
        write_workload(&draft, results, i, doubts, looks);
        *total += sizes[i] = ftell(draft.stream);
    }
    fclose(draft.stream);
    free(text);
    return sizes;
}

/* The room that the tables leave is shared out evenly, and what one workload does not use passes on. */
static void write_workloads(page *sheet, const summary *results, const caveats *doubts,
                            const palette *looks) {
    long tables_to_come = 0, *sizes = measure_workloads(results, doubts, looks, &tables_to_come);
    const size_t plotted =
        results->workload_count < MOST_PLOTTED_WORKLOADS ? results->workload_count : MOST_PLOTTED_WORKLOADS;
    for (size_t i = 0; i < results->workload_count; i++) {
        const long now = ftell(sheet->stream), spare = PAGE_BYTES - now - tables_to_come;
        sheet->room = now + sizes[i] + (i < plotted ? spare / (long)(plotted - i) : 0);
        write_workload(sheet, results, i, doubts, looks);
        tables_to_come -= sizes[i];
    }
    free(sizes);
}

static void write_about(page *sheet, const summary *results) {
    page_text(sheet, "h2 id=about", "About these figures");
    write_facts(sheet, term_list());
    for (size_t i = 0; i < json_array_size(results->machines); i++) {
        page_text(sheet, "h3", "Machine and build");
        write_facts(sheet, machine_facts_list(json_array_get(results->machines, i)));
    }
    page_text(sheet, "h3", "The collectors' settings");
    write_facts(sheet, collector_facts_list(results));
}

void html_write(const summary *results, const gallery *plots, FILE *stream) {
    palette looks = palette_of(results);
    overview view = overview_of(results, results->workloads, results->workload_count);
    findings found = findings_of(results, &view);
    page sheet = page_begin(stream, "Garbage collectors compared", plots);
    char *extent = results_description(results);
    page_text(&sheet, "p class=note", extent);
    page_text(&sheet, "h2 id=findings", "Findings");
    write_findings(&sheet, &found);
    caveats doubts = caveats_of(results);
    write_warnings(&sheet, results, &doubts.general);
    write_contents(&sheet, results);
    page_legend(&sheet, results, &looks);
    write_overview(&sheet, &view, &looks);
    write_sweeps(&sheet, results);
    write_workloads(&sheet, results, &doubts, &looks);
    write_about(&sheet, results);
    page_end(&sheet);
    free(extent);
    caveats_free(&doubts);
    findings_free(&found);
    overview_free(&view);
    palette_free(&looks);
}
