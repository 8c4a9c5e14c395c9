/* What lies where in a checked heap, added up over cells of equal size. It asks a collector nothing but
 * `holds`, and needs the poison of the option `check`. */
#ifndef GC_CHECKED_HEAP_MAP_H
#define GC_CHECKED_HEAP_MAP_H

#include "gc/checked/checker.h"
#include "gc/checked/film_format.h"

typedef struct gc_film_cells {
    gc_film_cell *each; /* the map's, in no order */
    size_t count;
} gc_film_cells;

gc_heap_map *gc_heap_map_open(gc_heap *heap, size_t cell_bytes);
void gc_heap_map_close(gc_heap_map *map);

/* In a stop. With `finds_copies`, the program has not run since the map was last drawn, and whatever live
 * object has another address than it had then counts as copied. */
gc_film_cells gc_heap_map_draw(gc_heap_map *map, bool finds_copies);

/* In a look. An outside allocator's memory cannot be read through, so the map follows what comes and goes. */
void gc_heap_map_note_birth(gc_heap_map *map, gc_value object, gc_layout layout);
void gc_heap_map_note_free(gc_heap_map *map, gc_value object, gc_layout layout);

gc_film_spaces gc_heap_spaces(const gc_heap *heap);

#endif
