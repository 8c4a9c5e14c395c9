/* What is shown: for each collector, a panel of frames that are drawn and worded already. The map and the
 * view of objects both make one, and the page only plays it. */
#ifndef BENCH_WATCH_MOVIE_H
#define BENCH_WATCH_MOVIE_H

#include "bench/run/subject/choice.h"
#include "gc/checked/film_format.h"
#include "workloads/containers/array.h"

#include <stdio.h>

enum { MOVIE_MAX_PANELS = 24, MOVIE_TIMELINE_COLUMNS = 192 };

typedef enum movie_view { VIEW_MAP, VIEW_OBJECTS } movie_view;

typedef struct heap_figures {
    uint64_t live, copied, dead, free; /* bytes; `copied` is part of `live` */
} heap_figures;

/* It owns its strings. */
typedef struct movie_frame {
    uint64_t at;   /* bytes allocated; in the view of objects, operations done */
    uint64_t rank; /* sampling keeps the multiples of a power of two, so 0 is always kept */
    bool is_pause_edge, is_worth_a_still;
    heap_figures figures;
    char *sentence; /* plain text */
    char *drawing;  /* SVG elements */
    char *cells;    /* of a map: see map/cells.h */
} movie_frame;

/* The pauses that fall in one column of the timeline. */
typedef struct pause_column {
    uint64_t count, highest;
    gc_cause cause; /* of the highest */
} pause_column;

typedef struct movie_panel {
    const collector_choice *collector;
    int width, height; /* of its drawings */
    ARRAY(movie_frame) frames;
    pause_column columns[MOVIE_TIMELINE_COLUMNS];
    uint64_t pauses, copied_bytes;
    char *outcome;   /* of a run that did not end well; else null */
    bool has_failed; /* by more than running out of memory */
} movie_panel;

/* What the height of a pause on the timeline stands for. */
typedef enum pause_measure { PAUSES_UNMEASURED, PAUSES_BY_WORK, PAUSES_BY_TIME } pause_measure;

/* One position of the player. */
typedef struct movie_step {
    uint64_t at;
    size_t frames[MOVIE_MAX_PANELS];
} movie_step;

typedef struct movie {
    movie_view view;
    char *title, *introduction;
    text_list notes;
    movie_panel panels[MOVIE_MAX_PANELS];
    size_t panel_count;
    uint64_t end; /* of the timeline */
    pause_measure measure;

    text_list listing;   /* a small trace's lines */
    ARRAY(size_t) lines; /* for each value of `at`: its line there, from 1; or 0 */

    uint64_t stride, most_bytes;
    size_t frame_bytes; /* less than they take in the page */
    ARRAY(movie_step) steps;
} movie;

/* Takes over the frame. Frames come in order, and are sampled when there are too many for the page. */
void movie_add_frame(movie *self, movie_panel *panel, movie_frame frame);
/* `end` must be set. */
void movie_add_pause(const movie *self, movie_panel *panel, uint64_t at, gc_cause cause, uint64_t height);

/* Drops about every second frame. False if none is left that may be dropped. */
bool movie_thin(movie *self);
/* Makes the steps anew from the frames as they are. */
void movie_line_up(movie *self);
/* The step that tells most in one picture. */
size_t movie_best_step(const movie *self);
/* Where a step is, in words. The caller frees it. */
char *movie_position(const movie *self, uint64_t at);
void movie_free(movie *self);

/* "full collection", "marking step". */
const char *movie_pause_name(gc_cause cause);

/* Adds a sentence, with a blank before it, if two spaces have changed places. */
void movie_tell_of_flip(FILE *stream, const gc_film_spaces *before, const gc_film_spaces *after);

/* A stream that gathers text. */
typedef struct draft {
    FILE *stream;
    char *text;
    size_t bytes;
} draft;

FILE *draft_open(draft *self);
/* The caller frees the text. */
char *draft_close(draft *self);

#endif
