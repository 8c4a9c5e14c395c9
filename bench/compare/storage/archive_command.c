/* gclab archive: a small copy of a folder of results, which gives the same report. */
#include "bench/analysis/cells/kept_figures.h"
#include "bench/record/machine.h"
#include "bench/record/packed_file.h"
#include "bench/support/folders.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "workloads/io/atomic_file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static bool write_plain(const char *path, const char *bytes, size_t size, gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    fwrite(bytes, 1, size, file.stream);
    return atomic_file_commit(&file, error);
}

typedef bool file_writer(const char *path, const char *bytes, size_t size, gc_error *error);

/* Frees `from`. */
static bool copy(char *from, const char *folder, const char *name, file_writer *writer, gc_error *error) {
    size_t size;
    char *bytes = packed_file_read(from, &size, error), *to = text_format("%s/%s", folder, name);
    const bool copied = bytes && writer(to, bytes, size, error);
    free(to);
    free(bytes);
    free(from);
    return copied;
}

static bool copy_if_there(const char *source, const char *folder, const char *name, gc_error *error) {
    return !folder_has(source, name) ||
           copy(text_format("%s/%s", source, name), folder, name, write_plain, error);
}

static bool fill(const summary *results, const char *folder, gc_error *error) {
    const char *source = results->directories.items[0];
    return folder_make(folder, error) &&
           copy(runs_file_path(source), folder, PACKED_RUNS_FILE_NAME, packed_file_write, error) &&
           copy_if_there(source, folder, PLAN_FILE_NAME, error) &&
           copy_if_there(source, folder, MACHINE_FILE_NAME, error) &&
           kept_figures_write(results, folder, error);
}

/* It is made aside and then renamed, so that it appears whole or not at all. */
static bool write_archive(const summary *results, const char *output, gc_error *error) {
    char *path = text_copy(output);
    const char *parent = dirname(path);
    char *aside = folder_make(parent, error) ? folder_make_unique(parent, ".gclab-archive", error) : NULL;
    free(path);
    if (!aside) return false;
    char *made = text_format("%s/made", aside);
    const bool written = fill(results, made, error) &&
                         (rename(made, output) == 0 || file_fail("make the folder", output, errno, error));
    folder_remove(aside);
    free(made);
    free(aside);
    return written;
}

static exit_status archive(const summary *results, const char *source, const char *output) {
    if (results->directories.count > 1)
        return message_usage("%.400s holds %zu comparisons; archive each by itself", source,
                             results->directories.count);
    for (size_t i = 0; i < results->warnings.count; i++) message_warning("%s", results->warnings.items[i]);
    gc_error error;
    return write_archive(results, output, &error) ? EXIT_DONE : message_error(&error);
}

static int run(int argc, char **argv) {
    const char *output = NULL;
    const option_spec options[] = {{.name = "out", .letter = 'o', .text = &output}, {0}};
    operands folders;
    gc_error error;
    if (!options_parse(argc, argv, options, &folders, &error)) return (int)message_error(&error);
    if (folders.count != 1 || !output || !*output)
        return (int)message_usage(
            "archive needs one folder of results and a new one: gclab archive DIR --out NEW");
    if (access(output, F_OK) == 0)
        return (int)message_usage("%.400s exists already, and is never overwritten; give another --out",
                                  output);
    summary results;
    if (!summary_load((const char *const *)folders.words, 1, &results, &error))
        return (int)message_error(&error);
    const exit_status status = archive(&results, folders.words[0], output);
    summary_free(&results);
    return (int)status;
}

const command archive_command = {
    .name = "archive",
    .summary = "copy results into a small folder that gives the same report",
    .help =
        "usage: gclab archive DIR --out NEW\n"
        "\n"
        "Copies a comparison's records, compressed, with its plan and its machine. The pause logs of single\n"
        "runs are left out, and the figures that a report takes from them are kept in their place. report,\n"
        "advise and diff read NEW as they read DIR, which is not changed.\n"
        "\n"
        "  -o, --out NEW   the folder to make, which must not exist\n",
    .run = run,
};
