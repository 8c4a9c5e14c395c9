/* The collectors, workloads and shipped traces that this gclab has. The workers describe themselves when
 * first asked, and the answers last as long as the process. */
#ifndef BENCH_RUN_SUBJECT_CATALOG_H
#define BENCH_RUN_SUBJECT_CATALOG_H

#include "bench/support/text.h"

#include <gclab/heap.h>

#include <jansson.h>

typedef struct catalog_workload {
    const char *name;
    const char *summary;
    const char *tiny_settings;
    const gc_setting *settings;
    const char *scheme_path; /* of a shipped program; null for a workload that the workers have */
    unsigned version;
    bool gives_free_hints;
} catalog_workload;

/* In the order of the build files. */
const text_list *catalog_collector_names(void);
/* The built-in workloads, and then the shipped programs; null where no worker answers. */
const text_list *catalog_workload_names(gc_error *error);
/* Names such as "jq", by which a shipped trace is named as a workload. */
const text_list *catalog_trace_names(void);

/* These two return null for an unknown name, or where no worker answers. */
const gc_collector *catalog_collector(const char *name, gc_error *error);
const catalog_workload *catalog_find_workload(const char *name, gc_error *error);
/* The caller frees it. Null where no shipped trace has the name. */
char *catalog_trace_path(const char *name);
/* One line, which the caller frees. */
char *catalog_trace_summary(const char *name);

/* Borrowed references to what `list --json` shows, or null. */
json_t *catalog_collector_json(const char *name, gc_error *error);
json_t *catalog_workloads_json(gc_error *error);

/* The name of the collector's build that has these settings, or null. */
const char *catalog_build_for(const gc_collector *collector, const gc_settings *settings, gc_error *error);
/* A build whose worker can answer for the workloads, or null. */
const char *catalog_any_build(gc_error *error);

#endif
