/* Other settings of a collector that are worth a try. They follow from its table of settings alone, so a new
 * collector is tuned with no change here. */
#ifndef BENCH_DECIDE_SEARCH_VARIANTS_H
#define BENCH_DECIDE_SEARCH_VARIANTS_H

#include "bench/support/text.h"

#include <stdint.h>

typedef enum stride { STRIDE_COARSE, STRIDE_FINE } stride;

/* Each differs from `named` in one setting, and spells out only what is not the default. */
text_list variants_of(const char *named, uint64_t heap_bytes, stride how_far);

/* How many settings `named` spells out. */
size_t variant_setting_count(const char *named);

/* Whether the two name one collector, whatever its settings. */
bool variants_are_kin(const char *a, const char *b);

#endif
