/* The .rep files of the CS:APP malloc lab. Their headers differ from course to course and are often wrong, so
 * they only draw warnings. */
#include "workloads/trace/format.h"

enum { LONG_HEADER = 4, MAX_WEIGHT = 3 };

typedef struct rep {
    block_table blocks;
    uint64_t header[LONG_HEADER], header_lines;
    uint64_t operations, id_count, peak_bytes;
    bool past_header, has_size;
    uint64_t size; /* the last one given: the course's driver uses it again for a line that has none */
} rep;

static bool is_header_line(cursor line) {
    uint64_t number;
    return cursor_decimal(&line, &number) && cursor_done(&line);
}

static bool is_operation(char letter) {
    return letter == 'a' || letter == 'r' || letter == 'f';
}

static bool recognises(cursor head) {
    cursor line;
    size_t header_lines = 0;
    for (; cursor_line(&head, &line); header_lines++) {
        if (is_header_line(line)) continue;
        uint64_t id;
        return header_lines == 2 || header_lines == 4 ||
               (is_operation(cursor_letter(&line)) && cursor_decimal(&line, &id));
    }
    return header_lines == 2 || header_lines == 4;
}

static bool read_line(void *state, trace_source *source, cursor *line) {
    rep *file = state;
    if (is_header_line(*line)) {
        if (file->past_header) return source_joined(source);
        if (file->header_lines++ < LONG_HEADER) cursor_decimal(line, &file->header[file->header_lines - 1]);
        return true;
    }
    file->past_header = true;

    const cursor whole = *line;
    const char operation = cursor_letter(line);
    if (!is_operation(operation)) return source_malformed(source, &whole, "a, r or f");
    uint64_t id = 0;
    const bool frees_null = operation == 'f' && cursor_word(line, "-1");
    if (!frees_null && !cursor_decimal(line, &id)) return source_malformed(source, line, "an id");
    if (operation != 'f') {
        const bool may_repeat = file->has_size && cursor_done(line) && !source->line_unended;
        if (!may_repeat && !cursor_decimal(line, &file->size))
            return source_malformed(source, line, "a size");
        file->has_size = true;
    }
    if (!cursor_done(line)) return source_malformed(source, line, "the end of the line");

    file->operations++;
    if (operation != 'f' && id >= file->id_count) file->id_count = id + 1;
    if (operation == 'f') return frees_null || source_free(source, &file->blocks, id);
    if (operation == 'r') {
        if (int_map_find(&file->blocks.by_address, id) && !source_free(source, &file->blocks, id))
            return false;
        if (file->size == 0) return true;
    }
    if (!source_malloc(source, &file->blocks, id, file->size)) return false;
    if (file->blocks.live_bytes > file->peak_bytes) file->peak_bytes = file->blocks.live_bytes;
    return true;
}

/* Four numbers are a heap size or a weight, the ids, the operations, and a weight, a flag or the peak. Two
 * are the middle ones. */
static bool finish(void *state, trace_source *source) {
    const rep *file = state;
    if (file->header_lines != 2 && file->header_lines != LONG_HEADER) return true;
    const uint64_t *counts = file->header + (file->header_lines == LONG_HEADER);
    /* The course's driver only needs there to be enough. */
    if (file->id_count > counts[0]) source_compare_total(source, "ids", counts[0], file->id_count);
    source_compare_total(source, "operations", counts[1], file->operations);
    if (file->header[0] <= MAX_WEIGHT && file->header[3] > MAX_WEIGHT)
        source_compare_total(source, "bytes live at the peak", file->header[3], file->peak_bytes);
    return true;
}

static void release(void *state) {
    rep *file = state;
    block_table_free(&file->blocks);
}

const trace_format trace_format_rep = {
    .name = "rep",
    .state_bytes = sizeof(rep),
    .recognises = recognises,
    .read_line = read_line,
    .finish = finish,
    .release = release,
};
