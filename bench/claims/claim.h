/* A claim as plain data: what is said, the experiments that test it, and the rule for each part of it.
 * docs/claims.md shows how to add one. */
#ifndef BENCH_CLAIMS_CLAIM_H
#define BENCH_CLAIMS_CLAIM_H

#include "bench/claims/judging/measures.h"
#include "bench/compare/planning/experiment.h"

enum { CLAIM_MAX_PARTS = 6 };

/* One comparison. Claims may share it, and it then runs once. */
typedef struct trial {
    const char *name; /* of its folder */
    experiment design;
    /* A comparison counts cache misses once, so this many are made, and only with hardware counters. */
    unsigned counter_rounds;
} trial;

/* One cell of a trial. With no workload it stands for each in turn, and with no heap for the trial's first.
 */
typedef struct side {
    const char *collector, *workload, *heap;
} side;

/* How many of a part's figures must be in its range. */
typedef enum quorum {
    ON_EACH,
    ON_AVERAGE, /* the geometric mean over the workloads, against each rival */
    ON_NEARLY_ALL,
    ON_SOME,
} quorum;

typedef struct claim_part {
    const char *name, *statement;
    const trial *trial;
    const measure *measure;
    side of;
    /* The figure is divided by this one, if anything is set here. What is not set is as in `of`. Its
     * `collector` may be a list of rivals. */
    side over;
    quorum quorum;
    double above, below;  /* the range in which it holds; 0 is no limit */
    const char *obstacle; /* why gclab has no experiment for it; then only the name and statement are set */
} claim_part;

typedef struct claim {
    const char *name, *title;
    const char *source; /* authors and year; null for common lore */
    const char *method; /* what the experiment isolates, and how */
    const char *limits; /* where it differs from the source's, and what it cannot show */
    claim_part parts[CLAIM_MAX_PARTS + 1];
} claim;

#define FOR_EACH_PART(part, owner) for (const claim_part *(part) = (owner)->parts; (part)->name; (part)++)
#define WORKLOADS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each ends with one that has no name. */
extern const claim textbook_claims[], published_claims[];

#endif
