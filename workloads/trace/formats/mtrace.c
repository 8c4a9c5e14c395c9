/* The log that glibc writes to $MALLOC_TRACE. */
#include "workloads/trace/format.h"

static bool recognises(cursor head) {
    cursor line;
    if (!cursor_line(&head, &line)) return false;
    const char first = cursor_letter(&line);
    return first == '=' ? cursor_word(&line, "Start") : first == '@' && cursor_contains(&line, "[0x");
}

/* A file's name is not quoted and may hold anything, but nothing after the caller has a bracket. */
static void skip_caller(cursor *line) {
    if (*line->at != '@') return;
    const char *bracket = memrchr(line->at, ']', cursor_length(line));
    line->at = bracket ? bracket + 1 : line->end;
}

static bool read_line(void *state, trace_source *source, cursor *line) {
    block_table *blocks = state;
    if (cursor_phrase(line, "= Start")) return source->newest == 0 || source_joined(source);
    if (cursor_word(line, "="))
        return cursor_word(line, "End") || source_malformed(source, line, "Start or End");
    skip_caller(line);
    const cursor record = *line;
    const char sign = cursor_letter(line);
    if (!sign || !strchr("+-<>!", sign)) return source_malformed(source, &record, "one of + - < > !");

    const bool frees = sign == '-' || sign == '<';
    uint64_t address = 0, size = 0;
    if (!cursor_take(line, "(nil)") && !cursor_number(line, &address))
        return source_malformed(source, line, "an address");
    if (!frees && !cursor_number(line, &size)) return source_malformed(source, line, "a size");
    if (!cursor_done(line)) return source_malformed(source, line, "the end of the line");

    /* A last "0" is likelier to be the start of "0x". */
    if (source->line_unended && (frees ? address : size) == 0) return source_cut(source);
    const bool call_failed = sign == '!' || address == 0;
    if (call_failed) return true;
    return frees ? source_free(source, blocks, address) : source_malloc(source, blocks, address, size);
}

static void release(void *state) {
    block_table_free(state);
}

const trace_format trace_format_mtrace = {
    .name = "mtrace",
    .state_bytes = sizeof(block_table),
    .recognises = recognises,
    .read_line = read_line,
    .release = release,
};
