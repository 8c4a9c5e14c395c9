/* The hook through which `gclab watch` follows a collection, one object at a time.
 *
 * It is a call only under -DGCLAB_WATCHED, which is given to the steppers of bench/watch and to no library
 * that is timed or installed. Elsewhere it makes no code, and its arguments are not evaluated. The shared
 * parts call it, so a collector that is made of them has nothing to add. */
#ifndef GC_CORE_WATCH_H
#define GC_CORE_WATCH_H

#include <stddef.h>

typedef enum gc_deed {
    GC_DEED_BEGINS, /* `at` is the gc_phases of a trace, and lasts until that is over */
    GC_DEED_SHADED, /* `at` is an object that has been reached, and waits to be scanned */
    GC_DEED_SCANS,  /* the slots of the object `at` are about to be visited */
    GC_DEED_MOVED,  /* the `bytes` of whole objects that were `at` have been copied `to` there */
    GC_DEED_TRACED, /* all that survives has been found, and nothing is reclaimed yet */
} gc_deed;

typedef struct gc_sighting {
    gc_deed deed;
    const void *at, *to;
    size_t bytes;
} gc_sighting;

/* Any of the collector's threads may call it. */
void gc_watch(gc_sighting sighting);

#ifdef GCLAB_WATCHED
#define GC_WATCH(...) gc_watch((gc_sighting){__VA_ARGS__})
#else
#define GC_WATCH(...) ((void)0)
#endif

#endif
