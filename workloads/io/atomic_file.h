/* An output file that appears whole or not at all: until the commit, what was at its path stays as it was.
 * A symbolic link is followed. A device, a pipe or standard output is written directly. */
#ifndef WORKLOADS_IO_ATOMIC_FILE_H
#define WORKLOADS_IO_ATOMIC_FILE_H

#include <gclab/error.h>

#include <stdio.h>

typedef struct atomic_file {
    FILE *stream; /* closed on exec; the commit reports any error in writing it */
    char *path;
    char *partial_path; /* PATH.partial-PID, where the stream goes meanwhile; null for a device or a pipe */
} atomic_file;

/* A path that cannot be written is GC_ERROR_INPUT, unless the disk is full. */
bool atomic_file_open(atomic_file *file, const char *path, gc_error *error);

/* Closes the file, whether or not it succeeds. */
bool atomic_file_commit(atomic_file *file, gc_error *error);

/* Does nothing to a file that is all zeros, failed to open or was committed. */
void atomic_file_discard(atomic_file *file);

#endif
