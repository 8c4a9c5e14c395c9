/* The binary form of gclab's own format, as docs/trace-formats.md specifies it. A block keeps each field in a
 * column of its own, because like values side by side compress far better. */
#ifndef WORKLOADS_TRACE_FORMATS_BINARY_H
#define WORKLOADS_TRACE_FORMATS_BINARY_H

#include "workloads/trace/event.h"

#include <gclab/error.h>

#include <stdio.h>

#define BINARY_MAGIC "\x89gclab\r\n"

enum {
    BINARY_MAGIC_BYTES = sizeof BINARY_MAGIC - 1,
    BINARY_BLOCK_EVENTS = 1 << 16,
    BINARY_NUMBER_BYTES = 10,
    BINARY_COLUMN_BYTES = 2 * BINARY_NUMBER_BYTES * BINARY_BLOCK_EVENTS,
};

typedef enum binary_column {
    COLUMN_CODES,
    COLUMN_THREADS,
    COLUMN_SIZES,
    COLUMN_OWNERS,
    COLUMN_SLOTS,
    COLUMN_TARGETS,
    COLUMN_FREES,
    COLUMN_ROOTS,
    COLUMN_COUNT,
} binary_column;

/* An event's byte in COLUMN_CODES. A far value is a step from the last far one in its column. */
enum {
    CODE_KIND = 7,
    CODE_NEW_THREAD = 1 << 3,
    CODE_OWN_SLOTS = 1 << 4,   /* of an allocation */
    CODE_NULL_TARGET = 1 << 4, /* of a store */
    CODE_ROOT_WRITES = 1 << 4, /* with the kind of a root that is added */
    CODE_FAR_OBJECT = 1 << 5,
    CODE_FAR_TARGET = 1 << 6,
    CODE_FAR_SLOT = 1 << 7,
};

static inline binary_column binary_object_column(trace_event_kind kind) {
    return kind == TRACE_STORE ? COLUMN_OWNERS : kind == TRACE_FREE ? COLUMN_FREES : COLUMN_ROOTS;
}

/* As trace_writer, for events that are already checked. Messages give the cause alone. */
typedef struct binary_writer binary_writer;
binary_writer *binary_writer_open(FILE *file, unsigned version, int zstd_level, gc_error *error);
bool binary_writer_put(binary_writer *writer, const trace_event *events, size_t count, gc_error *error);
bool binary_writer_checkpoint(binary_writer *writer, gc_error *error);
bool binary_writer_finish(binary_writer *writer, const trace_totals *totals, const trace_origin *origin,
                          gc_error *error);
void binary_writer_close(binary_writer *writer);

#endif
