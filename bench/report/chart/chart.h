/* What a plot shows, with nothing of how gnuplot draws it. A chart is a column of panels. A panel has two
 * axes, layers of points, and captions. A pointer to a part lasts until the next part of its kind is added.
 */
#ifndef BENCH_REPORT_CHART_CHART_H
#define BENCH_REPORT_CHART_CHART_H

#include "bench/report/chart/axis.h"
#include "bench/report/look.h"

typedef enum layer_form {
    LAYER_LINE,         /* markers joined by a line, with intervals in y */
    LAYER_MARKED_CURVE, /* a line with a marker at every few points, and no gap */
    LAYER_POINTS,       /* markers alone, with intervals in y */
    LAYER_RINGED,       /* the same, each in a ring */
    LAYER_ROW_POINTS,   /* markers alone, with intervals in x */
    LAYER_CURVE,        /* a line with no markers */
    LAYER_GUIDE,        /* a thin line: a model or a limit, which does not widen the axes */
    LAYER_STEMS,        /* a stroke from the bottom up to each point */
    LAYER_AREA,         /* filled between y and `low`, which is the same for all points */
    LAYER_PALE_AREA,
} layer_form;

typedef struct chart_point {
    double x, y, low, high;
} chart_point;

typedef struct layer {
    layer_form form;
    look style;
    char *name;       /* for the key; or null */
    char *tip;        /* what pointing at it says, in place of each marker's value; or null */
    text_list places; /* each point's x in words, where the axis cannot give it; or none */
    double nudge;     /* it is drawn at x times this, so that intervals at one x can be told apart */
    chart_point *points;
    size_t point_count;
} layer;

typedef enum caption_place {
    CAPTION_LEFT,    /* of the panel, at y */
    CAPTION_RIGHT,   /* of the panel, at y */
    CAPTION_INSIDE,  /* from the left edge on, at y */
    CAPTION_FAILURE, /* the same, in the colour of alarm */
    CAPTION_ABOVE,   /* its marker, over x, in the band of runs that did not finish; the text is its tip */
} caption_place;

typedef struct caption {
    caption_place place;
    double x, y;
    look style;       /* whose it is */
    char *text, *tip; /* the second may be null */
} caption;

typedef struct panel {
    char *heading; /* in place of the y axis's title; or null */
    axis x, y;
    double height; /* in pixels */
    layer *layers;
    size_t layer_count;
    caption *captions;
    size_t caption_count;
} panel;

/* A note that names collectors: "LEAD a, b and c." A page shows only the picked names. */
typedef struct roster {
    char *lead;               /* with no names, a whole sentence that is only shown with all collectors */
    text_list names, classes; /* each name's are those of look_classes */
} roster;

typedef struct roster_list {
    roster *items;
    size_t count;
} roster_list;

typedef struct chart {
    const char *name; /* for its files; it and the next two are constants */
    const char *title;
    const char *guide; /* how to read it, for the page around it */
    char *subtitle;
    char *topic;         /* any text, which ends the title and enters the files' name; or null */
    look style;          /* whose it is, if it shows one collector */
    text_list notes;     /* under the panels, so that they stay with the picture */
    roster_list rosters; /* under the notes */
    panel *panels;
    size_t panel_count;
} chart;

panel *chart_add_panel(chart *plot, axis x, axis y, double height);
/* With its topic. The caller frees it. */
char *chart_title(const chart *plot);
/* Whether it has nothing to show. */
bool chart_is_empty(const chart *plot);
void chart_free(chart *plot);
/* Drops the rosters too. */
void chart_drop_notes(chart *plot);

/* Unless the name is there. */
void roster_add(roster *named, look style, const char *name);
/* Takes the names. Adds nothing if there are none. */
void chart_add_roster(chart *plot, const char *lead, roster named);
/* A roster that is one sentence. */
void chart_add_sentence(chart *plot, const char *sentence);
void rosters_free(roster_list *list);

bool panel_can_show(const panel *frame, const chart_point *point);
/* gnuplot warns of a layer with no point to show, so such a one is left out. */
bool panel_shows_layer(const panel *frame, const layer *marks);
/* Fits one of the panel's two axes to what it shows. `gap` is that of axis_fit. */
void panel_fit(const panel *frame, axis *line, double gap);
/* `name` may be null. */
layer *panel_add_layer(panel *frame, layer_form form, look style, const char *name);
caption *panel_add_caption(panel *frame, caption_place place, double x, double y, look style,
                           const char *text);

/* Nudges the layers that have intervals a little apart along a logarithmic x axis, whose ticks are given. */
void panel_nudge_layers(panel *frame);

bool layer_has_intervals(const layer *marks);
/* A point that is NAN, or not above 0 on a logarithmic axis, leaves a gap in its line. */
void layer_add(layer *marks, double x, double y);
void layer_add_estimate(layer *marks, double x, estimate y);
void layer_add_point(layer *marks, chart_point point);
/* Goes on with an area, as a block from x to `end_x` and from `base` to `top`. */
void layer_add_block(layer *marks, double x, double end_x, double base, double top);

/* A panel that has named rows in place of a y axis. */
panel *chart_add_rows(chart *plot, axis x);
/* Names the next row down, and returns the y of its middle. A row is 1 in y, and `row_height` pixels. */
double panel_add_row(panel *frame, look style, const char *name, double row_height);

#endif
