/* The points that one stage of a search measures. */
#ifndef BENCH_DECIDE_SEARCH_FIELD_H
#define BENCH_DECIDE_SEARCH_FIELD_H

#include <gclab/heap.h>

typedef struct entrant {
    char *collector; /* NAME[:key=value,...] */
    uint64_t heap_bytes;
} entrant;

/* Starts zeroed. */
typedef struct field {
    entrant *entrants;
    size_t count;
} field;

/* Does nothing if it is there already. */
void field_add(field *points, const char *collector, uint64_t heap_bytes);
void field_free(field *points);

enum { LADDER_MOST = 5 };
/* Below this many times the live data most collectors thrash, and none is at its best. */
#define LADDER_TIGHT_MULTIPLE 1.5

/* Heap sizes, falling from the largest. */
typedef struct ladder {
    uint64_t bytes[LADDER_MOST];
    size_t count;
} ladder;

/* Up to `most` heaps from `budget_bytes` down to a tight one, evenly spaced in their logarithms. */
ladder ladder_below(uint64_t budget_bytes, uint64_t live_bytes, size_t most);

/* Up, to four binary digits: a size that a person would type. */
uint64_t ladder_round(double bytes);

#endif
