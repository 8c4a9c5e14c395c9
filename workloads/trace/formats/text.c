#include "workloads/trace/formats/text.h"

#include "workloads/trace/format.h"

#include <inttypes.h>

enum { SAFE_DIGITS = 19 };
#define TEXT_MAGIC "gclab-trace"

static const char *const verbs[] = {
    [TRACE_ALLOCATE] = "alloc",
    [TRACE_STORE] = "store",
    [TRACE_FREE] = "free",
    [TRACE_ROOT_ADD] = "root",
    [TRACE_ROOT_DROP] = "drop",
    [TRACE_REQUEST_DONE] = "request-done",
    [TRACE_REGION_BEGINS] = "region-begins",
    [TRACE_REGION_ENDS] = "region-ends",
    [TRACE_ROOT_WRITES] = "root-writes",
};

static const struct {
    const char *word;
    trace_trait trait;
} notes[] = {
    {"scanned-stores", TRACE_SCANNED_STORES}, {"guessed-lifetimes", TRACE_GUESSED_LIFETIMES},
    {"cut-short", TRACE_CUT_SHORT},           {"self-recorded", TRACE_SELF_RECORDED},
    {"tagged-objects", TRACE_TAGGED_OBJECTS},
};

void trace_text_write_header(FILE *file, unsigned version) {
    fprintf(file, TEXT_MAGIC " %u\n", version);
}

void trace_text_write_event(FILE *file, const trace_event *event, uint32_t thread) {
    if (event->thread != thread) fprintf(file, "thread %" PRIu32 "\n", event->thread);
    if (trace_is_mark(event->kind))
        fputs(verbs[event->kind], file);
    else if (event->kind == TRACE_ROOT_WRITES)
        fprintf(file, "%s %" PRIu64, verbs[event->kind], event->size);
    else
        fprintf(file, "%s %" PRIu32, verbs[event->kind], event->object);
    if (event->kind == TRACE_ALLOCATE) {
        fprintf(file, " %" PRIu64, event->size);
        if (event->slots != event->size / TRACE_WORD_BYTES) fprintf(file, " %" PRIu64, event->slots);
    } else if (event->kind == TRACE_STORE && event->target != TRACE_NULL) {
        fprintf(file, " %" PRIu64 " %" PRIu32, event->slot, event->target);
    } else if (event->kind == TRACE_STORE) {
        fprintf(file, " %" PRIu64 " null", event->slot);
    }
    fputc('\n', file);
}

void trace_text_write_notes(FILE *file, const trace_origin *origin) {
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (origin->traits & notes[i].trait) fprintf(file, "note %s\n", notes[i].word);
    if (origin->program_cpu_ns) fprintf(file, "note program-cpu-ns %" PRIu64 "\n", origin->program_cpu_ns);
    for (size_t i = 0; i < origin->warning_count; i++) fprintf(file, "warning %s\n", origin->warnings[i]);
}

/* So many of the last freed ids are remembered, so that their use can be called a use after death. */
enum { REMEMBERED_FREES = 1 << 16 };

typedef struct freed_id {
    uint64_t id;
    trace_object object;
} freed_id;

typedef struct text {
    /* While ids count up by one, as most writers' do, they need no map, whose every probe misses the cache.
     */
    uint64_t first_id;
    trace_object counted;
    int_map objects; /* id -> the last object that had it, for the objects that came after the counted ones */
    freed_id freed[REMEMBERED_FREES];
    uint64_t freed_count;
    bool past_header;
} text;

static bool recognises(cursor head) {
    for (cursor line; cursor_line(&head, &line);)
        if (*line.at != '#') return cursor_word(&line, TEXT_MAGIC);
    return false;
}

/* A number that is a whole word. */
static bool take_any_field(cursor *line, uint64_t *number) {
    cursor rest = *line;
    const bool taken = cursor_number(&rest, number) && cursor_between_words(&rest);
    line->overflowed = rest.overflowed;
    if (taken) line->at = rest.at;
    return taken;
}

/* The same, but quick for a decimal number that is too short to overflow. */
static inline bool take_field(cursor *line, uint64_t *number) {
    if (cursor_done(line)) return false;
    cursor rest = *line;
    uint64_t sum = 0;
    for (unsigned digit; rest.at < rest.end && (digit = (unsigned char)*rest.at - (unsigned)'0') < 10;
         rest.at++)
        sum = sum * 10 + digit;
    if (!cursor_between_words(&rest) || rest.at - line->at > SAFE_DIGITS) return take_any_field(line, number);
    line->at = rest.at;
    *number = sum;
    return true;
}

