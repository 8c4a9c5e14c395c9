#include "workloads/replay/compiler/extents.h"

#include "workloads/replay/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The space of any more goes back to the disk, where the program is being written. */
enum { MOST_SPARE_EXTENTS = (64 << 20) / EXTENT_BYTES };

const char *extents_folder(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen) return chosen;
    static const char *const usual[] = {"/tmp", "/var/tmp"};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
        struct statfs disk;
        if (statfs(usual[i], &disk) == 0 && disk.f_type != TMPFS_MAGIC && access(usual[i], W_OK) == 0)
            return usual[i];
    }
    return usual[0];
}

static bool fail(const char *action, gc_error *error) {
    const int cause = errno;
    return GC_FAIL(error, GC_ERROR_SYSTEM,
                   "cannot %s a temporary file in %s to compile the trace: %s; TMPDIR names another folder",
                   action, extents_folder(), strerror(cause));
}

static bool make_file(extent_file *file, gc_error *error) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/gclab-XXXXXX", extents_folder());
    file->descriptor = mkostemp(name, O_CLOEXEC);
    if (file->descriptor < 0) return fail("make", error);
    unlink(name);
    return true;
}

static off_t offset_of(extent_number number) {
    return (off_t)number * EXTENT_BYTES;
}

bool extents_put(extent_file *file, const uint8_t *bytes, extent_number *number, gc_error *error) {
    if (file->count == 0 && !make_file(file, error)) return false;
    *number = file->spare.count > 0 ? array_pop(&file->spare) : file->count++;
    return file_write_at(file->descriptor, bytes, EXTENT_BYTES, offset_of(*number)) || fail("write", error);
}

bool extents_take(extent_file *file, extent_number number, uint8_t *bytes, gc_error *error) {
    if (!file_read_at(file->descriptor, bytes, EXTENT_BYTES, offset_of(number))) return fail("read", error);
    /* A file system that cannot punch holes keeps the space, for the next extent. */
    if (file->spare.count >= MOST_SPARE_EXTENTS &&
        fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_of(number),
                  EXTENT_BYTES) == 0)
        return true;
    return array_push(&file->spare, number) ||
           GC_FAIL(error, GC_ERROR_MEMORY, "no memory to compile the trace");
}

void extents_close(extent_file *file) {
    if (file->count > 0) close(file->descriptor);
    array_free(&file->spare);
    *file = (extent_file){0};
}
