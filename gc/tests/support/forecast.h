/* What the interface lets a collector do to the model's ephemerons and finalizers, and what it makes it do.
 *
 * When a collector acts is its own affair, so the model keeps two bounds. It may clear or queue what was
 * unreachable at some time, and must have where it promises to. Both functions go on with a walk that has
 * begun and been given the roots. */
#ifndef GC_TESTS_FORECAST_H
#define GC_TESTS_FORECAST_H

#include "model.h"

/* Sets may_be_cleared and may_be_queued. Only reading a weak object or the queue can make the unreachable
 * reachable again, so it is enough to call this before each such read. */
void forecast_what_may_die(model *graph);

/* Clears ephemerons and sets must_be_queued, as an exact collection does, or as counts do `by_counts`. Unless
 * `queue_is_empty`, it takes whatever may be queued for a root. Returns whether it cleared any. */
bool forecast_what_must_die(model *graph, bool by_counts, bool queue_is_empty);

/* Weak references to an object are cleared before its finalizer is queued. */
void forecast_from_queueing(model *graph, const model_finalizer *finalizer);

/* Whether the model holds an ephemeron that may have been cleared without its knowing. */
bool forecast_is_in_doubt(const model *graph);

#endif
