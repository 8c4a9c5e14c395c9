/* What a page must know of each thing that a script has gnuplot plot: whose it is, and what it says. */
#ifndef BENCH_REPORT_CHART_MARKS_H
#define BENCH_REPORT_CHART_MARKS_H

#include "bench/report/chart/chart.h"

typedef struct mark {
    char *classes;  /* those of look_classes */
    char *tip;      /* for the whole; or null */
    text_list tips; /* for each marker in turn; or none */
    /* The strip of the picture, in pixels, that a page closes up when it hides the mark; or both 0. */
    double top, bottom;
    double key_x; /* where it begins, if it is an entry of the key, whose strip it shares; or 0 */
} mark;

typedef struct mark_list {
    mark *items; /* in the order of plotting */
    size_t count;
} mark_list;

/* The pointer lasts until the next is added. */
mark *marks_add(mark_list *list, look style);
void marks_free(mark_list *list);

/* Every how many points of a layer have a marker; 0 for a layer with none. */
size_t layer_marker_stride(const layer *marks);
/* Gives `told` the layer's values and intervals. */
void mark_tell(mark *told, const panel *frame, const layer *marks);

#endif
