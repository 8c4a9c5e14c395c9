/* The folders that a search leaves inside its own, which holds the last stage. */
#ifndef BENCH_DECIDE_SEARCH_FOLDER_H
#define BENCH_DECIDE_SEARCH_FOLDER_H

#include "bench/decide/advice.h"

typedef enum search_stage { SEARCH_SCREENING, SEARCH_TUNING, SEARCH_FINE_TUNING, SEARCH_FINAL } search_stage;

/* "screening", "tuning" and so on. */
const char *search_stage_name(search_stage which);

/* The caller frees it. */
char *search_stage_folder(const char *search_folder, search_stage which);

/* What was known after the stage: its own runs and, if it was cut short and so may lack any point, those of
 * the stages before it too. */
bool search_stage_evidence(const char *search_folder, search_stage which, summary *known, gc_error *error);

/* If a search left `folder`, rules out each collector that it dropped, for the reason that the last stage to
 * have it gives. */
void search_add_dropped(const char *folder, advice *given);

#endif