static bool read_header(text *file, trace_source *source, cursor *line) {
    uint64_t version;
    file->past_header = true;
    if (!cursor_word(line, TEXT_MAGIC) || !cursor_decimal(line, &version) || version == 0)
        return SOURCE_FAIL(source, "expected '" TEXT_MAGIC " %d' or a later version", TRACE_FIRST_VERSION);
    source->own_version = (unsigned)version;
    return source_check_version(source, version, TRACE_VERSION) &&
           (cursor_done(line) || source_malformed(source, line, "the end of the line"));
}

static bool allows_origin(trace_source *source) {
    return source->own_version >= TRACE_VERSION_WITH_ORIGIN ||
           SOURCE_FAIL(source, "this line needs '" TEXT_MAGIC " %d' as the first line",
                       TRACE_VERSION_WITH_ORIGIN);
}

static bool read_cpu_time(trace_source *source, cursor *line) {
    uint64_t time_ns;
    if (!allows_origin(source)) return false;
    if (!take_field(line, &time_ns) || !cursor_done(line))
        return source_malformed(source, line, "a whole number of nanoseconds");
    if (time_ns > INT64_MAX) return SOURCE_FAIL(source, "the program's time is past the limit of 63 bits");
    source->origin.program_cpu_ns = time_ns;
    if (source->line_unended) source->oddities[ODD_UNENDED_LINE] = 1;
    return true;
}

static bool read_note(trace_source *source, cursor *line) {
    if (cursor_word(line, "program-cpu-ns")) return read_cpu_time(source, line);
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++) {
        if (!cursor_word(line, notes[i].word)) continue;
        if (notes[i].trait & TRACE_LATER_TRAITS && !allows_origin(source)) return false;
        source->ledger.totals.traits |= notes[i].trait;
        return cursor_done(line) || source_malformed(source, line, "the end of the line");
    }
    return source_malformed(
        source, line,
        "scanned-stores, guessed-lifetimes, cut-short, self-recorded, tagged-objects or program-cpu-ns");
}

static trace_object counted_object(const text *file, uint64_t id) {
    return id - file->first_id < file->counted ? (trace_object)(id - file->first_id + 1) : TRACE_NULL;
}

static trace_object object_of(const text *file, uint64_t id) {
    const uint64_t *mapped = file->objects.count ? int_map_find(&file->objects, id) : NULL;
    return mapped ? (trace_object)*mapped : counted_object(file, id);
}

static bool look_up(const text *file, trace_source *source, uint64_t id, trace_object *object) {
    *object = object_of(file, id);
    return *object != TRACE_NULL || SOURCE_FAIL(source, "object %" PRIu64 " was never allocated%s", id,
                                                file->freed_count > REMEMBERED_FREES
                                                    ? ", or this is a use after death, long after its free"
                                                    : "");
}

static bool allocate(text *file, trace_source *source, uint64_t id, uint64_t size, uint64_t slots) {
    if (id == 0) return SOURCE_FAIL(source, "0 stands for null, so no object can have that id");
    if (source->newest == 0) file->first_id = id;
    if (file->counted == source->newest && id - file->first_id == file->counted) {
        file->counted++;
        return source_allocate(source, size, slots);
    }
    uint64_t *mapped = int_map_insert(&file->objects, id);
    if (!mapped) return SOURCE_OUT_OF_MEMORY(source);
    const trace_object last = *mapped ? (trace_object)*mapped : counted_object(file, id);
    if (last != TRACE_NULL && trace_ledger_is_live(&source->ledger, last))
        return SOURCE_FAIL(source, "object %" PRIu64 " is allocated twice, with no free between", id);
    *mapped = source->newest + 1;
    return source_allocate(source, size, slots);
}

static bool free_id(text *file, trace_source *source, uint64_t id) {
    const trace_object object = object_of(file, id);
    if (object == TRACE_NULL) {
        source->oddities[ODD_UNKNOWN_FREE] += id != 0;
        return true;
    }
    if (object > file->counted) {
        freed_id *oldest = &file->freed[file->freed_count++ % REMEMBERED_FREES];
        if (oldest->id != 0 && object_of(file, oldest->id) == oldest->object)
            int_map_remove(&file->objects, oldest->id, NULL);
        *oldest = (freed_id){id, object};
    }
    return source_emit(source, TRACE_FREE, object);
}

