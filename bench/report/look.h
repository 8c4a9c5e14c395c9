/* Each collector's one colour, marker and dash. The marker and the dash tell collectors apart without the
 * colour. */
#ifndef BENCH_REPORT_LOOK_H
#define BENCH_REPORT_LOOK_H

#include "bench/analysis/summary.h"

#include <stdio.h>

typedef struct look {
    unsigned colour;  /* 0xRRGGBB */
    int marker;       /* gnuplot's point type in SVG, 1 to 15 */
    int dash;         /* gnuplot's dash type; 1 is solid */
    const char *name; /* of its collector; null for what belongs to none */
    size_t owner;     /* that collector's index */
    /* A line through a swept setting belongs to several. */
    const size_t *more_owners;
    size_t more_count;
} look;

typedef struct palette {
    const summary_collector *collectors;
    look *looks;
} palette;

/* A built-in collector has the same look in every report. Further settings of one, and unknown collectors,
 * take looks that this report does not use. */
palette palette_of(const summary *results);
void palette_free(palette *looks);

/* A neutral look for null. */
look palette_look(const palette *looks, const summary_collector *collector);

/* By which a page shows it only while its collector is picked: "c c3", or "" for nobody's. The caller frees
 * it. */
char *look_classes(look style);

/* The marker as a small inline SVG. */
void look_write_marker(FILE *stream, look style);

#endif
