/* Finds a program's teardown, walking back from the end of its trace.
 *
 * Each death counts for a stretch's being one, and allocations and stores count against. The teardown is the
 * last stretch with the best score. The walk ends at real work, which is any stretch that scores far below
 * zero, so what the program freed before such work is never taken in. */
#ifndef WORKLOADS_REPLAY_TEARDOWN_H
#define WORKLOADS_REPLAY_TEARDOWN_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TEARDOWN_STORE_SCORE = -1,
    TEARDOWN_DEATH_SCORE = 16,
    TEARDOWN_BIRTH_SCORE = -8 * TEARDOWN_DEATH_SCORE,
    /* An allocation counts once more for each of these, up to a limit: one buffer is not yet work. */
    TEARDOWN_BYTES_PER_BIRTH = 1024,
    TEARDOWN_HEAVIEST_BIRTH = 16,
    /* Real work is a fiftieth of the trace's allocations, within these bounds. Python's finalisation has
     * bursts of about a hundred. */
    TEARDOWN_WORK_SHARE = 50,
    TEARDOWN_LEAST_WORK = 64,
    TEARDOWN_MOST_WORK = 1000,
    /* Fewer deaths make no pause worth leaving out. */
    TEARDOWN_LEAST_DEATHS = 256,
};

/* The last so many of each. It begins with a death. */
typedef struct teardown {
    uint64_t deaths, births;
} teardown;

typedef struct teardown_search {
    teardown passed, best;
    int64_t below_best, work_score;
    bool ended;
} teardown_search;

static inline teardown_search teardown_search_begin(uint64_t allocations) {
    uint64_t work = allocations / TEARDOWN_WORK_SHARE;
    if (work < TEARDOWN_LEAST_WORK) work = TEARDOWN_LEAST_WORK;
    if (work > TEARDOWN_MOST_WORK) work = TEARDOWN_MOST_WORK;
    return (teardown_search){.work_score = (int64_t)work * TEARDOWN_BIRTH_SCORE};
}

static inline unsigned teardown_birth_weight(uint64_t size) {
    const uint64_t weight = 1 + size / TEARDOWN_BYTES_PER_BIRTH;
    return weight < TEARDOWN_HEAVIEST_BIRTH ? (unsigned)weight : TEARDOWN_HEAVIEST_BIRTH;
}

static inline void teardown_pass(teardown_search *search, unsigned deaths, unsigned births, int64_t score) {
    if (search->ended) return;
    search->passed.deaths += deaths;
    search->passed.births += births;
    search->below_best += score;
    search->ended = search->below_best < search->work_score;
    if (search->below_best <= 0) return;
    search->below_best = 0;
    search->best = search->passed;
}

/* Zeros if there is none. */
static inline teardown teardown_found(const teardown_search *search) {
    return search->best.deaths >= search->best.births + TEARDOWN_LEAST_DEATHS ? search->best : (teardown){0};
}

#endif
