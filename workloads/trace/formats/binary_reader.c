#include "workloads/trace/format.h"
#include "workloads/trace/formats/binary.h"

#include <gclab/value.h>

typedef struct binary {
    bool past_header, unfinished, may_have_marks;
    cursor columns[COLUMN_COUNT]; /* what is left of the block; they point into the window */
    uint64_t last_far[COLUMN_COUNT];
} binary;

static bool recognises(cursor head) {
    return cursor_take(&head, BINARY_MAGIC);
}

static bool take_long_number(cursor *bytes, uint64_t *number) {
    *number = 0;
    for (unsigned shift = 0; bytes->at < bytes->end; shift += 7) {
        const uint8_t byte = (uint8_t)*bytes->at++;
        if (shift == 63 && byte > 1) {
            bytes->overflowed = true;
            return false;
        }
        *number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

/* Most have three bytes or fewer. Taking 1 from a byte cancels the top bit of the one before. */
GC_INLINE bool take_number(cursor *bytes, uint64_t *number) {
    const uint8_t *at = (const uint8_t *)bytes->at;
    if (__builtin_expect(cursor_length(bytes) >= 3, 1)) {
        uint64_t sum = *at++;
        if (sum >= 0x80) sum += ((uint64_t)*at++ - 1) << 7;
        if (at[-1] >= 0x80) sum += ((uint64_t)*at++ - 1) << 14;
        if (__builtin_expect(at[-1] < 0x80, 1)) {
            bytes->at = (const char *)at;
            *number = sum;
            return true;
        }
    }
    /* A copy, so that the caller's number can stay in a register. */
    uint64_t long_number;
    const bool taken = take_long_number(bytes, &long_number);
    *number = long_number;
    return taken;
}

static bool corrupt(trace_source *source, const char *how) {
    return SOURCE_FAIL(source, "the trace is corrupt: %s", how);
}

/* The file gave out before its trailer. That is as it should be only if its writer never finished. */
static bool end_early(const binary *file, trace_source *source) {
    const trace_window *window = &source->window;
    if (window->unread.overflowed) return corrupt(source, "a number is too long");
    if (window->failed && !(file->unfinished && input_stream_is_truncated(window->stream))) {
        source->error = window->fault;
        return false;
    }
    if (!file->unfinished) return SOURCE_FAIL(source, "the trace is truncated: its end is missing");
    source->oddities[ODD_UNFINISHED_FILE] = 1;
    source->ledger.totals.traits |= TRACE_CUT_SHORT;
    source->ended = true;
    return true;
}

static bool read_number(trace_source *source, uint64_t *number) {
    trace_window_want(&source->window, BINARY_NUMBER_BYTES);
    return take_number(&source->window.unread, number);
}

static bool read_header(binary *file, trace_source *source) {
    uint64_t version, unfinished;
    cursor_take(&source->window.unread, BINARY_MAGIC);
    if (!read_number(source, &version)) return end_early(file, source);
    if (!source_check_version(source, version, TRACE_VERSION)) return false;
    if (!read_number(source, &unfinished)) return end_early(file, source);
    file->past_header = true;
    source->own_version = (unsigned)version;
    file->may_have_marks = version >= TRACE_VERSION_WITH_ORIGIN;
    file->unfinished = unfinished == 1;
    return (version > 0 && unfinished <= 1) || corrupt(source, "its header makes no sense");
}

static bool read_origin(const binary *file, trace_source *source) {
    cursor *unread = &source->window.unread;
    uint64_t time_ns, count, length;
    if (!read_number(source, &time_ns) || !read_number(source, &count)) return end_early(file, source);
    if (time_ns > INT64_MAX || count > TRACE_MAX_WARNINGS)
        return corrupt(source, "its origin makes no sense");
    source->origin.program_cpu_ns = time_ns;
    for (; count > 0; count--) {
        if (!read_number(source, &length)) return end_early(file, source);
        if (length >= TRACE_WARNING_BYTES) return corrupt(source, "a warning is too long");
        if (!trace_window_want(&source->window, length)) return end_early(file, source);
        if (!source_add_warning(source, (cursor){.at = unread->at, .end = unread->at + length})) return false;
        unread->at += length;
    }
    return true;
}

static bool another_file_begins(trace_source *source) {
    return trace_window_want(&source->window, BINARY_MAGIC_BYTES) &&
           memcmp(source->window.unread.at, BINARY_MAGIC, BINARY_MAGIC_BYTES) == 0;
}

static bool read_trailer(const binary *file, trace_source *source) {
    trace_totals *totals = &source->ledger.totals;
    uint64_t traits, events, digest;
    if (!read_number(source, &traits) || !read_number(source, &events) || !read_number(source, &digest))
        return end_early(file, source);
    if (source->skimming) totals->digest = digest;
    if (events != totals->events || digest != totals->digest)
        return corrupt(source, "its checksum does not match its events");
    if (traits & ~(uint64_t)TRACE_DECLARED_TRAITS || (traits & TRACE_LATER_TRAITS && !file->may_have_marks))
        return corrupt(source, "it has an unknown note");
    if (source->own_version >= TRACE_VERSION_WITH_ORIGIN && !read_origin(file, source)) return false;
    if (source->ended) return true;
    if (another_file_begins(source)) return source_joined(source);
    if (trace_window_want(&source->window, 1)) return corrupt(source, "there is more after its end");
    if (source->window.failed) return end_early(file, source);
    totals->traits |= (trace_traits)traits;
    source->ended = true;
    return true;
}

static bool read_block(binary *file, trace_source *source) {
    uint64_t lengths[COLUMN_COUNT];
    size_t bytes = 0;
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        if (file->columns[i].at != file->columns[i].end)
            return corrupt(source, "a block has values left over");
    if (another_file_begins(source)) return source_joined(source);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (!read_number(source, &lengths[i])) return end_early(file, source);
        if (lengths[COLUMN_CODES] == 0) return read_trailer(file, source);
        if (lengths[i] > (i == COLUMN_CODES ? BINARY_BLOCK_EVENTS : BINARY_COLUMN_BYTES))
            return corrupt(source, "a block is too long");
        bytes += lengths[i];
    }
    if (!trace_window_want(&source->window, bytes)) return end_early(file, source);
    cursor *unread = &source->window.unread;
    if (source->skimming) {
        source->ledger.totals.events += lengths[COLUMN_CODES];
        unread->at += bytes;
        return true;
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        file->columns[i] = (cursor){.at = unread->at, .end = unread->at + lengths[i]};
        unread->at += lengths[i];
    }
    return true;
}

GC_INLINE bool take_value(binary *file, binary_column which, bool far, uint64_t *value) {
    if (!take_number(&file->columns[which], value)) return false;
    if (!far) return true;
    file->last_far[which] += *value >> 1 ^ -(*value & 1);
    *value = file->last_far[which];
    return true;
}

GC_INLINE bool take_object(binary *file, binary_column which, bool far, trace_object newest,
                           trace_object *object) {
    uint64_t value;
    if (!take_value(file, which, far, &value)) return false;
    const uint64_t number = far ? value : newest - value;
    *object = (trace_object)number;
    return number != TRACE_NULL && number <= newest;
}

/* Returns how the event is corrupt, or null. `event` comes with its thread and place, and otherwise zero. */
static inline const char *decode(binary *file, unsigned code, trace_object *newest, trace_event *event) {
    event->kind = code & CODE_KIND;
    if (event->kind == TRACE_STORE) {
        if (!take_object(file, COLUMN_OWNERS, code & CODE_FAR_OBJECT, *newest, &event->object))
            return "an event names no object";
        const bool whole =
            take_value(file, COLUMN_SLOTS, code & CODE_FAR_SLOT, &event->slot) &&
            (code & CODE_NULL_TARGET ||
             take_object(file, COLUMN_TARGETS, code & CODE_FAR_TARGET, *newest, &event->target));
        return whole ? NULL : "a store has no slot or no target";
    }
    if (event->kind == TRACE_ALLOCATE) {
        cursor *sizes = &file->columns[COLUMN_SIZES];
        event->object = ++*newest;
        if (!take_number(sizes, &event->size)) return "an allocation has no size";
        event->slots = event->size / TRACE_WORD_BYTES;
        return !(code & CODE_OWN_SLOTS) || take_number(sizes, &event->slots) ? NULL
                                                                             : "an allocation has no size";
    }
    if (event->kind == TRACE_ROOT_ADD && code & CODE_ROOT_WRITES && file->may_have_marks) {
        event->kind = TRACE_ROOT_WRITES;
        return take_number(&file->columns[COLUMN_ROOTS], &event->size) ? NULL
                                                                       : "writes to roots have no count";
    }
    if (trace_is_mark(event->kind)) return file->may_have_marks ? NULL : "an event is of no known kind";
    return take_object(file, binary_object_column(event->kind), code & CODE_FAR_OBJECT, *newest,
                       &event->object)
               ? NULL
               : "an event names no object";
}

static bool read_thread(binary *file, trace_source *source) {
    uint64_t thread;
    return take_number(&file->columns[COLUMN_THREADS], &thread) ? source_set_thread(source, thread)
                                                                : corrupt(source, "an event has no thread");
}

/* Fills the queue directly, as this is where the time of reading goes. */
static bool read_events(binary *file, trace_source *source) {
    cursor *codes = &file->columns[COLUMN_CODES];
    const size_t count =
        cursor_length(codes) < TRACE_BATCH_EVENTS ? cursor_length(codes) : TRACE_BATCH_EVENTS;
    if (!array_reserve(&source->queue, source->queue.count + count)) return SOURCE_OUT_OF_MEMORY(source);
    trace_event *event = &source->queue.items[source->queue.count];
    trace_object newest = source->newest;
    uint64_t place = source->place;
    for (const char *at = codes->at, *end = at + count; at < end; at++, event++) {
        const unsigned code = (uint8_t)*at;
        source->place = ++place;
        if (code & CODE_NEW_THREAD && !read_thread(file, source)) return false;
        *event = (trace_event){.thread = source->thread, .place = place};
        const char *fault = decode(file, code, &newest, event);
        if (fault) return corrupt(source, fault);
    }
    codes->at += count;
    source->newest = newest;
    source->queue.count += count;
    return true;
}

static bool read_more(void *state, trace_source *source) {
    binary *file = state;
    if (!file->past_header) return read_header(file, source);
    return cursor_length(&file->columns[COLUMN_CODES]) ? read_events(file, source) : read_block(file, source);
}

const trace_format trace_format_binary = {
    .name = "gclab",
    .state_bytes = sizeof(binary),
    .recognises = recognises,
    .read_more = read_more,
};
