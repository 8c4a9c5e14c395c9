#include "bench/decide/search/field.h"

#include "bench/run/subject/heap_size.h"
#include "bench/support/memory.h"
#include "bench/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Heaps that are closer than this differ by less than the noise. */
static const double LEAST_STEP = 1.4;

void field_add(field *points, const char *collector, uint64_t heap_bytes) {
    for (size_t i = 0; i < points->count; i++)
        if (points->entrants[i].heap_bytes == heap_bytes &&
            strcmp(points->entrants[i].collector, collector) == 0)
            return;
    points->entrants = memory_resized(points->entrants, points->count + 1, sizeof *points->entrants);
    points->entrants[points->count++] = (entrant){text_copy(collector), heap_bytes};
}

void field_free(field *points) {
    for (size_t i = 0; i < points->count; i++) free(points->entrants[i].collector);
    free(points->entrants);
    *points = (field){0};
}

uint64_t ladder_round(double bytes) {
    const double unit = exp2(floor(log2(bytes)) - 3);
    return (uint64_t)(ceil(bytes / unit) * unit);
}

ladder ladder_below(uint64_t budget_bytes, uint64_t live_bytes, size_t most) {
    ladder heaps = {{budget_bytes}, 1};
    const double span =
        (double)budget_bytes / fmax(LADDER_TIGHT_MULTIPLE * (double)live_bytes, HEAP_SIZE_SMALLEST);
    const double steps = fmin((double)most - 1, floor(log(span) / log(LEAST_STEP)));
    for (; (double)heaps.count <= steps && heaps.count < LADDER_MOST; heaps.count++)
        heaps.bytes[heaps.count] =
            ladder_round((double)budget_bytes / pow(span, (double)heaps.count / steps));
    return heaps;
}
