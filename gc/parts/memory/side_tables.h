/* The collector's own data, which lies beside the objects and is charged to the same budget.
 *
 * A table has addresses for the largest heap, so it never moves. It is charged, and touched, in the
 * proportion that the present heap bears to the largest. In a fixed heap that is all of it. */
#ifndef GC_PARTS_MEMORY_SIDE_TABLES_H
#define GC_PARTS_MEMORY_SIDE_TABLES_H

#include <gclab/value.h>

enum { GC_MAX_TABLES = 32 };

typedef struct gc_budget gc_budget;

/* Tells a list's owner the bytes that it now has. Returns how many it keeps, which is more if it must. */
typedef size_t gc_list_fitter(void *owner, size_t bytes);

typedef struct gc_table {
    char *start;
    size_t most_bytes;
    gc_list_fitter *fit; /* null unless it is a list */
    void *owner;
} gc_table;

typedef struct gc_side_tables {
    char *lowest; /* they fill the budget's mapping from its end */
    gc_table tables[GC_MAX_TABLES];
    size_t count;
    size_t most_bytes, charged_bytes; /* of all in `tables` */
    size_t untrimmed, trimmed_bytes;  /* how many tables are still to be trimmed, and how far the last is */
} gc_side_tables;

/* Each returns zeroed memory, or null if the budget cannot hold it. */

/* Of one size, whatever the heap's. */
void *gc_budget_take_side(gc_budget *budget, size_t bytes);
/* With entries for addresses in the heap. Those for free pages should be zero, which takes no memory. */
void *gc_budget_take_table(gc_budget *budget, size_t most_bytes);
/* Filled from its start, and 1/`share` of the budget long. `fit` is first called at the next resizing. */
void *gc_budget_take_list(gc_budget *budget, size_t share, gc_list_fitter *fit, void *owner);

/* For when the limit has changed from `old_limit_bytes`. */
void gc_side_tables_follow_limit(gc_budget *budget, size_t old_limit_bytes);
/* Gives back a bounded piece of what a smaller heap no longer needs. False if nothing was left to look at. */
bool gc_side_tables_trim_some(gc_budget *budget);

#endif
