#include "bench/analysis/math/cost_model.h"

#include <math.h>

/* Two constants pass through any two points, which would show nothing. */
enum { FEWEST_POINTS = 3 };

static double room_between_collections(const cost_model *model, double heap_bytes) {
    const double room = (model->shape == COST_SEMISPACE ? heap_bytes / 2 : heap_bytes) - model->live_bytes;
    return room > 0 ? room : NAN;
}

double cost_model_mark_cons(const cost_model *model, double heap_bytes) {
    return model->live_bytes / room_between_collections(model, heap_bytes);
}

double cost_model_ns_per_byte(const cost_model *model, double heap_bytes) {
    return (model->ns_per_live_byte * model->live_bytes + model->ns_per_heap_byte * heap_bytes) /
           room_between_collections(model, heap_bytes);
}

static bool has_cost(const cost_point *point) {
    return point->live_bytes > 0 && point->mark_cons > 0 && point->pause_ns_per_byte > 0;
}

static double mark_cons_error(const cost_model *model, const cost_point *points, size_t count) {
    double squares = 0;
    for (const cost_point *point = points; point < points + count; point++)
        if (has_cost(point))
            squares += pow(log(cost_model_mark_cons(model, point->heap_bytes) / point->mark_cons), 2);
    return squares;
}

/* Least squares for c1 x + c2 y = 1, where x and y are the two terms over the measured cost. */
static void fit_constants(cost_model *model, const cost_point *points, size_t count) {
    double x1 = 0, y1 = 0, xx = 0, xy = 0, yy = 0, used = 0;
    for (const cost_point *point = points; point < points + count; point++) {
        if (!has_cost(point)) continue;
        const double divisor = room_between_collections(model, point->heap_bytes) * point->pause_ns_per_byte;
        const double x = model->live_bytes / divisor, y = point->heap_bytes / divisor;
        x1 += x, y1 += y, xx += x * x, xy += x * y, yy += y * y, used++;
    }
    const double determinant = xx * yy - xy * xy;
    double c1 = (x1 * yy - y1 * xy) / determinant, c2 = (y1 * xx - x1 * xy) / determinant;
    if (model->shape == COST_SEMISPACE || !(c2 > 0)) {
        c1 = x1 / xx, c2 = 0;
    } else if (c1 < 0) {
        c1 = 0, c2 = y1 / yy;
    }
    model->ns_per_live_byte = c1;
    model->ns_per_heap_byte = c2;
    model->misfit = sqrt(fmax(0, used - c1 * x1 - c2 * y1) / used);
}

cost_model cost_model_fit(const cost_point *points, size_t count, bool moves_objects) {
    double live_total = 0, used = 0;
    for (const cost_point *point = points; point < points + count; point++)
        if (has_cost(point)) live_total += point->live_bytes, used++;
    if (used < FEWEST_POINTS) return (cost_model){.shape = COST_NONE};

    cost_model model = {.shape = COST_IN_PLACE, .live_bytes = live_total / used};
    const cost_model copying = {.shape = COST_SEMISPACE, .live_bytes = model.live_bytes};
    const double in_place_error = mark_cons_error(&model, points, count);
    if (isnan(in_place_error)) return (cost_model){.shape = COST_NONE};
    if (moves_objects && mark_cons_error(&copying, points, count) < in_place_error) model = copying;
    fit_constants(&model, points, count);
    return model;
}
