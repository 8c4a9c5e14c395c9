#include "bench/report/html/html.h"

#include "bench/report/escape.h"
#include "bench/report/export.h"
#include "bench/report/html/download.h"
#include "bench/report/html/grid.h"
#include "bench/report/plots/plots.h"
#include "bench/report/prose/caveats.h"
#include "bench/report/prose/facts.h"
#include "bench/report/prose/findings.h"
#include "bench/report/prose/notes.h"
#include "bench/report/prose/verdicts.h"
#include "bench/report/tables/tables.h"
#include "bench/support/memory.h"
#include "workloads/io/count_text.h"

#include <stdlib.h>

enum {
    /* With a huge sweep, the page stays under 20 MB and is made in seconds. */
    PAGE_BYTES = 19000000,
    LEAST_PLOT_BYTES = 4000000, /* which the lesser tables give way to */
    MOST_PLOTTED_WORKLOADS = 200,
    MOST_WORKLOADS_OVER_TIME = 50, /* as each collector has a plot of its own */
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

enum { PART_TIME, PART_PAUSES, PART_LATENCY, PART_CACHE, PART_WORK, PART_TRACE, PART_OVER_TIME, PARTS };

static const part parts[PARTS] = {
    [PART_TIME] = {"Time",
                   {plot_time, plot_wall_time, plot_overhead, plot_throughput},
                   {{"Times and memory", time_table},
                    {"Threads, processors and time to safepoint", thread_table}}},
    [PART_PAUSES] = {"Pauses",
                     {plot_pause_lengths, plot_longest_pause, plot_mmu, plot_bmu},
                     {{"Pauses", pause_table},
                      {"The pauses of one run by cause, at the reference heap", cause_table},
                      {"Each thread, raw, in the median repeat at the reference heap", mutator_table}}},
    [PART_LATENCY] = {"Request latency",
                      {plot_served_latency, plot_queued_latency},
                      {{"Latencies", latency_table}}},
    [PART_CACHE] = {NULL, /* cache_heading has it */
                    {plot_l1d_misses, plot_last_level_misses},
                    {{"Misses (reads + writes)", cache_table}, {"Counted events", event_table}}},
    [PART_WORK] = {"The collectors' work",
                   {plot_mark_cons, plot_tracing_cost, plot_leaks},
                   {{"Collections", work_table},
                    {"Barriers and counts", barrier_table},
                    {"Fitted curves", fit_table}}},
    [PART_TRACE] = {"The traced program", {plot_trace_live, plot_trace_lifetimes, plot_trace_sizes}},
    [PART_OVER_TIME] = {"Each run from start to end"},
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
    for (overview_plot *const *make = overviews; *make && added; make++)
        if (view.standing_count <= MOST_PLOTTED_COLLECTORS &&
            (*make != plot_overview_overhead || view.workload_count > 1))
            added = gallery_add(plots, OVERVIEW_GROUP, "overview", (*make)(&view, &looks), error);
    added = added && add_sweep_plots(results, &looks, plots, error);
    for (size_t i = 0; i < results->workload_count && i < MOST_PLOTTED_WORKLOADS; i++) {
        const summary_workload *workload = &results->workloads[i];
        for (size_t j = is_crowded(workload) ? PART_TRACE : 0; j < PARTS; j++)
            for (workload_plot *const *make = parts[j].plots; *make && added; make++)
                added = gallery_add(plots, group_of(i, j), workload->label, (*make)(workload, &looks), error);
        FOR_EACH_IN (series, workload->series,
                     is_crowded(workload) || i >= MOST_WORKLOADS_OVER_TIME ? 0 : workload->series_count)
            added = added && gallery_add(plots, group_of(i, PART_OVER_TIME), workload->label,
                                         plot_over_time(workload, series, &looks), error);
    }
    overview_free(&view);
    palette_free(&looks);
    return added;
}

/* `attributes` may have "open". */
static void begin_details(page *sheet, const char *attributes, const char *heading) {
    fprintf(sheet->stream, "<details %s>", attributes);
    page_text(sheet, "summary", heading);
}

static void end_details(page *sheet) {
    fputs("</details>\n", sheet->stream);
}

static void write_verdicts(page *sheet, const findings *found, const palette *looks) {
    FILE *stream = sheet->stream;
    fputs("<div class=verdicts>\n", stream);
    for (aspect which = 0; which < ASPECTS; which++) {
        const award *given = &found->awards[which];
        fprintf(stream, "<section><h2>%s</h2><p class=winner><b>", aspect_questions[which]);
        if (given->winner) look_write_marker(stream, palette_look(looks, given->winner->collector));
        escape_html(stream, given->winner ? given->winner->collector->name : "nobody");
        fprintf(stream, "</b> <span class='lead%s'>%s</span></p>\n", given->lead == LEAD_REAL ? " real" : "",
                lead_words[given->lead]);
        page_paragraph(sheet, "p", &found->sentences[which]);
        fputs("</section>\n", stream);
    }
    fputs("</div>\n", stream);
}

static void write_topics(page *sheet, const findings *found, size_t end) {
    for (size_t i = ASPECTS; i < end; i++) {
        if (found->sentences[i].count == 0) continue;
        begin_details(sheet, "", found->headings[i]);
        page_list(sheet, &found->sentences[i]);
        end_details(sheet);
    }
}

static void warn_of_missing_plots(const summary *results, const gallery *plots, text_list *warnings) {
    if (plots->trouble) text_list_add(warnings, "%s", plots->trouble);
    if (results->workload_count > MOST_PLOTTED_WORKLOADS)
        text_list_add(warnings, "Only the first %d workloads have plots.", MOST_PLOTTED_WORKLOADS);
    bool crowded = false;
    FOR_EACH_WORKLOAD (workload, results) crowded |= is_crowded(workload);
    if (crowded)
        text_list_add(
            warnings,
            "Where a workload has more than %d collectors, they are plotted only against swept settings.",
            MOST_PLOTTED_COLLECTORS);
}

static void write_sweeps(page *sheet, const summary *results) {
    if (!page_has_figures(sheet, SWEEP_GROUP)) return;
    swept_settings swept = swept_settings_of(results);
    /* Two workloads of a broad comparison may differ in a setting without that being its subject. */
    const swept_setting *first = swept.settings;
    const bool is_subject =
        first->subject == SWEEP_OF_COLLECTORS ||
        (first->line_count > 0 && first->line_count * first->lines->count >= results->workload_count);
    begin_details(sheet, is_subject ? "open" : "", "Swept settings");
    text_list notes = {0};
    FOR_EACH_IN (setting, swept.settings, swept.count)
        if (sweep_plot_count(results, setting) > sweep_plot_limit(&swept))
            text_list_add(&notes, "Only the first %zu of %zu plots against %s are drawn.",
                          sweep_plot_limit(&swept), sweep_plot_count(results, setting), setting->name);
    page_paragraph(sheet, "p class=note", &notes);
    text_list_free(&notes);
    swept_settings_free(&swept);
    page_allow(sheet, (PAGE_BYTES - ftell(sheet->stream)) / 4, SWEEP_GROUP, 1);
    page_figures(sheet, SWEEP_GROUP);
    end_details(sheet);
}

static void write_part(page *sheet, const summary_workload *workload, size_t index, size_t group,
                       const palette *looks) {
    const part *content = &parts[index];
    table grids[MOST_TABLES] = {0};
    text_list notes = index == PART_CACHE ? cache_notes(workload) : (text_list){0};
    const bool has_facts = index == PART_TRACE && workload->first->trace.description;
    bool any = page_has_figures(sheet, group) || notes.count > 0 || has_facts;
    for (size_t i = 0; content->tables[i].make; i++) {
        if (!sheet->is_brief || (index <= PART_PAUSES && i == 0))
            grids[i] = content->tables[i].make(workload);
        any |= grids[i].row_count > 0;
    }
    if (any)
        begin_details(sheet, index == PART_TIME ? "open" : "",
                      content->heading ? content->heading : cache_heading(workload));
    if (has_facts) page_facts(sheet, trace_facts_list(workload->first->trace.description));
    page_paragraph(sheet, "p class=note", &notes);
    page_figures(sheet, group);
    for (size_t i = 0; content->tables[i].make; i++) {
        if (grids[i].row_count > 0) {
            page_text(sheet, "h4", content->tables[i].title);
            table_write_html(&grids[i], looks, sheet->stream);
        }
        table_free(&grids[i]);
    }
    if (any) end_details(sheet);
    text_list_free(&notes);
}

static void write_workload(page *sheet, const summary *results, size_t index, const caveats *doubts,
                           const palette *looks) {
    FILE *stream = sheet->stream;
    const summary_workload *workload = &results->workloads[index];
    const bool alone = results->workload_count == 1;
    overview view = overview_of(results, workload, 1);
    findings found = findings_of(results, &view);
    fprintf(stream, "<details class=workload id=workload-%zu%s><summary>", index + 1, alone ? " open" : "");
    escape_html(stream, workload->label);
    fprintf(stream, "%s <small>%s live. ", workload_lacks_pointers(workload) ? " (no pointers)" : "",
            show_bytes(summary_figure(workload->first->peak_live_bytes)).text);
    escape_html(stream, found.headings[ASPECT_TIME]);
    fputs("</small></summary>\n", stream);
    if (!alone) write_verdicts(sheet, &found, looks);
    char *description = workload_description(workload);
    text_list notes = workload_notes(workload);
    page_text(sheet, "p class=note", description);
    page_paragraph(sheet, "p class=note", &notes);
    page_warnings(sheet, &doubts->own[index]);
    for (size_t i = 0; i < PARTS; i++) write_part(sheet, workload, i, group_of(index, i), looks);
    if (!alone) write_topics(sheet, &found, TOPIC_SCOPE);
    end_details(sheet);
    text_list_free(&notes);
    free(description);
    findings_free(&found);
    overview_free(&view);
}

/* The bytes that each workload takes with no plots. Returns their sum. */
static long measure_workloads(const summary *results, const caveats *doubts, const palette *looks,
                              bool is_brief, long *sizes) {
    char *text = NULL;
    size_t size = 0;
    long total = 0;
    page draft = {memory_require(open_memstream(&text, &size)), &(gallery){0}, .is_brief = is_brief};
    for (size_t i = 0; i < results->workload_count; i++) {
        rewind(draft.stream);
        write_workload(&draft, results, i, doubts, looks);
        total += sizes[i] = ftell(draft.stream);
    }
    fclose(draft.stream);
    free(text);
    return total;
}

/* The bytes that the tables leave are shared out evenly, and what one workload does not use passes on. */
static void write_workloads(page *sheet, const summary *results, const caveats *doubts,
                            const palette *looks) {
    long *sizes = memory_zeroed(results->workload_count, sizeof *sizes);
    long tables_to_come = measure_workloads(results, doubts, looks, false, sizes);
    sheet->is_brief = ftell(sheet->stream) + tables_to_come > PAGE_BYTES - LEAST_PLOT_BYTES;
    if (sheet->is_brief) {
        tables_to_come = measure_workloads(results, doubts, looks, true, sizes);
        page_text(sheet, "p class=note",
                  "To keep this page small, it has only the main tables. The CSV has more.");
    }
    const size_t plotted =
        results->workload_count < MOST_PLOTTED_WORKLOADS ? results->workload_count : MOST_PLOTTED_WORKLOADS;
    for (size_t i = 0; i < results->workload_count; i++) {
        const long spare = PAGE_BYTES - ftell(sheet->stream) - tables_to_come;
        page_allow(sheet, i < plotted ? spare / (long)(plotted - i) : 0, group_of(i, 0), PARTS);
        write_workload(sheet, results, i, doubts, looks);
        tables_to_come -= sizes[i];
    }
    free(sizes);
}

static void write_about(page *sheet, const summary *results) {
    page_text(sheet, "h2", "About these figures");
    begin_details(sheet, "", "Terms");
    page_facts(sheet, term_list());
    end_details(sheet);
    for (size_t i = 0; i < json_array_size(results->machines); i++) {
        begin_details(sheet, "", "Machine and build");
        page_facts(sheet, machine_facts_list(json_array_get(results->machines, i)));
        end_details(sheet);
    }
    begin_details(sheet, "", "The collectors' settings");
    page_facts(sheet, collector_facts_list(results));
    end_details(sheet);
}

static void write_byline(page *sheet, const summary *results, size_t warning_count) {
    char *extent = results_description(results), *csv = NULL;
    size_t size = 0;
    FILE *buffer = memory_require(open_memstream(&csv, &size));
    export_csv(results, buffer);
    fclose(buffer);
    fputs("<p class=byline>", sheet->stream);
    escape_html(sheet->stream, extent);
    fputs(" Data: ", sheet->stream);
    download_write_csv("summary.csv", csv, sheet->stream);
    if (warning_count > 0)
        fprintf(sheet->stream, " <a class=caution href=#caveats>%zu caveat%s</a>", warning_count,
                plural(warning_count));
    fputs("</p>\n", sheet->stream);
    free(csv);
    free(extent);
}

static void write_overview(page *sheet, const overview *view, const findings *found, const palette *looks) {
    page_text(sheet, "h2", view->workload_count > 1 ? "Across workloads" : "Overview");
    write_topics(sheet, found, TOPICS);
    begin_details(sheet, "", "Means and their intervals");
    page_text(sheet, "p class=note", OVERVIEW_GUIDE);
    table means = overview_table(view);
    table_write_html(&means, looks, sheet->stream);
    table_free(&means);
    end_details(sheet);
    if (!page_has_figures(sheet, OVERVIEW_GROUP)) return;
    begin_details(sheet, "open", "Plots");
    page_figures(sheet, OVERVIEW_GROUP);
    end_details(sheet);
}

void html_write(const summary *results, const gallery *plots, FILE *stream) {
    palette looks = palette_of(results);
    overview view = overview_of(results, results->workloads, results->workload_count);
    findings found = findings_of(results, &view);
    caveats doubts = caveats_with_warnings(results);
    warn_of_missing_plots(results, plots, &doubts.general);
    page sheet = page_begin(stream, "Garbage collectors compared", plots);
    write_byline(&sheet, results, doubts.general.count);
    write_verdicts(&sheet, &found, &looks);
    page_picker(&sheet, results, &looks);
    grid_write(&sheet, &view, &looks);
    fputs("<div id=caveats>", stream);
    page_warnings(&sheet, &doubts.general);
    fputs("</div>\n", stream);
    write_overview(&sheet, &view, &found, &looks);
    write_sweeps(&sheet, results);
    page_text(&sheet, "h2", "Workloads");
    write_workloads(&sheet, results, &doubts, &looks);
    write_about(&sheet, results);
    page_end(&sheet);
    caveats_free(&doubts);
    findings_free(&found);
    overview_free(&view);
    palette_free(&looks);
}
