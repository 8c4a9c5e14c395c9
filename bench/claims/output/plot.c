#include "bench/claims/output/plot.h"

#include "bench/claims/output/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_PIXELS = 26, TWO_LINES = 36 /* characters */ };
enum { RANGE_COLOUR = 0xa6dbc0, HOLLOW_CIRCLE = 6, CIRCLE = 7, TRIANGLE = 11, DIAMOND = 13 };

/* An interval wider than this factor may be cut at the edge, so that it does not squeeze the other rows. */
static const double WIDEST_INTERVAL = 4;

const unsigned outcome_colours[OUTCOMES] = {[OUTCOME_UNTESTED] = 0x566070,
                                            [OUTCOME_HOLDS] = 0x00734f,
                                            [OUTCOME_FAILS] = 0xb3261e,
                                            [OUTCOME_TOO_CLOSE] = 0x946200};

static look look_of(outcome result) {
    static const int markers[OUTCOMES] = {[OUTCOME_UNTESTED] = HOLLOW_CIRCLE,
                                          [OUTCOME_HOLDS] = CIRCLE,
                                          [OUTCOME_FAILS] = TRIANGLE,
                                          [OUTCOME_TOO_CLOSE] = DIAMOND};
    return (look){outcome_colours[result], markers[result], 1};
}

/* With several means, the workloads behind them are left to the table. */
static bool is_drawn(const ruling *made, const ruling_row *row) {
    return row->decides || made->deciding == 1;
}

static axis axis_of(const ruling *made) {
    const claim_part *part = made->part;
    double least = part->above > 0 ? part->above : part->below, most = fmax(part->above, part->below);
    FOR_EACH_IN (row, made->rows, made->row_count)
        if (is_drawn(made, row)) {
            least = fmin(least, fmax(row->figure.low, row->figure.value / WIDEST_INTERVAL));
            most = fmax(most, fmin(row->figure.high, row->figure.value * WIDEST_INTERVAL));
        }
    if (!part_is_ratio(part) && part->measure->unit == AXIS_SHARE) return (axis){NULL, AXIS_SHARE, .to = 1};
    if (!part_is_ratio(part)) return (axis){.to = 1.1 * most};
    if (least > 0 && most > 8 * least) return (axis){.log = true, .from = least / 1.5, .to = most * 1.5};
    const double margin = fmax(0.15 * (most - least), 0.003);
    return (axis){.from = fmax(0, least - margin), .to = most + margin};
}

/* A workload's settings are shown only where they tell it from another row's. */
static int name_length(const ruling *made, const char *workload) {
    const size_t length = strcspn(workload, ":");
    FOR_EACH_IN (row, made->rows, made->row_count)
        if (row->workload && strcmp(row->workload, workload) != 0 &&
            strncmp(row->workload, workload, length + 1) == 0)
            return (int)strlen(workload);
    return (int)length;
}

static char *row_label(const ruling *made, const ruling_row *row) {
    const char *last = made->rows[made->row_count - 1].rival;
    const bool rivals_differ = last && strcmp(made->rows->rival, last) != 0;
    if (!row->workload)
        return rivals_differ ? text_format("over %s", row->rival) : text_copy("geometric mean");
    return text_format("%.*s%s%s", name_length(made, row->workload), row->workload,
                       rivals_differ ? ", over " : "", rivals_differ ? row->rival : "");
}

static void add_panel(chart *plot, const ruling *made) {
    const claim_part *part = made->part;
    panel *frame = chart_add_rows(plot, axis_of(made));
    frame->heading = text_format("%s: %s. %s%s.", part->statement, outcome_words[made->outcome],
                                 part_is_ratio(part) ? "Ratio of " : "The ", part->measure->name);
    panel_add_layer(frame, LAYER_PALE_AREA, (look){RANGE_COLOUR}, NULL);
    FOR_EACH_IN (row, made->rows, made->row_count) {
        if (!is_drawn(made, row)) continue;
        char *label = row_label(made, row);
        const double y =
            panel_add_row(frame, (look){0}, label, strlen(label) > TWO_LINES ? 1.6 * ROW_PIXELS : ROW_PIXELS);
        layer *point = panel_add_layer(frame, LAYER_ROW_POINTS, look_of(row->outcome), NULL);
        layer_add_point(point, (chart_point){row->figure.value, y, row->figure.low, row->figure.high});
        point->tip = row_figure_words(part, row);
        panel_add_caption(frame, CAPTION_RIGHT, NAN, y, (look){0}, show_figure(part, row->figure.value).text);
        free(label);
    }
    layer_add_block(frame->layers, fmax(part->above, frame->x.from),
                    part->below > 0 ? part->below : frame->x.to, frame->y.from, 0);
}

chart plot_hearing(const hearing *heard) {
    chart plot = {"claim", heard->claim->title, "", text_copy(heard->claim->source)};
    for (size_t i = 0; i < heard->count; i++)
        if (heard->rulings[i].outcome != OUTCOME_UNTESTED) add_panel(&plot, &heard->rulings[i]);
    text_list_add(&plot.notes,
                  "Shaded: the range in which the claim holds, fixed in advance. Lines are intervals; "
                  "one that meets the edge goes on. A filled circle is in range, a triangle is out of range, "
                  "and a diamond is too close to tell. A hollow circle counts only through its mean.");
    return plot;
}
