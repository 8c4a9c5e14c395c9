/* Which events count cache misses on which processor. docs/method.md gives the reasons. Private to this
 * folder. */
#ifndef BENCH_RUN_MISSES_FAMILIES_H
#define BENCH_RUN_MISSES_FAMILIES_H

#include "bench/record/topology.h"

/* Named as libpfm4 names it. The code is here too, since libpfm4 4.13 knows neither Alder Lake nor most Zen 4
 * models; a test holds each code against the library's. No name means that there is no such event. */
typedef struct cache_event {
    const char *name;
    uint32_t type;
    uint64_t config;
} cache_event;

/* Reads and writes are counted apart where both can be, and otherwise `together`. Where a family has only
 * `reads`, they are counted alone and never pass for all misses. */
typedef struct level_events {
    cache_event reads, writes, together;
} level_events;

typedef struct processor_family {
    const char *name;
    const char *known_as; /* patterns for the names that the kernel and libpfm4 have for it, with commas */
    level_events l1d, last_level;
} processor_family;

/* Ends with the one for any other processor, whose `known_as` is null. */
extern const processor_family PROCESSOR_FAMILIES[];

/* `x86_model` is as machine_x86_model gives it. LIBPFM_FORCE_PMU overrides both it and `cpu`. */
const processor_family *family_of(const cpu_facts *cpu, const char *x86_model);

/* The value of LIBPFM_FORCE_PMU, or null. */
const char *family_forced(void);

#endif
