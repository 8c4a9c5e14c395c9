/* The file in which a checked heap records itself for `gclab watch`. Both ends come from one build, so they
 * share plain structs: a gc_film_order, and then any number of pauses and frames, each in one write. */
#ifndef GC_CHECKED_FILM_FORMAT_H
#define GC_CHECKED_FILM_FORMAT_H

#include <gclab/heap.h>

/* It holds the file's path. */
#define GC_FILM_VARIABLE "GCLAB_FILM"

/* The clock is the bytes that the program has allocated, so it is the same under every collector. */
typedef struct gc_film_order {
    uint64_t cell_bytes;  /* a power of two */
    uint64_t tick_bytes;  /* between the frames that every collector has */
    uint64_t ticks;       /* after so many, and every quarter as many more, that distance doubles */
    uint64_t pause_ticks; /* the least distance between two collections of one cause that get frames */
    uint64_t exit_status; /* with which the process ends if it cannot write the film */
} gc_film_order;

typedef enum gc_film_kind {
    GC_FILM_PAUSE,   /* a gc_film_pause; the others are frames */
    GC_FILM_TICK,    /* at a regular point of allocation */
    GC_FILM_BEFORE,  /* as a collection begins */
    GC_FILM_AFTER,   /* just after the record of its pause */
    GC_FILM_REFUSED, /* an allocation has failed */
} gc_film_kind;

typedef struct gc_film_pause {
    gc_film_kind kind;
    uint64_t clock;
    gc_pause pause;
    uint64_t traced_bytes, copied_bytes, swept_bytes;
} gc_film_pause;

/* `copied` is part of `live`, and `live` of `held`. The rest of `held` is dead, and the rest of `claimed`
 * free. */
typedef struct gc_film_bytes {
    uint64_t copied, live, held, claimed;
} gc_film_bytes;

typedef struct gc_film_cell {
    uint64_t address;
    gc_film_bytes bytes;
} gc_film_cell;

enum { GC_FILM_MAX_SPACES = 16, GC_FILM_NAME_BYTES = 32 };

typedef struct gc_film_space {
    uint64_t start, end;
    uint64_t region; /* where the region that it lies in starts */
    char name[GC_FILM_NAME_BYTES];
} gc_film_space;

/* In order of address. */
typedef struct gc_film_spaces {
    uint64_t count;
    gc_film_space each[GC_FILM_MAX_SPACES];
} gc_film_spaces;

/* Its cells follow it. */
typedef struct gc_film_frame {
    gc_film_kind kind;
    uint64_t clock;
    uint64_t refused_bytes;
    gc_film_spaces spaces;
    uint64_t cell_count;
} gc_film_frame;

#endif
