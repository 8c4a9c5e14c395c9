/* An axis's range and its labelled ticks. They are chosen here and not by gnuplot, so that each tick has its
 * own unit. */
#ifndef BENCH_REPORT_CHART_AXIS_H
#define BENCH_REPORT_CHART_AXIS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum axis_unit { AXIS_NUMBER, AXIS_NANOSECONDS, AXIS_BYTES, AXIS_SHARE, AXIS_BARE } axis_unit;

enum { AXIS_MOST_TICKS = 24 };

typedef struct axis_tick {
    double at;
    char text[32], below[32];
} axis_tick;

typedef struct axis {
    const char *title; /* or null */
    axis_unit unit;
    bool log;
    double from, to;                  /* left equal, they are fitted to the data; a linear axis then has 0 */
    axis_tick ticks[AXIS_MOST_TICKS]; /* left empty, round ones are chosen */
    size_t tick_count;
} axis;

/* In rising order. The texts are gclab's own, never a user's. Ticks past the most are dropped. */
void axis_add_tick(axis *line, double at, const char *text, const char *below);

/* Settles the range and the ticks, for data from `least` to `most` (NAN if there is none). No two ticks that
 * it chooses are closer than `gap`, a share of the axis's length. */
void axis_fit(axis *line, double least, double most, double gap);

/* Whether the value has a place on such an axis at all. */
bool axis_can_show(const axis *line, double value);

/* 0 at `from`, and 1 at `to`. */
double axis_share(const axis *line, double value);

#endif
