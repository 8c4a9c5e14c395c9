#include "bench/support/scratch.h"

#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The copy is above the standard streams, even where one of those is closed. */
static bool copy_descriptor(int descriptor, const char *place, scratch_file *file, gc_error *error) {
    *file = (scratch_file){0};
    const int copy = descriptor < 0 ? descriptor : fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot make a temporary file in %s: %s", place,
                       strerror(errno));
    file->descriptor = copy;
    snprintf(file->path, sizeof file->path, "/proc/%d/fd/%d", getpid(), copy);
    return true;
}

bool scratch_open(scratch_file *file, gc_error *error) {
    const char *folder = folder_for_temporary_files();
    char *name = text_format("%s/gclab-XXXXXX", folder);
    const int descriptor = mkstemp(name);
    const bool opened = copy_descriptor(descriptor, folder, file, error);
    if (descriptor >= 0) {
        unlink(name);
        close(descriptor);
    }
    free(name);
    return opened;
}

bool scratch_open_in_memory(scratch_file *file, gc_error *error) {
    const int descriptor = memfd_create("gclab", MFD_CLOEXEC);
    const bool opened = copy_descriptor(descriptor, "memory", file, error);
    if (descriptor >= 0) close(descriptor);
    return opened;
}

bool scratch_share(const scratch_file *original, scratch_file *file, gc_error *error) {
    return copy_descriptor(original->descriptor, "this process", file, error);
}

char *scratch_read(const scratch_file *file, size_t *bytes) {
    struct stat status;
    const size_t size = fstat(file->descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    char *content = memory_zeroed(size + 1, 1);
    size_t done = 0;
    for (ssize_t more; (more = pread(file->descriptor, content + done, size - done, (off_t)done)) > 0;)
        done += (size_t)more;
    if (bytes) *bytes = done;
    return content;
}

void scratch_close(scratch_file *file) {
    if (file->descriptor) close(file->descriptor);
    *file = (scratch_file){0};
}
