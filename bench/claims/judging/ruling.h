/* A part's rule, applied to the records. */
#ifndef BENCH_CLAIMS_JUDGING_RULING_H
#define BENCH_CLAIMS_JUDGING_RULING_H

#include "bench/claims/judging/evidence.h"

typedef enum outcome { OUTCOME_UNTESTED, OUTCOME_HOLDS, OUTCOME_FAILS, OUTCOME_TOO_CLOSE, OUTCOMES } outcome;

typedef struct ruling_row {
    const char *workload; /* null for the geometric mean */
    char *rival;          /* null unless it is another collector */
    estimate figure;
    double of, over; /* the two sides of a ratio; NAN in a mean, or where there is no such side */
    bool decides;    /* false for a workload that counts only through the mean */
    outcome outcome;
} ruling_row;

typedef struct ruling {
    const claim_part *part;
    outcome outcome;
    char *reason; /* why it is untested, and then there are no rows */
    ruling_row *rows;
    size_t row_count;
    size_t deciding, in_range; /* among the rows */
    double confidence;         /* of the deciding rows' intervals */
} ruling;

/* All the parts of one claim. */
typedef struct hearing {
    const claim *claim;
    ruling rulings[CLAIM_MAX_PARTS];
    size_t count;
} hearing;

bool part_is_ratio(const claim_part *part);

/* `all` has the claim's trials. */
hearing hearing_of(const claim *subject, const evidence *all);
void hearing_free(hearing *heard);

#endif
