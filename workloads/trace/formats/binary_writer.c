#include "workloads/io/zstd_output.h"
#include "workloads/trace/formats/binary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Up to here an age or a slot is one byte that tends to repeat. Past it, small steps are likelier. */
enum { NEAR_AGE = 64, NEAR_SLOT = 32 };

typedef struct column {
    uint8_t *end;
    uint64_t last_far;
    uint8_t bytes[BINARY_COLUMN_BYTES];
} column;

struct binary_writer {
    FILE *file;
    off_t start;
    zstd_output *output;
    uint8_t version;
    bool marked_unfinished;
    trace_object newest;
    uint32_t thread;
    column columns[COLUMN_COUNT];
};

static void put_number(uint8_t **end, uint64_t number) {
    uint8_t *at = *end;
    for (; number >= 0x80; number >>= 7) *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    *end = at;
}

/* A frame of its own, too short to compress, so that it can be written again in place. */
static bool write_header(binary_writer *writer, bool unfinished, gc_error *error) {
    const uint8_t rest[] = {writer->version, unfinished};
    return zstd_output_write(writer->output, BINARY_MAGIC, BINARY_MAGIC_BYTES, error) &&
           zstd_output_write(writer->output, rest, sizeof rest, error) &&
           zstd_output_end_frame(writer->output, error);
}

static bool mark_unfinished(binary_writer *writer, bool unfinished, gc_error *error) {
    if (writer->marked_unfinished == unfinished) return true;
    writer->marked_unfinished = unfinished;
    const off_t end = ftello(writer->file);
    if (end >= 0 && fseeko(writer->file, writer->start, SEEK_SET) == 0) {
        if (!write_header(writer, unfinished, error)) return false;
        if (fseeko(writer->file, end, SEEK_SET) == 0) return true;
    }
    return GC_FAIL(error, GC_ERROR_SYSTEM, "%s", strerror(errno));
}

