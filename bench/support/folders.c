#include "bench/support/folders.h"

#include "bench/support/text.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool file_fail(const char *action, const char *path, int cause, gc_error *error) {
    const bool of_system = cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO;
    return GC_FAIL(error, of_system ? GC_ERROR_SYSTEM : GC_ERROR_INPUT, "cannot %s '%s': %s%s", action, path,
                   strerror(cause), cause == EFBIG ? " for the limit on a file's size (ulimit -f)" : "");
}

bool folder_has(const char *directory, const char *name) {
    char *path = text_format("%s/%s", directory, name);
    struct stat status;
    const bool found = lstat(path, &status) == 0;
    free(path);
    return found;
}

/* Returns 0 or an errno. */
static int make_one(const char *path) {
    struct stat status;
    if (mkdir(path, 0777) == 0) return 0;
    const int cause = errno;
    if (stat(path, &status) != 0) return cause;
    return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
}

bool folder_make(const char *path, gc_error *error) {
    int cause = 0;
    for (const char *end = path; cause == 0 && (end == path || *end);) {
        end = strchrnul(end + (*end != '\0'), '/');
        char *part = text_format("%.*s", (int)(end - path), path);
        cause = make_one(part);
        free(part);
    }
    return cause == 0 || file_fail("make the folder", path, cause, error);
}

const char *folder_for_temporary_files(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

char *folder_make_unique(const char *parent, const char *stem, gc_error *error) {
    char *path = text_format("%s/%s-XXXXXX", parent, stem);
    if (mkdtemp(path)) return path;
    file_fail("make a folder in", parent, errno, error);
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
