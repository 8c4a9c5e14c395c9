/* Rules and rulings in words. A rule's words are made from its declaration, so the two cannot disagree. The
 * caller frees each result that is not const. */
#ifndef BENCH_CLAIMS_OUTPUT_WORDS_H
#define BENCH_CLAIMS_OUTPUT_WORDS_H

#include "bench/claims/judging/ruling.h"
#include "bench/report/show.h"

extern const char *const outcome_words[OUTCOMES];
extern const char CLAIMS_TITLE[], CLAIMS_PREFACE[];

char *rule_words(const claim_part *part);
char *trial_words(const trial *design);
/* The figure that decided it, or the reason that there is none. */
char *ruling_words(const ruling *made);
/* How many parts had each outcome. */
char *tally_words(const hearing *hearings, size_t count);

shown show_figure(const claim_part *part, double figure);
char *row_figure_words(const claim_part *part, const ruling_row *row);

/* A table of a ruling's rows. */
#define ROW_HEADINGS "workload,against,measured,divided by,figure (interval),in range"
text_list row_cells(const claim_part *part, const ruling_row *row);

#endif
