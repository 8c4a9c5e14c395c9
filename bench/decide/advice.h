/* Which collector, in which heap, suits a workload under limits. Only measured points count. */
#ifndef BENCH_DECIDE_ADVICE_H
#define BENCH_DECIDE_ADVICE_H

#include "bench/analysis/long_run.h"
#include "bench/decide/program_time.h"
#include "bench/decide/replay_error.h"

/* Zero means no limit. */
typedef struct limits {
    uint64_t memory_bytes; /* on the heap's budget */
    uint64_t pause_ns;     /* on a point's `pause_ns` */
    bool no_manual;        /* the program will not free by hand */
    uint64_t cores;        /* that the program may use; zero means one for each of its threads */
} limits;

/* A timed cell, and what a longer run of it would add. */
typedef struct point {
    const summary_cell *cell; /* null in no point */
    unseen_pause unseen;
    bool comes_to_unseen;
    core_count cores;
    double pause_ns; /* the longest to expect; NAN where pauses were not measured, or only with more cores */
} point;

typedef enum obstacle {
    OBSTACLE_PAUSE,      /* it fits the memory, and pauses too long there */
    OBSTACLE_MEMORY,     /* it finished only in larger heaps */
    OBSTACLE_UNFINISHED, /* at every heap */
    OBSTACLE_UNRANKED,
    OBSTACLE_SLOWER, /* a search dropped it before the last stage */
} obstacle;

typedef struct rejection {
    char *collector;
    obstacle obstacle;
    char *reason;
    double excess; /* of its best point; infinite where it has none */
} rejection;

typedef struct advice {
    const summary_workload *workload;
    limits wanted;
    core_count cores;
    program_time program;
    replay_error error;
    point *fitting; /* each collector's fastest point within the limits, fastest first */
    size_t fitting_count;
    rejection *rejected;
    size_t rejected_count;
    /* Where nothing fits: the point whose worse figure is the least multiple of its limit. */
    point closest;
    text_list untried; /* names of collectors */
} advice;

advice advice_for(const summary_workload *workload, limits wanted);
void advice_free(advice *given);

/* Takes over its strings. */
void advice_reject(advice *given, rejection ruling);

/* The longest pause of its runs: filtered if it can be, and the typical raw one where their work varies. */
double advice_seen_pause_ns(const summary_cell *cell);

/* `cell` is timed, and one of `series`. */
point advice_point(const summary_series *series, const summary_cell *cell, core_count cores);

/* Whether it frees for the program, cycles included. */
bool advice_reclaims_all(const point *at);
/* The fastest fitting point that does; or null. */
const point *advice_best_reclaiming(const advice *given);

typedef struct standing_behind {
    estimate ratio;      /* of the time on the user's cores, over the fastest's */
    verdict found;       /* by the noise alone, and never VERDICT_LOWER */
    double replay_error; /* that holds between the two */
    bool is_within_replay_error;
} standing_behind;

standing_behind advice_standing(const advice *given, const point *runner_up);

static inline bool advice_is_tie(standing_behind behind) {
    return behind.found == VERDICT_WITHIN_NOISE || behind.is_within_replay_error;
}

/* What a reader must know before acting on this point, and on the advice as a whole. */
text_list advice_caveats(const advice *given, const point *at);
text_list advice_doubts(const advice *given);

const char *obstacle_name(obstacle kind);

/* The figure over its limit; 0 where there is no limit. */
double advice_memory_share(const summary_cell *cell, limits wanted);
double advice_pause_share(const point *at, limits wanted);
/* The larger of the two, and 1 for every point within the limits. */
double advice_excess(const point *at, limits wanted);

#endif
