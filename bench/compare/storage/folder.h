/* The folder that a comparison writes into, and holds locked while it does. */
#ifndef BENCH_COMPARE_STORAGE_FOLDER_H
#define BENCH_COMPARE_STORAGE_FOLDER_H

#include "bench/compare/planning/run_plan.h"
#include "bench/support/folders.h"

typedef struct results_folder {
    char *path;
    int descriptor;
} results_folder;

/* Refuses a folder in which a comparison would overwrite something. It need not exist. */
bool folder_is_free(const char *directory, gc_error *error);

/* Makes a new one under results/, named by the time and, if that is taken, a number. The caller frees the
 * path, which is null on failure. */
char *folder_make_dated(gc_error *error);

/* Makes it if need be, and describes the experiment and the machine there. A null `directory` means a new one
 * under results/. After these two the caller closes `folder` in every case. */
bool folder_begin(results_folder *folder, const char *directory, const plan *made, gc_error *error);
bool folder_reopen(results_folder *folder, const char *directory, gc_error *error);
void folder_close(results_folder *folder);

/* Writes the timeline, if there is one, and then the record that names it, so no record lacks its file. */
bool folder_save(const results_folder *folder, const planned_run *run, run_record *record,
                 const timeline *line, gc_error *error);

#endif
