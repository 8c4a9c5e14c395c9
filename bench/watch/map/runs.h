/* The map of a whole workload. Each collector runs it twice: timed, which tells how far apart to take frames
 * and how long the pauses are, and then checked, which takes them. */
#ifndef BENCH_WATCH_MAP_RUNS_H
#define BENCH_WATCH_MAP_RUNS_H

#include "bench/run/launch/launch.h"
#include "bench/watch/movie.h"

/* Fills the panels, whose collectors are set, by the `measure` that is wished for if it can. `request` has
 * the workload, the heap and the timeout. */
bool map_record(movie *whole, run_request request, gc_error *error);

#endif
