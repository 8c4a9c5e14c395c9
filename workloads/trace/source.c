/* What the formats' readers have in common: see format.h. */
#include "workloads/trace/format.h"

#include <inttypes.h>
#include <stdarg.h>

enum { QUOTED_BYTES = 40 };

static bool enqueue(trace_source *source, trace_event event) {
    event.thread = source->thread;
    event.place = source->place;
    return array_push(&source->queue, event) || SOURCE_OUT_OF_MEMORY(source);
}

bool source_allocate(trace_source *source, uint64_t size, uint64_t slots) {
    return enqueue(
        source,
        (trace_event){.kind = TRACE_ALLOCATE, .object = ++source->newest, .size = size, .slots = slots});
}

bool source_store(trace_source *source, trace_object object, uint64_t slot, trace_object target) {
    return enqueue(source,
                   (trace_event){.kind = TRACE_STORE, .object = object, .slot = slot, .target = target});
}

bool source_emit(trace_source *source, trace_event_kind kind, trace_object object) {
    return enqueue(source, (trace_event){.kind = kind, .object = object});
}

static bool free_block(trace_source *source, block_table *blocks, uint64_t address, uint64_t block) {
    uint64_t high_size = 0;
    if (blocks->high_sizes.count) int_map_remove(&blocks->high_sizes, address, &high_size);
    blocks->live_bytes -= high_size << 32 | block >> 32;
    return source_emit(source, TRACE_FREE, (trace_object)block);
}

bool source_malloc(trace_source *source, block_table *blocks, uint64_t address, uint64_t size) {
    uint64_t *block = int_map_insert(&blocks->by_address, address);
    if (!block) return SOURCE_OUT_OF_MEMORY(source);
    if (*block != 0) {
        source->oddities[ODD_MISSED_FREE]++;
        if (!free_block(source, blocks, address, *block)) return false;
    }
    *block = size << 32 | (source->newest + 1);
    if (size >> 32 && !int_map_put(&blocks->high_sizes, address, size >> 32))
        return SOURCE_OUT_OF_MEMORY(source);
    blocks->live_bytes += size;
    return source_allocate(source, size, size / TRACE_WORD_BYTES);
}

bool source_free(trace_source *source, block_table *blocks, uint64_t address) {
    uint64_t block;
    if (int_map_remove(&blocks->by_address, address, &block))
        return free_block(source, blocks, address, block);
    source->oddities[ODD_UNKNOWN_FREE]++;
    return true;
}

void block_table_free(block_table *blocks) {
    int_map_free(&blocks->by_address);
    int_map_free(&blocks->high_sizes);
    blocks->live_bytes = 0;
}

void source_compare_total(trace_source *source, const char *of_what, uint64_t stated, uint64_t found) {
    if (stated != found && source->disagreement_count++ < TRACE_SHOWN_DISAGREEMENTS)
        source->disagreements[source->disagreement_count - 1] = (trace_disagreement){of_what, stated, found};
}

bool source_lookup(trace_source *source, const int_map *objects, uint64_t id, trace_object *object) {
    const uint64_t *found = int_map_find(objects, id);
    if (!found) return SOURCE_FAIL(source, "object %" PRIu64 " was never allocated", id);
    *object = (trace_object)*found;
    return true;
}

bool source_id_is_cut(const trace_source *source, const int_map *objects, uint64_t id, unsigned base) {
    if (!source->line_unended || id == 0) return false;
    const uint64_t *named = int_map_find(objects, id);
    if (named && trace_ledger_has_root(&source->ledger, (trace_object)*named)) return false;
    int_map_entry other;
    for (size_t at = 0; int_map_next(objects, &at, &other);)
        for (uint64_t start = other.key / base; start >= id; start /= base)
            if (start == id) return true;
    return false;
}

bool source_set_thread(trace_source *source, uint64_t thread) {
    if (thread > UINT32_MAX)
        return SOURCE_FAIL(source, "thread %" PRIu64 " is past the limit of %" PRIu32, thread, UINT32_MAX);
    source->thread = (uint32_t)thread;
    return true;
}

bool source_joined(trace_source *source) {
    return SOURCE_FAIL(source, "a second recording begins here, as if two files were joined or two processes "
                               "wrote to one; give them one at a time");
}

bool source_cut(trace_source *source) {
    source->oddities[ODD_CUT_LINE] = 1;
    source->ledger.totals.traits |= TRACE_CUT_SHORT;
    return true;
}

