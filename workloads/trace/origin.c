#include "workloads/trace/event.h"

#include <string.h>

/* The length of the printable UTF-8 character that begins at `at`, or 0. */
static size_t character_bytes(const unsigned char *at, size_t left) {
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    if (*at < 0x80) return *at >= ' ' && *at <= '~';
    const size_t bytes = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    if (bytes == 0 || bytes > left) return 0;
    uint32_t code = *at & 0x7fU >> bytes;
    for (size_t i = 1; i < bytes; i++) {
        if (at[i] >> 6 != 2) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= least[bytes] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? bytes : 0;
}

/* Leaves one line of printable UTF-8, with single spaces between its words. False if it had to be cut. */
static bool tidy(const char *text, size_t length, char line[TRACE_WARNING_BYTES]) {
    size_t used = 0;
    bool spaced = false, whole = true;
    for (size_t at = 0, step; at < length && whole; at += step) {
        const size_t bytes = character_bytes((const unsigned char *)text + at, length - at);
        step = bytes ? bytes : 1;
        if (text[at] == ' ' || (text[at] >= '\t' && text[at] <= '\r')) {
            spaced = used > 0;
        } else if ((whole = used + spaced + step < TRACE_WARNING_BYTES)) {
            if (spaced) line[used++] = ' ';
            memcpy(line + used, bytes ? text + at : "?", step);
            used += step;
            spaced = false;
        }
    }
    line[used] = '\0';
    return whole;
}

bool trace_origin_warn(trace_origin *origin, const char *sentence, size_t length) {
    if (origin->warning_count == TRACE_MAX_WARNINGS) return false;
    char *line = origin->warnings[origin->warning_count];
    const bool whole = tidy(sentence, length, line);
    origin->warning_count += *line != '\0';
    return whole;
}
