/* What a folder's plan.json asked for, as far as an analysis needs it, and which of that the folder lacks. */
#ifndef BENCH_ANALYSIS_CELLS_INTENT_H
#define BENCH_ANALYSIS_CELLS_INTENT_H

#include "bench/record/record.h"

#define PLAN_FILE_NAME "plan.json"

enum { PLAN_FORMAT_VERSION = 2 };

/* All zeros for a folder of records with no plan. */
typedef struct folder_intent {
    json_t *json;
    json_t *cells; /* this shard's: {workload: {collector: [bytes or "auto"...]}}, in the order given */
    const char *baseline; /* or null */
    uint64_t repeats;
    double precision; /* 0 where every cell gets `repeats` rounds and no more */
} folder_intent;

/* `records` are the folder's. A folder with no plan is no failure. After a failure `intent` is all zeros. */
bool intent_read(const char *directory, const run_record *records, size_t count, folder_intent *intent,
                 gc_error *error);
void intent_free(folder_intent *intent);

/* A sentence, which the caller frees, on the planned runs that have no record; null if all have one. Rounds
 * that are added for precision are not planned. */
char *intent_missing_runs(const folder_intent *intent, const char *directory, const run_record *records,
                          size_t count);

/* The command that goes on with the folder's comparison, as a shell reads it. The caller frees it. */
char *intent_resume_command(const char *directory);

/* A file's name need not be UTF-8, as a JSON string must, so a plan keeps such a name as an array of its
 * bytes. The caller frees the name. */
json_t *intent_name_to_json(const char *name);
char *intent_name_from_json(const json_t *json);

#endif
