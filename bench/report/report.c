#include "bench/report/report.h"

#include "bench/report/edition.h"
#include "bench/report/export.h"
#include "bench/report/html/html.h"
#include "bench/support/message.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_NAME "report.html"

static bool write_files(const summary *results, edition *files, gc_error *error) {
    FILE *csv = edition_add(files, "summary.csv", error);
    FILE *json = csv ? edition_add(files, "summary.json", error) : NULL;
    FILE *html = json ? edition_add(files, PAGE_NAME, error) : NULL;
    if (!html) return false;
    export_csv(results, csv);
    export_json(results, json);
    html_write(results, &files->plots, html);
    return true;
}

bool report_write(const summary *results, const char *directory, gc_error *error) {
    edition files;
    const bool written = edition_open(&files, directory, error) &&
                         html_add_plots(results, &files.plots, error) && gallery_draw(&files.plots, error) &&
                         write_files(results, &files, error) && edition_publish(&files, error);
    if (written && files.plots.trouble) message_warning("%s", files.plots.trouble);
    edition_close(&files);
    return written;
}

exit_status report_folders(const char *const *directories, size_t count, const char *output_directory) {
    summary results;
    gc_error error;
    if (!summary_load(directories, count, &results, &error)) return message_error(&error);
    /* The files come first, as a reader that closes standard output ends this process. */
    const bool written = report_write(&results, output_directory, &error);
    report_print_table(&results, stdout);
    if (written) {
        char *place = text_printable(output_directory);
        printf("\nReport: %s%s" PAGE_NAME "\n", place, strrchr(place, '\0')[-1] == '/' ? "" : "/");
        free(place);
    }
    fflush(stdout);
    for (size_t i = 0; i < results.warnings.count; i++) message_warning("%s", results.warnings.items[i]);
    summary_free(&results);
    return written ? EXIT_DONE : message_error(&error);
}
