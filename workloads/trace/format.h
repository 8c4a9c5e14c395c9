/* What a format's reader is, and what it has to work with. To add one, write its file and list it in
 * detect.c and meson.build. */
#ifndef WORKLOADS_TRACE_FORMAT_H
#define WORKLOADS_TRACE_FORMAT_H

#include "workloads/containers/int_map.h"
#include "workloads/trace/ledger.h"
#include "workloads/trace/window.h"

enum {
    TRACE_MAX_LINE_BYTES = 16 << 20,
    TRACE_BATCH_EVENTS = 256, /* few enough to stay in the processor's nearest cache */
    TRACE_SHOWN_DISAGREEMENTS = 5,
    TRACE_HEAD_BYTES = 1 << 20, /* how much of a file may be needed to tell its format */
};

/* What real files have and a reader passes over. They are counted for one warning. */
typedef enum trace_oddity {
    ODD_UNKNOWN_FREE,
    ODD_MISSED_FREE,
    ODD_UNKNOWN_ROOT,
    ODD_NEVER_ROOTED,
    ODD_LOST_CALL,
    ODD_LOST_RESULT,
    ODD_UNKNOWN_CALL,
    ODD_FOREIGN_LINE,
    ODD_CUT_LINE,
    ODD_UNENDED_LINE,
    ODD_UNFINISHED_FILE,
    ODD_COUNT,
} trace_oddity;

/* A total that the file states and its lines do not bear out. */
typedef struct trace_disagreement {
    const char *of_what;
    uint64_t stated, found;
} trace_disagreement;

typedef ARRAY(trace_event) trace_queue;

typedef struct trace_source {
    const char *format_name;
    unsigned own_version; /* of gclab's own format; 0 for another */
    trace_origin origin;  /* its traits are kept in the ledger until the end */
    trace_window window;
    gc_error error; /* a reader gives the cause; the place is added for it */

    uint64_t place; /* the line, or in a binary file the event; 0 for the file as a whole */
    uint32_t thread;
    bool line_unended; /* this is the last line, and the file may stop in the middle of it */

    trace_queue queue; /* events not yet checked or handed out */
    bool withholding;  /* the queue is to stay as it is while more lines are read */
    bool ended;
    bool skimming; /* for trace_peek */
    trace_object newest;
    trace_ledger ledger; /* of the events that have left the queue */
    uint64_t oddities[ODD_COUNT];
    uint64_t disagreement_count;
    trace_disagreement disagreements[TRACE_SHOWN_DISAGREEMENTS];
} trace_source;

/* `state` is `state_bytes` of the format's own, zero at first. The functions are false on failure. */
typedef struct trace_format {
    const char *name;
    size_t state_bytes;
    bool (*recognises)(cursor head);
    /* One of these two. A line is not blank and has no blanks at its ends; `read_more` sets `ended`. */
    bool (*read_line)(void *state, trace_source *source, cursor *line);
    bool (*read_more)(void *state, trace_source *source);
    /* Both optional. `finish` comes after the last line. */
    bool (*finish)(void *state, trace_source *source);
    void (*release)(void *state);
} trace_format;

/* `head` is the start of the file, after any byte-order mark. Null if the format is none that we read. */
const trace_format *trace_format_detect(cursor head, gc_error *error);

/* Whether `line` is unmistakably the first of an archive or a trace, but for a valgrind log. */
bool trace_format_begins(cursor line);

#define SOURCE_FAIL(source, ...) GC_FAIL(&(source)->error, GC_ERROR_INPUT, __VA_ARGS__)
#define SOURCE_OUT_OF_MEMORY(source) GC_FAIL(&(source)->error, GC_ERROR_MEMORY, "out of memory")

/* Each of these queues an event, on the source's thread and at its place. An allocation becomes `newest`. */
bool source_allocate(trace_source *source, uint64_t size, uint64_t slots);
bool source_store(trace_source *source, trace_object object, uint64_t slot, trace_object target);
bool source_emit(trace_source *source, trace_event_kind kind, trace_object object);

/* The live blocks in a log of a C allocator, by what the file calls them. All zeros is an empty one. */
typedef struct block_table {
    int_map by_address; /* the low half of the size, above the object */
    int_map high_sizes; /* the high half, where it is not 0 */
    uint64_t live_bytes;
} block_table;

void block_table_free(block_table *blocks);

bool source_malloc(trace_source *source, block_table *blocks, uint64_t address, uint64_t size);
bool source_free(trace_source *source, block_table *blocks, uint64_t address);

/* The object that a file's `id` names in `objects`. Fails if there is none. */
bool source_lookup(trace_source *source, const int_map *objects, uint64_t id, trace_object *object);

/* Whether `id`, the last thing on its line, is likely to have lost digits: the file stops there, a longer id
 * begins so, and this one names no object that is alive for certain. */
bool source_id_is_cut(const trace_source *source, const int_map *objects, uint64_t id, unsigned base);

bool source_set_thread(trace_source *source, uint64_t thread);

/* Warns if they differ. `of_what` is a static string, such as "bytes allocated". */
void source_compare_total(trace_source *source, const char *of_what, uint64_t stated, uint64_t found);

/* One line on the oddities and disagreements; empty if there are none. */
void source_compose_warning(const trace_source *source, char *warning, size_t bytes);

/* Refuses a file in which a second one begins at this place. */
bool source_joined(trace_source *source);

/* For a line that makes no sense from `rest` on. It fails, unless the file was merely cut there. */
bool source_malformed(trace_source *source, const cursor *rest, const char *expected);

/* Leaves out the last line, in which the file was cut. Always true. */
bool source_cut(trace_source *source);

/* Fails if the origin has no room for it. */
bool source_add_warning(trace_source *source, cursor sentence);

/* Fails if `version` is past `known`. */
bool source_check_version(trace_source *source, uint64_t version, unsigned known);

#endif
