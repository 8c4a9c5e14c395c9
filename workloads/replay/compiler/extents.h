/* The temporary file of one compilation, which has no name, in extents of one size. A pass writes over those
 * that it has read, since the kernel takes far longer to make a page of a file than to fill one. */
#ifndef WORKLOADS_REPLAY_COMPILER_EXTENTS_H
#define WORKLOADS_REPLAY_COMPILER_EXTENTS_H

#include "workloads/containers/array.h"

#include <gclab/error.h>

#include <stdint.h>

/* Larger ones need fewer system calls; smaller ones leave more of the caches to the passes' tables. */
enum { EXTENT_BYTES = 256 << 10 };

typedef uint32_t extent_number;

/* All zeros is an empty one. */
typedef struct extent_file {
    int descriptor; /* once it has an extent */
    extent_number count;
    ARRAY(extent_number) spare;
} extent_file;

/* Where temporary files go: $TMPDIR, or else a usual place that is a disk and not memory, if there is one. */
const char *extents_folder(void);

bool extents_put(extent_file *file, const uint8_t *bytes, extent_number *number, gc_error *error);

/* Reads an extent, and gives it up. */
bool extents_take(extent_file *file, extent_number number, uint8_t *bytes, gc_error *error);

void extents_close(extent_file *file);

#endif
