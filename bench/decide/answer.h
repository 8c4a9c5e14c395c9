/* The advice on every workload of some results, for people and for scripts. */
#ifndef BENCH_DECIDE_ANSWER_H
#define BENCH_DECIDE_ANSWER_H

#include "bench/decide/advice.h"

typedef struct answer {
    const summary *results;
    limits wanted;
    advice *given;      /* one for each workload */
    text_list notes;    /* what bears on all of them: runs that are missing, and what a search could not do */
    const char *folder; /* where a search keeps its work; or null */
} answer;

void answer_print_text(const answer *reply);
void answer_print_json(const answer *reply);

/* What of a trace is outside the measured region; or null. */
static inline const char *answer_left_out(const summary_workload *workload) {
    return json_string_value(json_object_get(workload->first->trace.description, "left_out"));
}

#endif
