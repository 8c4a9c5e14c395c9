#include "bench/program/output.h"

#include "bench/cache/identity.h"
#include "bench/support/text.h"
#include "workloads/io/atomic_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 16 << 10, TAIL_BYTES = 2000, EXCERPT_BEFORE = 40, EXCERPT_BYTES = 80 };

static off_t length_of(const scratch_file *output) {
    file_stamp stamp = {0};
    file_stamp_take(output->descriptor, &stamp);
    return (off_t)stamp.bytes;
}

/* Returns how many bytes there were. */
static size_t read_at(const scratch_file *output, off_t offset, char *bytes, size_t most) {
    const ssize_t count = pread(output->descriptor, bytes, most, offset);
    return count > 0 ? (size_t)count : 0;
}

uint64_t output_checksum(const scratch_file *output) {
    uint64_t sum = 0;
    file_checksum_whole(output->descriptor, (uint64_t)length_of(output), &sum);
    return sum;
}

char *output_tail(const scratch_file *output) {
    const off_t length = length_of(output), start = length > TAIL_BYTES ? length - TAIL_BYTES : 0;
    char text[TAIL_BYTES + 1] = {0};
    size_t end = read_at(output, start, text, TAIL_BYTES);
    while (end > 0 && isspace((unsigned char)text[end - 1])) text[--end] = '\0';
    const char *first_break = strchr(text, '\n');
    return text_copy(start > 0 && first_break ? first_break + 1 : text);
}

char *output_last_line(const scratch_file *output) {
    char *tail = output_tail(output);
    const char *last_break = strrchr(tail, '\n');
    char *line = text_as_utf8(last_break ? last_break + 1 : tail);
    free(tail);
    return line;
}

static void take_excerpt(const scratch_file *output, off_t start, char *excerpt, size_t room) {
    char text[EXCERPT_BYTES + 1] = {0};
    if (read_at(output, start, text, EXCERPT_BYTES) == 0) {
        snprintf(excerpt, room, "the end");
        return;
    }
    text[strcspn(text, "\n")] = '\0';
    /* A cut may fall inside a character. */
    for (char *byte = text; *byte; byte++)
        if (!isprint((unsigned char)*byte)) *byte = '?';
    snprintf(excerpt, room, "'%s'", text);
}

output_difference output_find_difference(const scratch_file *first, const scratch_file *second) {
    output_difference found = {.line = 1};
    off_t at = 0, line_start = 0;
    for (size_t same = PIECE_BYTES; same == PIECE_BYTES; at += (off_t)same) {
        char one[PIECE_BYTES], other[PIECE_BYTES];
        const size_t one_bytes = read_at(first, at, one, sizeof one);
        const size_t other_bytes = read_at(second, at, other, sizeof other);
        for (same = 0; same < one_bytes && same < other_bytes && one[same] == other[same]; same++) {
            if (one[same] != '\n') continue;
            found.line++;
            line_start = at + (off_t)same + 1;
        }
    }
    const off_t start = at - line_start > EXCERPT_BEFORE ? at - EXCERPT_BEFORE : line_start;
    take_excerpt(first, start, found.excerpts[0], sizeof *found.excerpts);
    take_excerpt(second, start, found.excerpts[1], sizeof *found.excerpts);
    return found;
}

bool output_save(const scratch_file *output, const char *path, gc_error *error) {
    atomic_file file;
    if (!atomic_file_open(&file, path, error)) return false;
    char piece[PIECE_BYTES];
    off_t at = 0;
    for (size_t bytes; (bytes = read_at(output, at, piece, sizeof piece)) > 0; at += (off_t)bytes)
        if (fwrite(piece, 1, bytes, file.stream) != bytes) break;
    return atomic_file_commit(&file, error);
}
