#include "bench/compare/storage/folder.h"

#include "bench/compare/storage/plan_file.h"
#include "bench/record/machine.h"
#include "bench/record/runs_file.h"
#include "bench/support/folders.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_PARENT "results"
#define TIMELINES "timelines"

bool folder_is_free(const char *directory, gc_error *error) {
    static const char *const written[] = {PLAN_FILE_NAME,    RUNS_FILE_NAME, PACKED_RUNS_FILE_NAME,
                                          MACHINE_FILE_NAME, TIMELINES,      "summary.csv",
                                          "summary.json",    "report.html",  "plots"};
    for (size_t i = 0; i < sizeof written / sizeof *written; i++)
        if (folder_has(directory, written[i]))
            return GC_FAIL(
                error, GC_ERROR_INPUT,
                "%.400s already has results (%s), which are never overwritten; give another --out%s",
                directory, written[i], i == 0 ? ", or add --resume to go on with them" : "");
    return true;
}

char *folder_make_dated(gc_error *error) {
    if (!folder_make(DEFAULT_PARENT, error)) return NULL;
    const time_t now = time(NULL);
    char stem[64];
    strftime(stem, sizeof stem, DEFAULT_PARENT "/%Y%m%d-%H%M%S", localtime(&now));
    for (unsigned number = 1;; number++) {
        char *path = number == 1 ? text_copy(stem) : text_format("%s-%u", stem, number);
        if (mkdir(path, 0777) == 0) return path;
        const int cause = errno;
        free(path);
        if (cause == EEXIST) continue;
        gc_error_set(error, GC_ERROR_INPUT, "cannot make %s: %s; give another --out", stem, strerror(cause));
        return NULL;
    }
}

static bool lock(results_folder *folder, gc_error *error) {
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "cannot open %s: %s", folder->path, strerror(errno));
    /* Some network file systems have no locks, which is no reason to stop. */
    return flock(folder->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           GC_FAIL(error, GC_ERROR_INPUT, "another comparison is writing to %s", folder->path);
}

/* Makes what is missing, as after a kill, or where side files were deleted to make room. */
static bool furnish(const results_folder *folder, gc_error *error) {
    if (mkdirat(folder->descriptor, TIMELINES, 0777) != 0 && errno != EEXIST)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot make %s/" TIMELINES ": %s", folder->path,
                       strerror(errno));
    const bool described =
        folder_has(folder->path, RUNS_FILE_NAME) && folder_has(folder->path, MACHINE_FILE_NAME);
    return described || machine_file_write(folder->path, error);
}

bool folder_begin(results_folder *folder, const char *directory, const plan *made, gc_error *error) {
    *folder = (results_folder){.path = directory ? text_copy(directory) : folder_make_dated(error),
                               .descriptor = -1};
    /* The plan comes first: a folder that has it can be resumed, and one that lacks it is still free. */
    return folder->path && folder_make(folder->path, error) && lock(folder, error) &&
           folder_is_free(folder->path, error) && plan_file_write(made, folder->path, error) &&
           furnish(folder, error);
}

/* What a kill left half written. */
static void remove_partial_timelines(const results_folder *folder) {
    char *path = text_format("%s/" TIMELINES, folder->path);
    DIR *files = opendir(path);
    free(path);
    if (!files) return;
    for (const struct dirent *file; (file = readdir(files));)
        if (strstr(file->d_name, TIMELINE_SUFFIX ".partial-")) unlinkat(dirfd(files), file->d_name, 0);
    closedir(files);
}

bool folder_reopen(results_folder *folder, const char *directory, gc_error *error) {
    *folder = (results_folder){.path = text_copy(directory), .descriptor = -1};
    if (!lock(folder, error)) return false;
    remove_partial_timelines(folder);
    return furnish(folder, error);
}

void folder_close(results_folder *folder) {
    if (folder->path && folder->descriptor >= 0) close(folder->descriptor);
    free(folder->path);
    *folder = (results_folder){0};
}

bool folder_save(const results_folder *folder, const planned_run *run, run_record *record,
                 const timeline *line, gc_error *error) {
    if (line->wall_ns == 0) return runs_file_append(folder->path, record, error);
    /* Numbers, as a workload's name may be any path. */
    record->pauses.file = text_format(TIMELINES "/w%zu-c%zu-h%zu-r%" PRIu64 TIMELINE_SUFFIX, run->workload,
                                      run->collector, run->heap, run->repeat);
    char *path = text_format("%s/%s", folder->path, record->pauses.file);
    const bool saved = timeline_write(line, path, error) && runs_file_append(folder->path, record, error);
    if (!saved) unlink(path);
    free(path);
    return saved;
}
