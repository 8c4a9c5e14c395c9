#include "bench/report/chart/gallery.h"

#include "bench/report/chart/script.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/process.h"
#include "bench/support/units.h"
#include "workloads/io/progress.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_SUBJECT = 48, SCRIPTS_A_PROCESS = 50, PROCESSES = 2, TIMEOUT_SECONDS = 300 };

bool gallery_open(gallery *plots, const char *directory, gc_error *error) {
    *plots = (gallery){.folder = text_format("%s/" GALLERY_FOLDER, directory),
                       .names = memory_require(json_object())};
    if (!folder_make(plots->folder, error)) return false;
    char *drafts = text_format("%s/.drafts-XXXXXX", plots->folder);
    plots->drafts = mkdtemp(drafts);
    if (plots->drafts) return true;
    file_fail("write in", plots->folder, errno, error);
    free(drafts);
    return false;
}

/* readdir allocates, which a signal handler must not. */
static void empty_folder(const char *path) {
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    struct dirent64 entries[16];
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < bytes;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    close(folder);
}

void gallery_discard(const gallery *plots) {
    /* A gnuplot that is still running may add a file meanwhile. */
    if (plots->drafts)
        for (int tries = 0; tries < 10 && rmdir(plots->drafts) != 0; tries++) empty_folder(plots->drafts);
    if (plots->folder) rmdir(plots->folder);
}

void gallery_close(gallery *plots) {
    gallery_discard(plots);
    FOR_EACH_IN (picture, plots->figures, plots->count) {
        free(picture->name);
        free(picture->title);
        free(picture->classes);
        marks_free(&picture->marks);
        rosters_free(&picture->rosters);
    }
    free(plots->figures);
    free(plots->folder);
    free(plots->drafts);
    free(plots->trouble);
    json_decref(plots->names);
}

static char *path_in(const char *folder, const figure *picture, const char *suffix) {
    return text_format("%s/%s%s", folder, picture->name, suffix);
}

/* The message has the name that the file was to get. */
static bool fail_to_write(const gallery *plots, const figure *picture, const char *suffix, int cause,
                          gc_error *error) {
    char *path = path_in(plots->folder, picture, suffix);
    file_fail("write", path, cause, error);
    free(path);
    return false;
}

/* Small letters and digits, each run of them followed by a hyphen. The caller frees it. */
static char *plain_words(const char *text) {
    char plain[LONGEST_SUBJECT + 2] = "";
    size_t length = 0;
    for (const char *next = text; *next && length < LONGEST_SUBJECT; next++) {
        if (isalnum((unsigned char)*next))
            plain[length++] = (char)tolower((unsigned char)*next);
        else if (length > 0 && plain[length - 1] != '-')
            plain[length++] = '-';
    }
    if (length > 0 && plain[length - 1] != '-') plain[length] = '-';
    return text_copy(plain);
}

static char *take_name(gallery *plots, const char *subject, const chart *plot) {
    char *start = plain_words(basename(subject)), *topic = plain_words(plot->topic ? plot->topic : "");
    char *name = text_format("%s%s%s", start, topic, plot->name);
    for (size_t number = 2; json_object_get(plots->names, name); number++) {
        free(name);
        name = text_format("%s%zu-%s%s", start, number, topic, plot->name);
    }
    json_object_set_new(plots->names, name, json_true());
    free(start);
    free(topic);
    return name;
}

static bool write_script(const gallery *plots, figure *picture, chart *plot, gc_error *error) {
    char *path = path_in(plots->drafts, picture, ".gp");
    FILE *stream = fopen(path, "we");
    bool written = stream != NULL;
    if (written) {
        picture->marks = script_write(plot, picture->name, stream);
        written = !ferror(stream);
        written &= fclose(stream) == 0;
    }
    if (!written) fail_to_write(plots, picture, ".gp", errno, error);
    free(path);
    return written;
}

bool gallery_add(gallery *plots, size_t group, const char *subject, chart plot, gc_error *error) {
    bool written = true;
    if (!chart_is_empty(&plot)) {
        plots->figures = memory_resized(plots->figures, plots->count + 1, sizeof *plots->figures);
        figure *picture = &plots->figures[plots->count++];
        *picture = (figure){take_name(plots, subject, &plot), chart_title(&plot), plot.guide,
                            look_classes(plot.style), .group = group};
        written = write_script(plots, picture, &plot, error);
        picture->rosters = plot.rosters;
        plot.rosters = (roster_list){0};
    }
    chart_free(&plot);
    return written;
}

