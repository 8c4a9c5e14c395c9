#include "bench/claims/output/output.h"
#include "bench/claims/output/plot.h"
#include "bench/claims/output/words.h"
#include "bench/report/escape.h"
#include "bench/report/html/page.h"
#include "bench/report/prose/facts.h"

#include <stdlib.h>

static const char STYLE[] =
    "<style>.rulings :is(th,td){text-align:left;white-space:normal;vertical-align:top;position:static}"
    ".rulings b{white-space:nowrap}h4{margin:1em 0 0}code{font-size:.85em}"
    ".case{display:grid;gap:0 32px;grid-template-columns:repeat(auto-fit,minmax(min(100%,400px),1fr))}"
    ".case>*{min-width:0}@media screen and (max-width:600px){.rulings thead{display:none}"
    ".rulings,.rulings :is(tbody,tr,th,td){display:block;padding:0;border:0;overflow-wrap:anywhere}"
    ".rulings tr{margin:.5em 0}.rulings .first{margin-top:1.2em}}</style>\n";

static void write_owned(page *sheet, const char *tag, char *text) {
    if (text) page_text(sheet, tag, text);
    free(text);
}

static void write_outcome(page *sheet, outcome result) {
    fprintf(sheet->stream, "<b class=outcome style='color:#%06x'>%s</b>", outcome_colours[result],
            outcome_words[result]);
}

static void write_verdicts(page *sheet, const docket *cases) {
    FILE *stream = sheet->stream;
    fputs("<div class=scroll><table class=rulings><thead><tr><th>claim<th>part<th>verdict<th>figure<tbody>\n",
          stream);
    FOR_EACH_IN (heard, cases->hearings, cases->count)
        for (size_t i = 0; i < heard->count; i++) {
            fputs(i == 0 ? "<tr class=first>" : "<tr>", stream);
            if (i == 0) {
                fprintf(stream, "<th rowspan=%zu><a href=#%s>", heard->count, heard->claim->name);
                escape_html(stream, heard->claim->title);
                fputs("</a></th>", stream);
            }
            page_text(sheet, "td", heard->rulings[i].part->statement);
            fputs("<td>", stream);
            write_outcome(sheet, heard->rulings[i].outcome);
            write_owned(sheet, "td", ruling_words(&heard->rulings[i]));
        }
    fputs("</table></div>\n", stream);
}

static void write_cells(page *sheet, const char *tag, text_list cells) {
    fputs("<tr>", sheet->stream);
    for (size_t i = 0; i < cells.count; i++) page_text(sheet, tag, cells.items[i]);
    text_list_free(&cells);
}

static void write_ruling(page *sheet, const ruling *made) {
    FILE *stream = sheet->stream;
    fputs("<h4>", stream);
    escape_html(stream, made->part->statement);
    fputs(": ", stream);
    write_outcome(sheet, made->outcome);
    fputs("</h4>\n", stream);
    write_owned(sheet, "p class=note", rule_words(made->part));
    char *found = ruling_words(made);
    write_owned(sheet, "p", text_format("%s: %s.", made->reason ? "Reason" : "Found", found));
    free(found);
    if (made->reason) return;
    fputs("<details><summary>The runs and their figures</summary>\n", stream);
    write_owned(sheet, "code", trial_words(made->part->trial));
    fputs("<div class=scroll><table><thead>", stream);
    write_cells(sheet, "th", text_list_split(ROW_HEADINGS));
    fputs("<tbody>", stream);
    FOR_EACH_IN (row, made->rows, made->row_count) write_cells(sheet, "td", row_cells(made->part, row));
    fputs("</table></div></details>\n", stream);
}

static void write_hearing(page *sheet, const hearing *heard, size_t group) {
    const claim *subject = heard->claim;
    char *tag = text_format("h2 id=%s", subject->name);
    page_text(sheet, tag, subject->title);
    free(tag);
    if (subject->source) page_text(sheet, "p class=note", subject->source);
    fputs("<div class=case><div>\n", sheet->stream);
    write_owned(sheet, "p", text_format("Experiment: %s", subject->method));
    write_owned(sheet, "p", text_format("Limits: %s", subject->limits));
    for (size_t i = 0; i < heard->count; i++) write_ruling(sheet, &heard->rulings[i]);
    fputs("</div>\n", sheet->stream);
    page_figures(sheet, group);
    fputs("</div>\n", sheet->stream);
}

void docket_write_html(const docket *cases, FILE *stream) {
    page sheet = page_begin(stream, CLAIMS_TITLE, cases->plots);
    fputs(STYLE, stream);
    page_text(&sheet, "p", CLAIMS_PREFACE);
    write_owned(&sheet, "p class=headline", tally_words(cases->hearings, cases->count));
    write_verdicts(&sheet, cases);
    page_warnings(&sheet, &cases->evidence->notes);
    page_paragraph(&sheet, "p class=note", &cases->evidence->scope);
    for (size_t i = 0; i < cases->count; i++) write_hearing(&sheet, &cases->hearings[i], i);
    text_list facts = machine_facts_list(evidence_machine(cases->evidence));
    if (facts.count > 0) page_text(&sheet, "h2", "Machine and build");
    page_facts(&sheet, facts);
    page_end(&sheet);
}
