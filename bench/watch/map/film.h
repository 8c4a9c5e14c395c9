/* Reading what a checked heap recorded. */
#ifndef BENCH_WATCH_MAP_FILM_H
#define BENCH_WATCH_MAP_FILM_H

#include "bench/record/timeline.h"
#include "bench/support/scratch.h"
#include "gc/checked/film_format.h"

typedef struct film {
    scratch_file file;
    const char *bytes;
    size_t size;
    uint64_t cell_bytes;
    timeline timed; /* of the same run in the timed build; it may be empty */
} film;

/* One of the two is set. */
typedef struct film_entry {
    const gc_film_pause *pause;
    const gc_film_frame *frame;
    size_t end;
} film_entry;

bool film_create(film *self, gc_film_order order, gc_error *error);
/* Once the run is over. */
bool film_load(film *self, gc_error *error);
/* `entry` starts zeroed. False at the end, or where a run that was killed left off. */
bool film_next(const film *self, film_entry *entry);
void film_close(film *self);

static inline const gc_film_cell *film_cells(const gc_film_frame *frame) {
    return (const gc_film_cell *)(frame + 1);
}

/* The timed run reports the pauses of its measured region alone. Gives the number of the film's pause that
 * is the first of those; false if the two runs did not pause alike. */
bool film_find_timed_pauses(const film *self, size_t *first);
/* Takes lengths from another timed run, for as long as that pauses alike. */
void film_keep_shorter_pauses(film *self, const timeline *again);

#endif