/* As source_id_is_cut, for the counted ids too. */
static bool id_is_cut(const text *file, const trace_source *source, uint64_t id, unsigned base) {
    if (id == 0 || trace_ledger_has_root(&source->ledger, object_of(file, id))) return false;
    uint64_t low = file->first_id / base;
    for (uint64_t high = (file->first_id + file->counted - 1) / base; file->counted && high >= id;
         high /= base, low /= base)
        if (low <= id) return true;
    return source_id_is_cut(source, &file->objects, id, base);
}

/* Of the number that ends `fields`. */
static unsigned last_base(cursor fields) {
    const char *at = fields.end;
    while (at > fields.at && cursor_digit_value(at[-1]) < 16) at--;
    return at > fields.at && (at[-1] == 'x' || at[-1] == 'X') ? 16 : 10;
}

static bool read_event(text *file, trace_source *source, trace_event_kind kind, cursor *line) {
    const cursor fields = *line;
    uint64_t id, second = 0, third = 0;
    if (!take_field(line, &id)) return source_malformed(source, line, "an object's id, which is a number");
    if (kind == TRACE_ALLOCATE) {
        if (!take_field(line, &second)) return source_malformed(source, line, "a size in bytes");
        if (!take_field(line, &third)) third = second / TRACE_WORD_BYTES;
    } else if (kind == TRACE_STORE) {
        if (!take_field(line, &second)) return source_malformed(source, line, "a slot");
        if (!cursor_word(line, "null") && !take_field(line, &third))
            return source_malformed(source, line, "a target's id, or null");
    }
    if (!cursor_done(line)) return source_malformed(source, line, "the end of the line");

    if (kind == TRACE_ALLOCATE) return allocate(file, source, id, second, third);
    const uint64_t last_id = kind == TRACE_STORE ? third : id;
    /* A last "0" that may not be null is the start of "0x". */
    if (source->line_unended &&
        ((kind != TRACE_STORE && id == 0) || id_is_cut(file, source, last_id, last_base(fields))))
        return source_cut(source);
    if (kind == TRACE_FREE) return free_id(file, source, id);
    trace_object object, target = TRACE_NULL;
    if (!look_up(file, source, id, &object)) return false;
    if (kind != TRACE_STORE) return source_emit(source, kind, object);
    return (third == 0 || look_up(file, source, third, &target)) &&
           source_store(source, object, second, target);
}

static bool read_mark(trace_source *source, trace_event_kind kind, cursor *line) {
    if (!allows_origin(source)) return false;
    return cursor_done(line) ? source_emit(source, kind, TRACE_NULL)
                             : source_malformed(source, line, "the end of the line");
}

static bool read_root_writes(trace_source *source, cursor *line) {
    uint64_t count;
    if (!allows_origin(source)) return false;
    if (!take_field(line, &count) || !cursor_done(line)) return source_malformed(source, line, "a count");
    if (!source_emit(source, TRACE_ROOT_WRITES, TRACE_NULL)) return false;
    array_last(&source->queue).size = count;
    return true;
}

static bool read_line(void *state, trace_source *source, cursor *line) {
    text *file = state;
    if (*line->at == 'w' && file->past_header && cursor_word(line, "warning"))
        return allows_origin(source) && source_add_warning(source, *line);
    const char *comment = memchr(line->at, '#', cursor_length(line));
    if (comment) {
        line->end = comment;
        source->line_unended = false;
    }
    if (cursor_done(line)) return true;
    if (!file->past_header) return read_header(file, source, line);

    for (trace_event_kind kind = TRACE_ALLOCATE; kind <= TRACE_REGION_ENDS; kind++)
        if (*line->at == *verbs[kind] && cursor_word(line, verbs[kind]))
            return trace_is_mark(kind) ? read_mark(source, kind, line) : read_event(file, source, kind, line);
    if (cursor_word(line, verbs[TRACE_ROOT_WRITES])) return read_root_writes(source, line);
    if (cursor_word(line, "note")) return read_note(source, line);
    if (cursor_contains(line, TEXT_MAGIC " ")) return source_joined(source);
    if (!cursor_word(line, "thread"))
        return source_malformed(
            source, line, "alloc, store, free, root, drop, thread, note, warning, root-writes or a mark");
    uint64_t thread;
    if (!take_field(line, &thread) || !cursor_done(line))
        return source_malformed(source, line, "a thread's number");
    return source_set_thread(source, thread);
}

static void release(void *state) {
    text *file = state;
    int_map_free(&file->objects);
}

const trace_format trace_format_text = {
    .name = "gclab-text",
    .state_bytes = sizeof(text),
    .recognises = recognises,
    .read_line = read_line,
    .release = release,
};