binary_writer *binary_writer_open(FILE *file, unsigned version, int zstd_level, gc_error *error) {
    binary_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        gc_error_set(error, GC_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    writer->file = file;
    writer->version = (uint8_t)version;
    writer->start = ftello(file);
    for (size_t i = 0; i < COLUMN_COUNT; i++) writer->columns[i].end = writer->columns[i].bytes;
    writer->output = zstd_output_open(file, zstd_level, error);
    if (writer->output && write_header(writer, false, error)) return writer;
    binary_writer_close(writer);
    return NULL;
}

static size_t column_length(const column *values) {
    return (size_t)(values->end - values->bytes);
}

static bool write_block(binary_writer *writer, gc_error *error) {
    if (column_length(&writer->columns[COLUMN_CODES]) == 0) return true;
    uint8_t lengths[COLUMN_COUNT * BINARY_NUMBER_BYTES], *end = lengths;
    for (size_t i = 0; i < COLUMN_COUNT; i++) put_number(&end, column_length(&writer->columns[i]));
    if (!zstd_output_write(writer->output, lengths, (size_t)(end - lengths), error)) return false;
    for (column *values = writer->columns; values < writer->columns + COLUMN_COUNT; values++) {
        if (!zstd_output_write(writer->output, values->bytes, column_length(values), error) ||
            !zstd_output_end_block(writer->output, error))
            return false;
        values->end = values->bytes;
    }
    return true;
}

static uint64_t folded_step(const column *values, uint64_t value) {
    return value >= values->last_far ? (value - values->last_far) * 2 : (values->last_far - value) * 2 - 1;
}

/* Puts `near` if `is_near`, and otherwise the step to `value`. Returns the bit for the event's code. */
static inline unsigned put_value(column *values, uint64_t value, uint64_t near, bool is_near,
                                 unsigned far_bit) {
    put_number(&values->end, is_near ? near : folded_step(values, value));
    if (is_near) return 0;
    values->last_far = value;
    return far_bit;
}

static inline unsigned put_object(binary_writer *writer, binary_column which, trace_object object,
                                  unsigned far_bit) {
    const uint64_t age = writer->newest - object;
    return put_value(&writer->columns[which], object, age, age < NEAR_AGE, far_bit);
}

static void put_event(binary_writer *writer, const trace_event *event) {
    column *columns = writer->columns;
    unsigned code =
        event->kind == TRACE_ROOT_WRITES ? (unsigned)TRACE_ROOT_ADD | CODE_ROOT_WRITES : event->kind;
    if (event->thread != writer->thread) {
        code |= CODE_NEW_THREAD;
        writer->thread = event->thread;
        put_number(&columns[COLUMN_THREADS].end, event->thread);
    }
    if (event->kind == TRACE_ALLOCATE) {
        writer->newest++;
        put_number(&columns[COLUMN_SIZES].end, event->size);
        if (event->slots != event->size / TRACE_WORD_BYTES) {
            code |= CODE_OWN_SLOTS;
            put_number(&columns[COLUMN_SIZES].end, event->slots);
        }
    } else if (event->kind == TRACE_ROOT_WRITES) {
        put_number(&columns[COLUMN_ROOTS].end, event->size);
    } else if (!trace_is_mark(event->kind)) {
        code |= put_object(writer, binary_object_column(event->kind), event->object, CODE_FAR_OBJECT);
    }
    if (event->kind == TRACE_STORE) {
        code |= put_value(&columns[COLUMN_SLOTS], event->slot, event->slot, event->slot < NEAR_SLOT,
                          CODE_FAR_SLOT);
        code |= event->target == TRACE_NULL
                    ? CODE_NULL_TARGET
                    : put_object(writer, COLUMN_TARGETS, event->target, CODE_FAR_TARGET);
    }
    *columns[COLUMN_CODES].end++ = (uint8_t)code;
}

bool binary_writer_put(binary_writer *writer, const trace_event *events, size_t count, gc_error *error) {
    for (size_t i = 0; i < count; i++) {
        put_event(writer, &events[i]);
        if (column_length(&writer->columns[COLUMN_CODES]) == BINARY_BLOCK_EVENTS &&
            !write_block(writer, error))
            return false;
    }
    return true;
}

bool binary_writer_checkpoint(binary_writer *writer, gc_error *error) {
    return write_block(writer, error) && zstd_output_end_frame(writer->output, error) &&
           mark_unfinished(writer, true, error);
}

static bool write_number(binary_writer *writer, uint64_t number, gc_error *error) {
    uint8_t bytes[BINARY_NUMBER_BYTES], *end = bytes;
    put_number(&end, number);
    return zstd_output_write(writer->output, bytes, (size_t)(end - bytes), error);
}

static bool write_origin(binary_writer *writer, const trace_origin *origin, gc_error *error) {
    bool written = write_number(writer, origin->program_cpu_ns, error) &&
                   write_number(writer, origin->warning_count, error);
    for (size_t i = 0; written && i < origin->warning_count; i++) {
        const size_t length = strlen(origin->warnings[i]);
        written = write_number(writer, length, error) &&
                  zstd_output_write(writer->output, origin->warnings[i], length, error);
    }
    return written;
}

bool binary_writer_finish(binary_writer *writer, const trace_totals *totals, const trace_origin *origin,
                          gc_error *error) {
    uint8_t trailer[4 * BINARY_NUMBER_BYTES], *end = trailer;
    put_number(&end, 0);
    put_number(&end, totals->traits & TRACE_DECLARED_TRAITS);
    put_number(&end, totals->events);
    put_number(&end, totals->digest);
    return write_block(writer, error) &&
           zstd_output_write(writer->output, trailer, (size_t)(end - trailer), error) &&
           (writer->version < TRACE_VERSION_WITH_ORIGIN || write_origin(writer, origin, error)) &&
           zstd_output_end_frame(writer->output, error) && mark_unfinished(writer, false, error);
}

void binary_writer_close(binary_writer *writer) {
    if (!writer) return;
    zstd_output_close(writer->output);
    free(writer);
}