static process *start_batch(const gallery *plots, size_t first, gc_error *error) {
    text_list argv = text_list_split("gnuplot,--default-settings");
    for (size_t i = first; i < plots->count && i < first + SCRIPTS_A_PROCESS; i++)
        text_list_add(&argv, "%s.gp", plots->figures[i].name);
    const process_spec spec = {.argv = (const char *const *)argv.items,
                               .directory = plots->drafts,
                               .timeout_ns = TIMEOUT_SECONDS * NS_PER_SECOND};
    process *child = process_start(&spec, error);
    text_list_free(&argv);
    return child;
}

static bool finish_batch(process *child, gc_error *error) {
    process_result end;
    process_finish(child, &end);
    const bool drawn = end.exit_code == 0;
    /* The cause comes last, after a copy of the line at fault. */
    size_t length = strlen(end.errors);
    while (length > 0 && isspace((unsigned char)end.errors[length - 1])) end.errors[--length] = '\0';
    const char *last_line = strrchr(end.errors, '\n');
    if (!drawn)
        gc_error_set(error, GC_ERROR_SYSTEM, "gnuplot failed, so plots are missing: %s",
                     last_line    ? last_line + 1
                     : length > 0 ? end.errors
                                  : "it gave no reason");
    process_result_free(&end);
    return drawn;
}

static bool run_gnuplot(const gallery *plots, gc_error *error) {
    if (plots->count > 0 && !process_exists("gnuplot"))
        return GC_FAIL(
            error, GC_ERROR_SYSTEM,
            "gnuplot is missing, so no plots were drawn. Install it (on Debian: apt install gnuplot-nox) "
            "and run gclab report on the same folder.");
    progress line = {0};
    progress_begin(&line, (double)plots->count, "drawing plots");
    bool drawn = true;
    for (size_t first = 0; first < plots->count && drawn;) {
        process *children[PROCESSES] = {0};
        for (size_t i = 0; i < PROCESSES && first < plots->count && drawn; i++, first += SCRIPTS_A_PROCESS) {
            children[i] = start_batch(plots, first, error);
            drawn = children[i] != NULL;
        }
        for (size_t i = 0; i < PROCESSES && children[i]; i++) drawn &= finish_batch(children[i], error);
        progress_update(&line, (double)(first < plots->count ? first : plots->count));
    }
    progress_end(&line);
    return drawn;
}

char *gallery_read(const gallery *plots, const figure *picture) {
    char *path = path_in(plots->drafts, picture, ".svg"), *svg = NULL;
    FILE *file = fopen(path, "re");
    size_t size = 0;
    const bool whole = file && getdelim(&svg, &size, '\0', file) > 0 && strstr(svg, "</svg>");
    if (file) fclose(file);
    free(path);
    if (whole) return svg;
    free(svg);
    return NULL;
}

/* gnuplot does not check its writes, and SIGXFSZ ends it without a word. Where a picture was cut short for
 * want of disk space, adding to it meets the same cause. */
static bool had_space(const gallery *plots, const figure *picture, gc_error *error) {
    char *path = path_in(plots->drafts, picture, ".svg");
    FILE *file = fopen(path, "ae");
    bool space = file != NULL;
    if (space) {
        putc('\n', file);
        space = fclose(file) == 0;
    }
    if (!space) fail_to_write(plots, picture, ".svg", errno, error);
    free(path);
    return space;
}

bool gallery_draw(gallery *plots, gc_error *error) {
    gc_error trouble;
    if (!run_gnuplot(plots, &trouble)) plots->trouble = text_copy(trouble.message);
    FOR_EACH_IN (picture, plots->figures, plots->count) {
        char *svg = gallery_read(plots, picture);
        picture->drawn = svg != NULL;
        free(svg);
        if (picture->drawn) continue;
        if (!had_space(plots, picture, error)) return false;
        if (!plots->trouble)
            plots->trouble = text_copy("gnuplot did not finish every plot, and gave no reason");
    }
    return true;
}

/* Where there is no draft to keep, a picture of earlier records must not pass for this one. */
static bool publish_file(const gallery *plots, const figure *picture, const char *suffix, bool keep,
                         gc_error *error) {
    char *draft = path_in(plots->drafts, picture, suffix), *path = path_in(plots->folder, picture, suffix);
    if (!keep) unlink(path);
    const bool published = !keep || rename(draft, path) == 0 || file_fail("write", path, errno, error);
    free(draft);
    free(path);
    return published;
}

bool gallery_publish(const gallery *plots, gc_error *error) {
    FOR_EACH_IN (picture, plots->figures, plots->count)
        if (!publish_file(plots, picture, ".gp", true, error) ||
            !publish_file(plots, picture, ".svg", picture->drawn, error))
            return false;
    return true;
}
