/* The report as it is printed. */
#include "bench/report/escape.h"
#include "bench/report/prose/caveats.h"
#include "bench/report/prose/findings.h"
#include "bench/report/prose/notes.h"
#include "bench/report/report.h"
#include "bench/report/tables/tables.h"

#include <stdlib.h>

static void print_lines(const text_list *lines, FILE *stream) {
    for (size_t i = 0; i < lines->count; i++) {
        fputs("  ", stream);
        escape_terminal(stream, lines->items[i]);
        putc('\n', stream);
    }
}

static void print_table_if_any(const char *heading, table grid, FILE *stream) {
    if (grid.row_count > 0) {
        fputs(heading, stream);
        table_print(&grid, stream);
    }
    table_free(&grid);
}

static void print_workload(const summary_workload *workload, const text_list *doubts, FILE *stream) {
    escape_terminal(stream, workload->label);
    fprintf(stream, "%s: %s live at the peak\n", workload_lacks_pointers(workload) ? " (no pointers)" : "",
            show_bytes(summary_figure(workload->first->peak_live_bytes)).text);
    text_list notes = workload_notes(workload), cache = cache_notes(workload);
    print_lines(&notes, stream);
    print_table_if_any("", brief_table(workload), stream);
    print_table_if_any("\n", thread_table(workload), stream);
    if (doubts->count > 0) fputs("\n  " CAVEATS_HEADING ":\n", stream);
    print_lines(doubts, stream);
    char *heading =
        text_format("\n  %s (reads + writes, where they are known apart)\n", cache_heading(workload));
    print_table_if_any(heading, cache_table(workload), stream);
    free(heading);
    print_lines(&cache, stream);
    print_table_if_any("\n", event_table(workload), stream);
    putc('\n', stream);
    text_list_free(&notes);
    text_list_free(&cache);
}

void report_print_table(const summary *results, FILE *stream) {
    caveats doubts = caveats_of(results);
    for (size_t i = 0; i < results->workload_count; i++)
        print_workload(&results->workloads[i], &doubts.own[i], stream);
    fputs("Overhead is CPU time over the least time that any run spent outside pauses. Max pause takes each\n"
          "pause at its shortest over the repeats; raw max includes the machine's noise.\n\n",
          stream);
    overview view = overview_of(results, results->workloads, results->workload_count);
    findings found = findings_of(results, &view);
    if (view.workload_count > 1) {
        print_table_if_any("Across the workloads that each finished (95% intervals)\n", overview_table(&view),
                           stream);
        putc('\n', stream);
    }
    for (size_t i = 0; i < TOPICS; i++) {
        if (found.sentences[i].count == 0) continue;
        escape_terminal(stream, found.headings[i]);
        putc('\n', stream);
        print_lines(&found.sentences[i], stream);
    }
    if (doubts.general.count > 0) fputs(CAVEATS_HEADING "\n", stream);
    print_lines(&doubts.general, stream);
    caveats_free(&doubts);
    findings_free(&found);
    overview_free(&view);
}
