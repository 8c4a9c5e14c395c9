/* Where each piece of a heap is drawn. It is the same in every frame: all that the run ever claimed, in order
 * of address, with each region starting a row. */
#ifndef BENCH_WATCH_MAP_LAYOUT_H
#define BENCH_WATCH_MAP_LAYOUT_H

#include "bench/watch/map/film.h"
#include "bench/watch/movie.h"

typedef struct map_place {
    uint64_t address;
    size_t position;
} map_place;

typedef struct map_layout {
    uint64_t cell_bytes; /* the film's, or a multiple where its addresses would make too many rows */
    ARRAY(map_place) places;
    size_t rows;
} map_layout;

map_layout map_layout_make(const film *source);
void map_layout_free(map_layout *layout);
int map_layout_height(const map_layout *layout);

/* Sets a frame's figures, cells and drawing. Null gives an empty heap. */
void map_layout_draw(const map_layout *layout, const gc_film_frame *taken, movie_frame *frame);

#endif
