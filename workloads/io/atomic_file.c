#include "workloads/io/atomic_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A killed process may have left a partial file under our own process id. It is not ours to remove. */
static bool open_partial(atomic_file *file) {
    const char *slash = strrchr(file->path, '/');
    const size_t longest =
        (slash ? (size_t)(slash + 1 - file->path) : 0) + NAME_MAX - sizeof ".partial-4294967295";
    for (unsigned number = (unsigned)getpid();; number++) {
        char *name;
        if (asprintf(&name, "%.*s.partial-%u", (int)longest, file->path, number) < 0) return false;
        file->stream = fopen(name, "wxe");
        if (file->stream) {
            file->partial_path = name;
            return true;
        }
        free(name);
        if (errno != EEXIST) return false;
    }
}

/* As with /dev/stdout when the shell has sent it to a file, which may hold more than our output. */
static bool is_standard_output(const struct stat *existing) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == existing->st_dev &&
           output.st_ino == existing->st_ino;
}

static bool open_stream(atomic_file *file, const char *path) {
    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT || !*path) return false;
        file->path = strdup(path);
        return file->path && open_partial(file);
    }
    if (!S_ISREG(existing.st_mode) || is_standard_output(&existing)) {
        file->path = strdup(path);
        file->stream = file->path ? fopen(path, "ae") : NULL;
        return file->stream != NULL;
    }
    if (access(path, W_OK) != 0) return false;
    file->path = realpath(path, NULL);
    return file->path && open_partial(file) &&
           fchmod(fileno(file->stream), existing.st_mode & ACCESSPERMS) == 0;
}

bool atomic_file_open(atomic_file *file, const char *path, gc_error *error) {
    *file = (atomic_file){0};
    if (open_stream(file, path)) return true;
    gc_error_set(error, errno == ENOSPC || errno == EDQUOT ? GC_ERROR_SYSTEM : GC_ERROR_INPUT,
                 "cannot write %s: %s", path, strerror(errno));
    atomic_file_discard(file);
    return false;
}

static bool settle(atomic_file *file) {
    errno = EIO; /* for an earlier failure of the stream, whose cause is gone */
    if (fflush(file->stream) != 0 || ferror(file->stream)) return false;
    if (!file->partial_path) return true;
    if (fsync(fileno(file->stream)) != 0 || rename(file->partial_path, file->path) != 0) return false;
    free(file->partial_path);
    file->partial_path = NULL;
    return true;
}

bool atomic_file_commit(atomic_file *file, gc_error *error) {
    const bool settled = settle(file);
    if (!settled) gc_error_set(error, GC_ERROR_SYSTEM, "cannot write %s: %s", file->path, strerror(errno));
    atomic_file_discard(file);
    return settled;
}

void atomic_file_discard(atomic_file *file) {
    if (file->stream) fclose(file->stream);
    if (file->partial_path) unlink(file->partial_path);
    free(file->partial_path);
    free(file->path);
    *file = (atomic_file){0};
}
