/* A map's cells as text, a character for each, row by row. A cell is drawn in sixths. */
#ifndef BENCH_WATCH_MAP_CELLS_H
#define BENCH_WATCH_MAP_CELLS_H

#include "gc/checked/film_format.h"

#include <stdio.h>

enum {
    MAP_COLUMNS = 64,
    MAP_CELL_PARTS = 6, /* and its width */
    MAP_ROW_HEIGHT = 8,
    MAP_LEFT = 96,
    MAP_TOP = 46,
    MAP_WIDTH = MAP_LEFT + MAP_COLUMNS * MAP_CELL_PARTS,
    MAP_NO_CELL = ' ',
};

char map_cell_code(gc_film_bytes bytes, uint64_t cell_bytes);

/* What each sixth of a cell is, as a letter: copied, live, dead, free or unclaimed. Empty for no code. */
typedef struct map_cell_parts {
    char letters[MAP_CELL_PARTS + 1];
} map_cell_parts;

map_cell_parts map_cell_parts_of(char code);

/* As SVG paths, one for each letter. The page's script draws the same from the same parts. */
void map_cells_draw(FILE *stream, const char *cells);

#endif
