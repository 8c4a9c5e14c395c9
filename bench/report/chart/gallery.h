/* A folder of plots, each as NAME.gp and NAME.svg. They are drafts, in a folder aside, until published. */
#ifndef BENCH_REPORT_CHART_GALLERY_H
#define BENCH_REPORT_CHART_GALLERY_H

#include "bench/report/chart/marks.h"

#define GALLERY_FOLDER "plots"

typedef struct figure {
    char *name; /* only small letters, digits and hyphens */
    char *title;
    const char *guide;
    char *classes; /* of the one collector that it shows, if so */
    mark_list marks;
    roster_list rosters;
    bool drawn;
    size_t group; /* the caller's, to find its figures again */
} figure;

typedef struct gallery {
    char *folder, *drafts;
    figure *figures;
    size_t count;
    json_t *names; /* those taken, as an object's keys */
    char *trouble; /* why gnuplot did not draw them all; or null */
} gallery;

/* Makes DIRECTORY/plots. The gallery is to be closed in either case. */
bool gallery_open(gallery *plots, const char *directory, gc_error *error);
void gallery_close(gallery *plots);

/* Removes the drafts, as closing does. A signal handler may call it. */
void gallery_discard(const gallery *plots);

/* Writes the chart's script, unless it is empty, and frees the chart. The name is made from `subject`, which
 * may be any text, and the chart's own. */
bool gallery_add(gallery *plots, size_t group, const char *subject, chart plot, gc_error *error);

/* Runs gnuplot on every script. It fails only where there is no disk space for a picture; a gnuplot that is
 * missing or at fault sets `trouble`. */
bool gallery_draw(gallery *plots, gc_error *error);

/* The draft's SVG, which the caller frees; null unless gnuplot drew it to the end. */
char *gallery_read(const gallery *plots, const figure *picture);

bool gallery_publish(const gallery *plots, gc_error *error);

#endif
