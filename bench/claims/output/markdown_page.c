#include "bench/claims/output/markdown.h"
#include "bench/claims/output/output.h"
#include "bench/claims/output/words.h"
#include "bench/report/prose/caveats.h"

#include <stdlib.h>

static void write_owned(FILE *stream, const char *lead, char *text) {
    if (text) markdown_block(stream, lead, text);
    free(text);
}

static void write_verdicts(const docket *cases, FILE *stream) {
    fputs("\n| Claim | Part | Verdict | Figure |\n|---|---|---|---|\n", stream);
    FOR_EACH_IN (heard, cases->hearings, cases->count)
        for (size_t i = 0; i < heard->count; i++) {
            const ruling *made = &heard->rulings[i];
            char *found = ruling_words(made);
            fputs("| ", stream);
            markdown_text(stream, i == 0 ? heard->claim->title : "");
            fputs(" | ", stream);
            markdown_text(stream, made->part->statement);
            fprintf(stream, " | **%s** | ", outcome_words[made->outcome]);
            markdown_text(stream, found);
            fputs(" |\n", stream);
            free(found);
        }
}

static void write_ruling(const ruling *made, FILE *stream) {
    write_owned(stream, "### ", text_format("%s: %s", made->part->statement, outcome_words[made->outcome]));
    write_owned(stream, "Rule: ", rule_words(made->part));
    write_owned(stream, made->reason ? "Reason: " : "Found: ", ruling_words(made));
    if (made->reason) return;
    char *runs = trial_words(made->part->trial);
    fprintf(stream, "\n<details><summary>The runs and their figures</summary>\n\n    %s\n", runs);
    free(runs);
    text_list headings = text_list_split(ROW_HEADINGS);
    markdown_headings(stream, &headings);
    text_list_free(&headings);
    FOR_EACH_IN (row, made->rows, made->row_count) {
        text_list cells = row_cells(made->part, row);
        markdown_row(stream, &cells);
        text_list_free(&cells);
    }
    fputs("\n</details>\n", stream);
}

static void write_hearing(const docket *cases, size_t index, FILE *stream) {
    const hearing *heard = &cases->hearings[index];
    markdown_block(stream, "## ", heard->claim->title);
    if (heard->claim->source) markdown_block(stream, "Source: ", heard->claim->source);
    markdown_block(stream, "Experiment: ", heard->claim->method);
    markdown_block(stream, "Limits: ", heard->claim->limits);
    FOR_EACH_IN (picture, cases->plots->figures, cases->plots->count)
        if (picture->drawn && picture->group == index)
            fprintf(stream, "\n![The figures beside the rule](" GALLERY_FOLDER "/%s.svg)\n", picture->name);
    for (size_t i = 0; i < heard->count; i++) write_ruling(&heard->rulings[i], stream);
}

void docket_write_markdown(const docket *cases, FILE *stream) {
    fprintf(stream, "# %s\n", CLAIMS_TITLE);
    markdown_block(stream, "", CLAIMS_PREFACE);
    write_owned(stream, "", tally_words(cases->hearings, cases->count));
    write_verdicts(cases, stream);
    if (cases->evidence->notes.count + cases->evidence->scope.count > 0)
        markdown_block(stream, "## ", CAVEATS_HEADING);
    markdown_list(stream, &cases->evidence->scope);
    markdown_list(stream, &cases->evidence->notes);
    for (size_t i = 0; i < cases->count; i++) write_hearing(cases, i, stream);
}
