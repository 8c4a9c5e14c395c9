/* The trials' records: made if need be, and read once. */
#ifndef BENCH_CLAIMS_JUDGING_EVIDENCE_H
#define BENCH_CLAIMS_JUDGING_EVIDENCE_H

#include "bench/claims/claim.h"

typedef struct exhibit {
    const trial *trial;
    summary results;
    char *problem; /* why there are no results; or null */
} exhibit;

/* The caller sets the first two and zeroes the rest. */
typedef struct evidence {
    const char *directory;
    bool may_run;

    exhibit *exhibits;
    size_t count;
    bool failed;     /* a trial could not be planned or read, or a run crashed, timed out or was wrong */
    text_list notes; /* the summaries' warnings */
    text_list scope; /* whether the live sizes fit in the cache */
} evidence;

/* Makes the runs that DIRECTORY/runs/NAME lacks, and reads them. A trial that cannot be run is no error: its
 * exhibit says why. A folder that cannot be written or resumed is one. */
bool evidence_gather(evidence *all, const trial *wanted, gc_error *error);

/* Sets the scope, once every trial is gathered. */
void evidence_close(evidence *all);

/* Null unless it was gathered. */
const exhibit *evidence_find(const evidence *all, const trial *wanted);

/* The machine.json of the first trial that has one; or null. */
json_t *evidence_machine(const evidence *all);

void evidence_free(evidence *all);

#endif
