/* The textbook cost of tracing, per byte allocated, with R live in a heap of H:
 *
 *   in place     (c1 R + c2 H) / (H - R)
 *   semispace    c1 R / (H/2 - R)
 *
 * With c1 = 1 and c2 = 0 these are the mark/cons ratio. */
#ifndef BENCH_ANALYSIS_MATH_COST_MODEL_H
#define BENCH_ANALYSIS_MATH_COST_MODEL_H

#include <stdbool.h>
#include <stddef.h>

typedef enum cost_shape { COST_NONE, COST_IN_PLACE, COST_SEMISPACE } cost_shape;

typedef struct cost_point {
    double heap_bytes;
    double live_bytes; /* traced by the average collection */
    double mark_cons;
    double pause_ns_per_byte; /* allocated */
} cost_point;

typedef struct cost_model {
    cost_shape shape;
    double live_bytes;       /* R */
    double ns_per_live_byte; /* c1 */
    double ns_per_heap_byte; /* c2 */
    double misfit;           /* root mean square of the relative errors */
} cost_model;

/* The shape is the one that better predicts the measured mark/cons; the constants, neither negative, have the
 * least squared relative error. COST_NONE if fewer than three points have a cost. */
cost_model cost_model_fit(const cost_point *points, size_t count, bool moves_objects);

/* NAN where the live data does not fit. */
double cost_model_mark_cons(const cost_model *model, double heap_bytes);
double cost_model_ns_per_byte(const cost_model *model, double heap_bytes);

#endif
