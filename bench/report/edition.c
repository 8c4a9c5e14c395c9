#include "bench/report/edition.h"

#include "bench/support/folders.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGTERM};
enum { ENDING_SIGNAL_COUNT = sizeof ENDING_SIGNALS / sizeof *ENDING_SIGNALS };

static const edition *open_edition;

static void tidy_and_end(int number) {
    for (size_t i = 0; i < open_edition->file_count; i++)
        if (open_edition->files[i].partial_path) unlink(open_edition->files[i].partial_path);
    gallery_discard(&open_edition->plots);
    signal(number, SIG_DFL);
    raise(number);
}

/* Leaves a signal alone that is ignored, or that another part of gclab handles. */
static void swap_handlers(sighandler_t from, sighandler_t to) {
    for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++) {
        struct sigaction now;
        if (sigaction(ENDING_SIGNALS[i], NULL, &now) == 0 && now.sa_handler == from)
            sigaction(ENDING_SIGNALS[i], &(struct sigaction){.sa_handler = to}, NULL);
    }
}

/* Returns the mask to go back to. */
static sigset_t hold_signals(void) {
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < ENDING_SIGNAL_COUNT; i++) sigaddset(&held, ENDING_SIGNALS[i]);
    sigprocmask(SIG_BLOCK, &held, &before);
    return before;
}

bool edition_open(edition *files, const char *directory, gc_error *error) {
    const sigset_t before = hold_signals();
    *files = (edition){directory};
    const bool opened = folder_make(directory, error) && gallery_open(&files->plots, directory, error);
    open_edition = files;
    swap_handlers(SIG_DFL, tidy_and_end);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return opened;
}

void edition_close(edition *files) {
    const sigset_t before = hold_signals();
    swap_handlers(tidy_and_end, SIG_DFL);
    open_edition = NULL;
    for (size_t i = 0; i < files->file_count; i++) atomic_file_discard(&files->files[i]);
    gallery_close(&files->plots);
    sigprocmask(SIG_SETMASK, &before, NULL);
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
    const sigset_t before = hold_signals();
    bool published = gallery_publish(&files->plots, error);
    for (size_t i = 0; i < files->file_count && published; i++)
        published = atomic_file_commit(&files->files[i], error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return published;
}
