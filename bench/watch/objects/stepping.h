/* The view of objects: each collector's stepper performs a script, and its scenes become frames. */
#ifndef BENCH_WATCH_OBJECTS_STEPPING_H
#define BENCH_WATCH_OBJECTS_STEPPING_H

#include "bench/watch/movie.h"
#include "bench/watch/objects/script.h"

/* Fills the panels, whose collectors are set. A timeout of 0 is the default. */
bool objects_record(movie *whole, script *plan, uint64_t timeout_ns, gc_error *error);

#endif
