/* For scripts/reference: prints a comparison's findings, overview and machine as Markdown. */
#include "bench/claims/output/markdown.h"
#include "bench/report/escape.h"
#include "bench/report/prose/caveats.h"
#include "bench/report/prose/facts.h"
#include "bench/report/prose/findings.h"
#include "bench/report/tables/tables.h"
#include "bench/support/message.h"

#include <stdlib.h>

static void print_findings(const summary *results, const overview *view) {
    findings found = findings_of(results, view);
    markdown_block(stdout, "## ", "Findings");
    for (size_t i = 0; i < TOPICS; i++) {
        if (found.sentences[i].count > 0) markdown_block(stdout, "### ", found.headings[i]);
        markdown_list(stdout, &found.sentences[i]);
    }
    findings_free(&found);
}

static void print_caveats(const summary *results) {
    caveats doubts = caveats_with_warnings(results);
    if (doubts.general.count > 0) markdown_block(stdout, "### ", CAVEATS_HEADING);
    markdown_list(stdout, &doubts.general);
    for (size_t i = 0; i < doubts.count; i++) {
        if (doubts.own[i].count == 0) continue;
        fputs("\n<details><summary>Notes on ", stdout);
        escape_html(stdout, results->workloads[i].label);
        puts("</summary>");
        markdown_list(stdout, &doubts.own[i]);
        puts("\n</details>");
    }
    caveats_free(&doubts);
}

static void print_table(table grid) {
    fputs("\n| collector ", stdout);
    markdown_row(stdout, &grid.headings);
    for (size_t i = 0; i <= grid.headings.count; i++) fputs("|---", stdout);
    puts("|");
    FOR_EACH_IN (row, grid.rows, grid.row_count) {
        fputs("| ", stdout);
        markdown_text(stdout, row->collector->name);
        putchar(' ');
        if (row->failure) text_list_add(&row->cells, "%s", row->failure);
        markdown_row(stdout, &row->cells);
    }
    table_free(&grid);
}

static void print_machine(const json_t *machine) {
    text_list facts = machine_facts_list(machine);
    fputs("\n## Machine and build\n\n| Of | Value |\n|---|---|\n", stdout);
    for (size_t i = 0; i < facts.count; i += 2) markdown_row(stdout, &(text_list){facts.items + i, 2});
    text_list_free(&facts);
}

int main(int argc, char **argv) {
    if (argc != 2) return (int)message_usage("usage: reference-page DIR");
    summary results;
    gc_error error;
    if (!summary_load((const char *const[]){argv[1]}, 1, &results, &error)) return (int)message_error(&error);
    overview view = overview_of(&results, results.workloads, results.workload_count);
    char *extent = results_description(&results);
    markdown_block(stdout, "", extent);
    free(extent);
    print_findings(&results, &view);
    print_caveats(&results);
    markdown_block(stdout, "## ", "Overview");
    markdown_block(stdout, "", OVERVIEW_GUIDE);
    print_table(overview_table(&view));
    print_machine(json_array_get(results.machines, 0));
    overview_free(&view);
    summary_free(&results);
    return fflush(stdout) == 0 ? EXIT_DONE : EXIT_FAILED;
}
