/* A film as a panel: its frames, a sentence for each, and its pauses. */
#ifndef BENCH_WATCH_MAP_PANEL_H
#define BENCH_WATCH_MAP_PANEL_H

#include "bench/watch/map/film.h"
#include "bench/watch/movie.h"

/* The movie's `end` and `measure` must be set. */
void map_panel_fill(movie *whole, movie_panel *panel, const film *source);

#endif
