/* The sweeps in a set of results, found from the records alone. A setting is swept where one collector, or
 * one workload, was run with different values of it, however those runs were asked for. */
#ifndef BENCH_SWEEP_SWEPT_H
#define BENCH_SWEEP_SWEPT_H

#include "bench/analysis/summary.h"

typedef enum sweep_subject { SWEEP_OF_COLLECTORS, SWEEP_OF_WORKLOADS, SWEEP_SUBJECTS } sweep_subject;

/* Two or more collectors, or workloads, that differ in one setting and in nothing else. */
typedef struct sweep_line {
    char *name;      /* what they share, such as "generational:remset=cards" */
    size_t *members; /* indices into the summary's collectors or workloads; numbers rise, and words follow */
    size_t count;
} sweep_line;

typedef struct swept_setting {
    sweep_subject subject;
    char *name;
    sweep_line *lines; /* none where it only ever changes together with another setting */
    size_t line_count;
} swept_setting;

/* Collectors' settings come first. */
typedef struct swept_settings {
    swept_setting *settings;
    size_t count;
} swept_settings;

swept_settings swept_settings_of(const summary *results);
void swept_settings_free(swept_settings *swept);

/* The value that a collector or a workload has, by its index; null where it has no such setting. */
json_t *swept_value(const summary *results, const swept_setting *setting, size_t member);

/* Numbers by size, and then words by the alphabet. */
int swept_value_order(const json_t *a, const json_t *b);

#endif
