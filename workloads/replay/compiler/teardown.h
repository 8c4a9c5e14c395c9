/* Finds a program's teardown, walking back from the end of its trace.
 *
 * Each death counts for a stretch's being one, and allocations and stores count against. The teardown is the
 * last stretch with the best score. The walk ends at real work, which is any stretch that scores far below
 * zero, so what the program freed before such work is never taken in. It also ends once it has passed much of
 * the trace's bytes, however few allocations had them. */
#ifndef WORKLOADS_REPLAY_COMPILER_TEARDOWN_H
#define WORKLOADS_REPLAY_COMPILER_TEARDOWN_H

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
    /* So is a quarter of the trace's bytes, if that is this much and takes more than so many buffers. */
    TEARDOWN_WORK_BYTE_SHARE = 4,
    TEARDOWN_LEAST_WORK_BYTES = 16 << 20,
    TEARDOWN_MOST_BUFFERS = 4,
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
    uint64_t passed_bytes, work_bytes;
    bool ended;
} teardown_search;

static inline teardown_search teardown_search_begin(uint64_t allocations, uint64_t bytes) {
    uint64_t work = allocations / TEARDOWN_WORK_SHARE;
    if (work < TEARDOWN_LEAST_WORK) work = TEARDOWN_LEAST_WORK;
    if (work > TEARDOWN_MOST_WORK) work = TEARDOWN_MOST_WORK;
    uint64_t work_bytes = bytes / TEARDOWN_WORK_BYTE_SHARE;
    if (work_bytes < TEARDOWN_LEAST_WORK_BYTES) work_bytes = TEARDOWN_LEAST_WORK_BYTES;
    return (teardown_search){.work_score = (int64_t)work * TEARDOWN_BIRTH_SCORE, .work_bytes = work_bytes};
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

static inline void teardown_pass_birth(teardown_search *search, uint64_t size) {
    if (search->ended) return;
    const uint64_t most_bytes = search->work_bytes / TEARDOWN_MOST_BUFFERS;
    search->passed_bytes += size < most_bytes ? size : most_bytes;
    search->ended = search->passed_bytes > search->work_bytes;
    uint64_t weight = 1 + size / TEARDOWN_BYTES_PER_BIRTH;
    if (weight > TEARDOWN_HEAVIEST_BIRTH) weight = TEARDOWN_HEAVIEST_BIRTH;
    teardown_pass(search, 0, 1, (int64_t)weight * TEARDOWN_BIRTH_SCORE);
}

/* Zeros if there is none. */
static inline teardown teardown_found(const teardown_search *search) {
    return search->best.deaths >= search->best.births + TEARDOWN_LEAST_DEATHS ? search->best : (teardown){0};
}

#endif
