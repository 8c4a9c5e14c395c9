/* The events of a counters pass, named as libpfm4 names them: first those behind the cache figures, then the
 * user's. Private to this folder. */
#ifndef BENCH_RUN_MISSES_EVENTS_H
#define BENCH_RUN_MISSES_EVENTS_H

#include "bench/run/misses/families.h"
#include "bench/support/text.h"
#include "bench/worker/job.h"

typedef enum level_shape { LEVEL_UNCOUNTED, LEVEL_TOGETHER, LEVEL_READS, LEVEL_READS_AND_WRITES } level_shape;

/* Starts zeroed. */
typedef struct event_set {
    counter_list counters;
    text_list names;
    level_shape l1d, last_level;
    text_list caveats; /* what the cache figures lack, and why */
} event_set;

/* Adds the family's events that count on a loop which must miss; with null, those of the workers' core.
 * False, with the reason, where none does. */
bool event_set_add_cache(event_set *set, const processor_family *family, gc_error *reason);
/* Adds every name in `list`, or refuses the first that is unknown or cannot be counted. */
bool event_set_add_named(event_set *set, const char *list, gc_error *error);

/* Sets the record's cache figures and events from a counters pass. */
void event_set_fill_record(const event_set *set, const region_totals *totals, run_record *record);
void event_set_free(event_set *set);

#endif
