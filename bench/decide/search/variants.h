/* Other settings of a collector that are worth a try. They follow from its table of settings alone, so a new
 * collector is tuned with no change here. */
#ifndef BENCH_DECIDE_SEARCH_VARIANTS_H
#define BENCH_DECIDE_SEARCH_VARIANTS_H

#include "bench/support/text.h"

#include <gclab/heap.h>

typedef enum stride { STRIDE_COARSE, STRIDE_FINE } stride;

/* Each differs from `named` in one setting, and spells out only what is not the default. None has more
 * threads in a pause than there are cores. */
text_list variants_of(const char *named, uint64_t heap_bytes, uint64_t cores, stride how_far);

/* The collector as it is first tried: with its defaults, but with a worker for each core if it is parallel.
 * The caller frees it. */
char *variant_for_cores(const gc_collector *collector, uint64_t cores);

/* How many settings `named` spells out. */
size_t variant_setting_count(const char *named);

/* Whether the two name one collector, whatever its settings. */
bool variants_are_kin(const char *a, const char *b);

#endif
