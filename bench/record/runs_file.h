/* DIR/runs.jsonl: one run record a line. Where there is none, DIR/runs.jsonl.zst is read. */
#ifndef BENCH_RECORD_RUNS_FILE_H
#define BENCH_RECORD_RUNS_FILE_H

#include "bench/record/record.h"
#include "bench/support/text.h"

#define RUNS_FILE_NAME "runs.jsonl"
#define PACKED_RUNS_FILE_NAME "runs.jsonl.zst"

typedef struct record_list {
    run_record *records;
    size_t count;
} record_list;

bool runs_file_exists(const char *directory);
/* As in an archive, to which no run can be added. */
bool runs_file_is_packed(const char *directory);
/* The one that would be read. The caller frees it. */
char *runs_file_path(const char *directory);
/* True also where there is none. */
bool runs_file_is_empty(const char *directory);
/* Adds the path of each folder directly in `directory` that has one, in the order of their names. */
void runs_file_add_subfolders(const char *directory, text_list *folders);

/* Adds the records of `directory` to `list`, which starts zeroed and is freed by the caller in every case.
 * A cut last line is dropped with a warning. Other damage, or a newer version, is refused with its line. */
bool runs_file_read(const char *directory, record_list *list, gc_error *error);

/* Appends one line, making the file if need be. It first removes a cut last line, and a write that fails
 * leaves only whole lines. */
bool runs_file_append(const char *directory, const run_record *record, gc_error *error);

/* Moves `record` into the list, and leaves it empty. */
void record_list_add(record_list *list, run_record *record);
void record_list_free(record_list *list);

#endif
