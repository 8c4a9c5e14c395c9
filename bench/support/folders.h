#ifndef BENCH_SUPPORT_FOLDERS_H
#define BENCH_SUPPORT_FOLDERS_H

#include <gclab/error.h>

bool folder_has(const char *directory, const char *name);

/* Makes it, with any parents that are missing, unless it is there. */
bool folder_make(const char *path, gc_error *error);

/* $TMPDIR, or else /tmp. */
const char *folder_for_temporary_files(void);
/* A new one in `parent`, whose name begins with `stem`. The caller frees the path. Null on failure. */
char *folder_make_unique(const char *parent, const char *stem, gc_error *error);
/* With all that is in it, as far as that can be done. It follows no link. */
void folder_remove(const char *path);

/* Sets the error to "cannot ACTION PATH: CAUSE", and returns false. `cause` is an errno. A want of room is
 * GC_ERROR_SYSTEM, as is a fault of the device; all else is the path's fault, and GC_ERROR_INPUT. */
bool file_fail(const char *action, const char *path, int cause, gc_error *error);

#endif
