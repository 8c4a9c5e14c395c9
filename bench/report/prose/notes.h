/* Sentences that say where a workload's figures come from. Table, page and plots share them. */
#ifndef BENCH_REPORT_PROSE_NOTES_H
#define BENCH_REPORT_PROSE_NOTES_H

#include "bench/analysis/summary.h"

/* On an interval that is wider than was asked. */
#define SHORT_MARK "*"

/* For a trace, what replay rests on and left out; its environment; and what is special about its rows. */
text_list workload_notes(const summary_workload *workload);

/* The source of its cache misses, with the limits of a simulation; or why there are none. */
text_list cache_notes(const summary_workload *workload);

/* "Simulated cache misses", where they are. */
const char *cache_heading(const summary_workload *workload);

/* A run of it that has cache misses; or null. */
const run_record *workload_cache_sample(const summary_workload *workload);

bool workload_lacks_pointers(const summary_workload *workload);

/* An object as "key=value, key=value", without its nulls. The caller frees it. */
char *settings_text(const json_t *settings);

/* How many threads and processors each collector had, of those that had more than one thread. */
void note_processors(const summary_workload *workload, text_list *notes);

#endif
