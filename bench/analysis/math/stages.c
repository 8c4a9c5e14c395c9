#include "bench/analysis/math/stages.h"

#include <math.h>

/* A stage at most trebles the rounds, since the scatter of a few is a poor guide to how many are needed. */
enum { FEWEST_ROUNDS = 3, MOST_GROWTH = 3 };

static estimate as_staged(estimate figure) {
    figure.degrees /= 2;
    return estimate_with_confidence(figure, ESTIMATE_CONFIDENCE);
}

estimate stages_estimate(const double *samples, size_t count) {
    const estimate figure = estimate_of(samples, count);
    /* Two rounds never ended a stage, so nothing selected them. */
    return count < FEWEST_ROUNDS ? figure : as_staged(figure);
}

bool stages_is_precise(estimate figure, double precision) {
    return figure.high <= figure.value * (1 + precision);
}

size_t stages_next_end(size_t rounds) {
    size_t end = FEWEST_ROUNDS;
    while (end <= rounds) end += (end + 3) / 4;
    return end < STAGES_MOST_ROUNDS ? end : STAGES_MOST_ROUNDS;
}

/* The interval of `rounds` samples with the same scatter as the `count` behind `figure`. */
static estimate projected(estimate figure, size_t count, size_t rounds) {
    figure.log_variance *= (double)count / (double)rounds;
    figure.degrees = (double)rounds - 1;
    return as_staged(figure);
}

size_t stages_rounds_wanted(const double *samples, size_t count, size_t first_stage, double precision) {
    size_t end = first_stage > FEWEST_ROUNDS ? first_stage : FEWEST_ROUNDS;
    while (end <= count && end < STAGES_MOST_ROUNDS) {
        const estimate figure = stages_estimate(samples, end);
        if (!estimate_is_known(figure) || (end == count && stages_is_precise(figure, precision)))
            return count;
        const size_t seen = end;
        do end = stages_next_end(end);
        while (end < STAGES_MOST_ROUNDS && stages_next_end(end) <= MOST_GROWTH * seen &&
               !stages_is_precise(projected(figure, seen, end), precision));
    }
    return end > count ? end : count;
}
