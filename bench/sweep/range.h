/* The values that one item of a swept setting stands for: 1M, 256K..64M, 1M..8M+1M or 1K..1Gx4. A range is
 * counted without being listed. */
#ifndef BENCH_SWEEP_RANGE_H
#define BENCH_SWEEP_RANGE_H

#include <gclab/settings.h>

typedef struct sweep_range {
    const gc_setting *setting;
    char word[GC_SETTING_TEXT_BYTES]; /* a choice, or auto; empty for numbers */
    long double first, step;
    bool multiplies;
    double count;
} sweep_range;

/* `owner` is what messages call the thing being set. */
bool range_parse(const gc_setting *setting, const char *owner, const char *text, sweep_range *range,
                 gc_error *error);

/* The same text for every spelling of a value. The caller frees it. */
char *range_value(const sweep_range *range, size_t index);

#endif
