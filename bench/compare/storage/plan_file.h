/* DIR/plan.json: the experiment that a folder's records belong to, kept so that it can be resumed. */
#ifndef BENCH_COMPARE_STORAGE_PLAN_FILE_H
#define BENCH_COMPARE_STORAGE_PLAN_FILE_H

#include "bench/analysis/cells/intent.h"
#include "bench/compare/planning/run_plan.h"
#include "bench/support/text.h"

#include <jansson.h>

typedef struct plan_file {
    experiment design; /* points into the other members */
    json_t *json;
    text_list workloads, points, arguments;
    char *build_command, *input_path;
} plan_file;

bool plan_file_write(const plan *made, const char *directory, gc_error *error);

/* The caller frees `saved` in every case. */
bool plan_file_read(const char *directory, plan_file *saved, gc_error *error);
void plan_file_free(plan_file *saved);

/* Refuses, with every difference, unless all that `asked` gives is as it was saved. Limits on time
 * may differ, as they change no run. */
bool plan_file_agrees(const plan_file *saved, const experiment *asked, gc_error *error);

#endif
