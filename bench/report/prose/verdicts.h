/* The three verdicts, in sentences that claim no more than the noise allows. */
#ifndef BENCH_REPORT_PROSE_VERDICTS_H
#define BENCH_REPORT_PROSE_VERDICTS_H

#include "bench/analysis/award.h"

/* A sentence counts the rest. */
enum { MOST_NAMED = 6 };

extern const char *const aspect_questions[ASPECTS]; /* "Fastest" */
extern const char *const lead_words[LEADS];         /* "a real lead" */

/* Adds the winner's figure, its margin or its ties, and who outside the running does better. */
void verdict_tell(const overview *view, aspect which, const award *given, text_list *sentences);

/* What a second core buys, against the fastest. */
void verdict_tell_wall_times(const overview *view, const standing *best, text_list *sentences);
/* Who has a real lead in time on which workloads. */
void verdict_tell_wins(const summary *results, const overview *view, text_list *sentences);

/* "fails on 2 workloads and leaks on 1", or why else it cannot win; "" for a contender with no flaw. The
 * caller frees it. */
char *standing_handicap(const overview *view, const standing *each);

#endif
