/* Tells formats apart by content: file names say nothing, as several tools use ".trace". */
#include "workloads/trace/format.h"

#include <ctype.h>

enum { FIRST_HEAPTRACK = 0x10000 };

extern const trace_format trace_format_binary, trace_format_text, trace_format_valgrind,
    trace_format_heaptrack, trace_format_mtrace, trace_format_garcosim, trace_format_rep;

/* Valgrind's comes early because its log may begin with the program's output, which can look like anything.
 */
static const trace_format *const formats[] = {
    &trace_format_binary, &trace_format_text,     &trace_format_valgrind, &trace_format_heaptrack,
    &trace_format_mtrace, &trace_format_garcosim, &trace_format_rep,
};

static bool is_json_with(cursor text, const char *key) {
    if (!cursor_take(&text, "{")) return false;
    cursor line;
    return cursor_line(&text, &line) && cursor_take(&line, key);
}

static bool is_elephant_tracks(cursor text) {
    cursor line;
    do {
        if (!cursor_line(&text, &line)) return false;
    } while (*line.at == '#');
    const char kind = cursor_letter(&line);
    uint64_t number;
    cursor_take(&line, "0x");
    return kind && strchr("MNAIPVUED", kind) && cursor_hex(&line, &number) && cursor_between_words(&line) &&
           !cursor_done(&line) && cursor_digit_value(*line.at) < 16;
}

static bool is_text(cursor line) {
    for (; line.at < line.end; line.at++)
        if (iscntrl((unsigned char)*line.at) && !isspace((unsigned char)*line.at)) return false;
    return true;
}

static bool is_archive(cursor start) {
    return cursor_take(&start, "\x1f\x8b") || cursor_take(&start, "\x28\xb5\x2f\xfd");
}

/* What the file is, if we know it and cannot use it. */
static const char *known_kind(cursor head, cursor first) {
    if (is_json_with(head, "\"snapshot\""))
        return "a V8 heap snapshot, which shows one moment and no history";
    if (cursor_take(&first, "JAVA PROFILE 1.0"))
        return "a Java HPROF heap dump, which shows one moment and no history";
    if (is_json_with(head, "\"address\"") ||
        (is_json_with(head, "\"type\"") && cursor_contains(&first, "\"ROOT\"")))
        return "a Ruby heap dump (ObjectSpace.dump_all), which shows one moment and no history";
    if (cursor_take(&first, "Memory not freed") || cursor_take(&first, "No memory leaks") ||
        cursor_contains(&first, "was never alloc'd") || cursor_contains(&first, " duplicate: "))
        return "a report printed by mtrace(1); give the log that it was made from";
    if (is_elephant_tracks(head)) return "an Elephant Tracks trace";
    if (cursor_take(&first, "\xff\xfe") || cursor_take(&first, "\xfe\xff"))
        return "UTF-16 text; save it as UTF-8";
    if (is_archive(first)) return "an archive inside an archive; unpack it first";
    if (cursor_contains(&first, "\r") && is_text(first))
        return "text whose lines end in CR alone; save it with LF or CRLF";
    if (cursor_word(&first, "alloc")) return "text that lacks the first line 'gclab-trace 1'";
    return NULL;
}

bool trace_format_begins(cursor line) {
    uint64_t version;
    cursor rest = line;
    if (cursor_letter(&rest) == 'v')
        return cursor_hex(&rest, &version) && version >= FIRST_HEAPTRACK &&
               trace_format_heaptrack.recognises(line);
    return is_archive(line) || cursor_take(&line, "\x89gclab") || cursor_word(&line, "gclab-trace") ||
           cursor_phrase(&line, "= Start");
}

const trace_format *trace_format_detect(cursor head, gc_error *error) {
    cursor rest = head, first;
    if (!cursor_line(&rest, &first)) {
        gc_error_set(error, GC_ERROR_INPUT, "the file is empty");
        return NULL;
    }
    head.at = first.at;
    for (size_t i = 0; i < sizeof formats / sizeof(trace_format *); i++) {
        if (!formats[i]->recognises(head)) continue;
        /* A program may print a CR into a valgrind log. */
        const bool may_have_returns = formats[i] == &trace_format_valgrind && cursor_contains(&head, "\n");
        if (may_have_returns || !cursor_contains(&first, "\r")) return formats[i];
    }

    const char *kind = known_kind(head, first);
    if (kind)
        gc_error_set(error, GC_ERROR_INPUT, "gclab does not read this: it is %s", kind);
    else
        gc_error_set(error, GC_ERROR_INPUT,
                     "not a trace in a known format; gclab reads its own, heaptrack, GarCoSim, valgrind "
                     "--trace-malloc, mtrace and malloc-lab .rep");
    return NULL;
}
