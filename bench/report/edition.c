#include "bench/report/edition.h"

#include "bench/support/folders.h"
#include "bench/support/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const edition *open_edition;

static void discard_open_edition(void) {
    for (size_t i = 0; i < open_edition->file_count; i++)
        if (open_edition->files[i].partial_path) unlink(open_edition->files[i].partial_path);
    gallery_discard(&open_edition->plots);
}

bool edition_open(edition *files, const char *directory, gc_error *error) {
    const interrupt_hold hold = interrupts_hold();
    *files = (edition){directory};
    const bool opened = folder_make(directory, error) && gallery_open(&files->plots, directory, error);
    open_edition = files;
    interrupts_tidy_with(discard_open_edition);
    interrupts_release(&hold);
    return opened;
}

void edition_close(edition *files) {
    const interrupt_hold hold = interrupts_hold();
    interrupts_tidy_with(NULL);
    open_edition = NULL;
    for (size_t i = 0; i < files->file_count; i++) atomic_file_discard(&files->files[i]);
    gallery_close(&files->plots);
    interrupts_release(&hold);
}

FILE *edition_add(edition *files, const char *name, gc_error *error) {
    if (files->file_count == EDITION_MAX_FILES) abort();
    char *path = text_format("%s/%s", files->directory, name);
    const bool opened = atomic_file_open(&files->files[files->file_count], path, error);
    free(path);
    return opened ? files->files[files->file_count++].stream : NULL;
}

static bool reaches_disk(const atomic_file *file, gc_error *error) {
    /* The cause of an earlier failure is gone, so write once more to meet it again. */
    if (ferror(file->stream)) putc('\n', file->stream);
    errno = EIO;
    return (fflush(file->stream) == 0 && !ferror(file->stream) &&
            (!file->partial_path || fsync(fileno(file->stream)) == 0)) ||
           file_fail("write", file->path, errno, error);
}

bool edition_publish(edition *files, gc_error *error) {
    for (size_t i = 0; i < files->file_count; i++)
        if (!reaches_disk(&files->files[i], error)) return false;
    const interrupt_hold hold = interrupts_hold();
    bool published = gallery_publish(&files->plots, error);
    for (size_t i = 0; i < files->file_count && published; i++)
        published = atomic_file_commit(&files->files[i], error);
    interrupts_release(&hold);
    return published;
}
