/* What the formats' readers have in common: see format.h. */
#include "workloads/trace/format.h"

#include <inttypes.h>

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

bool source_malloc(trace_source *source, int_map *blocks, uint64_t address, uint64_t size) {
    uint64_t *block = int_map_insert(blocks, address);
    if (!block) return SOURCE_OUT_OF_MEMORY(source);
    if (*block != TRACE_NULL) {
        source->oddities[ODD_MISSED_FREE]++;
        if (!source_emit(source, TRACE_FREE, (trace_object)*block)) return false;
    }
    *block = source->newest + 1;
    return source_allocate(source, size, size / TRACE_WORD_BYTES);
}

bool source_free(trace_source *source, int_map *blocks, uint64_t address) {
    uint64_t block;
    if (int_map_remove(blocks, address, &block)) return source_emit(source, TRACE_FREE, (trace_object)block);
    source->oddities[ODD_UNKNOWN_FREE]++;
    return true;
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
    return SOURCE_FAIL(
        source, "a second recording begins here, as if two files were joined; give them one at a time");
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