bool source_malformed(trace_source *source, const cursor *rest, const char *expected) {
    if (rest->overflowed) return SOURCE_FAIL(source, "a number is past the limit of 64 bits");
    cursor found = *rest;
    cursor_skip_blanks(&found);
    cursor after_word = found;
    while (!cursor_between_words(&after_word)) after_word.at++;
    if (source->line_unended && cursor_done(&after_word)) return source_cut(source);
    if (cursor_done(&found)) return SOURCE_FAIL(source, "expected %s, but the line ends", expected);

    if (cursor_contains(&found, "\xc2\xa0"))
        return SOURCE_FAIL(source, "the line has a no-break space (U+00A0); use plain spaces");

    char quoted[QUOTED_BYTES * sizeof "\\xff"];
    size_t length = 0;
    for (size_t i = 0; i < QUOTED_BYTES && i < cursor_length(&found); i++) {
        const int letter = found.at[i] == '\t' ? ' ' : (unsigned char)found.at[i];
        length += (size_t)snprintf(quoted + length, sizeof quoted - length,
                                   letter >= ' ' && letter <= '~' ? "%c" : "\\x%02x", letter);
    }
    return SOURCE_FAIL(source, "expected %s, but found '%s%s'", expected, quoted,
                       cursor_length(&found) > QUOTED_BYTES ? "..." : "");
}

bool source_add_warning(trace_source *source, cursor sentence) {
    return trace_origin_warn(&source->origin, sentence.at, cursor_length(&sentence)) ||
           SOURCE_FAIL(source, "past the limit of %d warnings of %d bytes each", TRACE_MAX_WARNINGS,
                       TRACE_WARNING_BYTES - 1);
}

bool source_check_version(trace_source *source, uint64_t version, unsigned known) {
    if (version <= known) return true;
    return SOURCE_FAIL(source,
                       "%s format version %" PRIu64 " is newer than this gclab, which reads up to version %u",
                       source->format_name, version, known);
}

/* Adds what there is room for. */
__attribute__((format(printf, 3, 4))) static void add_clause(char *warning, size_t bytes, const char *format,
                                                             ...) {
    if (*warning) snprintf(warning + strlen(warning), bytes - strlen(warning), "; ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning + strlen(warning), bytes - strlen(warning), format, arguments);
    va_end(arguments);
}

void source_compose_warning(const trace_source *source, char *warning, size_t bytes) {
    static const char *const phrases[ODD_COUNT][2] = {
        [ODD_UNKNOWN_FREE] = {"free of an unknown block ignored", "frees of unknown blocks ignored"},
        [ODD_MISSED_FREE] = {"block taken as freed because it was allocated again",
                             "blocks taken as freed because they were allocated again"},
        [ODD_UNKNOWN_ROOT] = {"drop of an unknown root ignored", "drops of unknown roots ignored"},
        [ODD_NEVER_ROOTED] = {"object never rooted, so kept until the end",
                              "objects never rooted, so kept until the end"},
        [ODD_LOST_CALL] = {"block taken as 0 bytes because the log has no call for it, as with valloc",
                           "blocks taken as 0 bytes because the log has no call for them, as with valloc"},
        [ODD_LOST_RESULT] = {"call with no result ignored", "calls with no result ignored"},
        [ODD_UNKNOWN_CALL] = {"call to an unknown function ignored", "calls to unknown functions ignored"},
        [ODD_FOREIGN_LINE] = {"line of what seems a second, joined trace ignored",
                              "lines of what seems a second, joined trace ignored"},
        [ODD_CUT_LINE] = {"cut last line ignored"},
        [ODD_UNENDED_LINE] = {"last line read as it stands, though it has no line end and may be cut"},
        [ODD_UNFINISHED_FILE] = {"unfinished recording read up to where its writer was cut off"},
    };
    *warning = '\0';
    for (size_t kind = 0; kind < ODD_COUNT; kind++) {
        const uint64_t count = source->oddities[kind];
        if (count > 0) add_clause(warning, bytes, "%" PRIu64 " %s", count, phrases[kind][count > 1]);
    }
    for (size_t i = 0; i < source->disagreement_count && i < TRACE_SHOWN_DISAGREEMENTS; i++) {
        const trace_disagreement *total = &source->disagreements[i];
        add_clause(warning, bytes, "the file's own total of %s is %" PRIu64 ", but gclab read %" PRIu64,
                   total->of_what, total->stated, total->found);
    }
    if (source->disagreement_count > TRACE_SHOWN_DISAGREEMENTS)
        add_clause(warning, bytes, "other totals differ too");
}
