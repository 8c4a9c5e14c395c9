/* The verdict on one aspect: which contender is best, and whether the intervals bear that out. */
#ifndef BENCH_ANALYSIS_AWARD_H
#define BENCH_ANALYSIS_AWARD_H

#include "bench/analysis/overview.h"

typedef enum lead {
    LEAD_NONE,      /* nobody has such a figure */
    LEAD_UNOPPOSED, /* there is one contender */
    LEAD_UNTESTED,  /* against some contender there is no interval */
    LEAD_TIE,
    LEAD_REAL, /* against each other contender, the whole interval is in the winner's favour */
    LEADS,
} lead;

typedef struct award {
    lead lead;
    const standing *winner;    /* null for LEAD_NONE */
    const standing *runner_up; /* the contender that comes closest; or null */
    text_list tied;            /* the names of the contenders that the winner is not shown to beat */
} award;

award award_of(const overview *view, aspect which);
void award_free(award *given);

#endif
