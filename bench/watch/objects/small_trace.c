#include "bench/watch/objects/small_trace.h"

#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "workloads/io/input_stream.h"
#include "workloads/trace/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_TEXT_BYTES = 64 * 1024, ALL_SLOTS_DRAWN = 4 };

typedef struct reading {
    trace_reader *reader;
    trace_event events[SCRIPT_MAX_OPERATIONS];
    size_t event_count;
    bool is_text, has_frees, has_directions;

    script *result;
    text_list *listing;
    size_t lines_done;
    object_number roots[SCRIPT_MAX_OPERATIONS];
    object_number targets[SCRIPT_MAX_OBJECTS + 1][SCRIPT_MAX_SLOTS]; /* of the drawn slots */
    object_set live;
} reading;

#define TOO_LARGE(error, ...) (gc_error_set(error, GC_ERROR_INPUT, __VA_ARGS__), TRACE_IS_LARGE)

/* The place of a slot among the drawn ones, or where it would go. */
static size_t drawn_index(const script_object *object, size_t slot) {
    size_t index = 0;
    while (index < object->drawn_count && object->drawn[index] < slot) index++;
    return index;
}

static bool draw_slot(script_object *object, size_t slot) {
    const size_t index = drawn_index(object, slot);
    if (index < object->drawn_count && object->drawn[index] == slot) return true;
    if (object->drawn_count == SCRIPT_MAX_SLOTS) return false;
    memmove(&object->drawn[index + 1], &object->drawn[index], (object->drawn_count++ - index) * sizeof slot);
    object->drawn[index] = slot;
    return true;
}

static small_trace_verdict take_event(reading *self, const trace_event *event, gc_error *error) {
    if (event->kind > TRACE_ROOT_DROP) return TRACE_IS_SMALL;
    if (event->object > SCRIPT_MAX_OBJECTS)
        return TOO_LARGE(error, "it has over %d objects", SCRIPT_MAX_OBJECTS);
    if (self->event_count == SCRIPT_MAX_OPERATIONS)
        return TOO_LARGE(error, "it has over %d events", SCRIPT_MAX_OPERATIONS);
    self->events[self->event_count++] = *event;
    script_object *object = &self->result->objects[event->object];
    if (event->kind == TRACE_STORE && !draw_slot(object, event->slot))
        return TOO_LARGE(error, "it stores into over %d slots of one object", SCRIPT_MAX_SLOTS);
    if (event->kind != TRACE_ALLOCATE) return TRACE_IS_SMALL;
    *object = (script_object){.bytes = event->size, .slots = event->slots};
    snprintf(object->name, sizeof object->name, "%" PRIu32, event->object);
    for (size_t slot = 0; object->slots <= ALL_SLOTS_DRAWN && slot < object->slots; slot++)
        draw_slot(object, slot);
    return gc_layout_bytes(script_layout(object)) > SCRIPT_MAX_OBJECT_BYTES
               ? TOO_LARGE(error, "it has an object of over %d bytes", SCRIPT_MAX_OBJECT_BYTES)
               : TRACE_IS_SMALL;
}

static small_trace_verdict read_events(reading *self, gc_error *error) {
    for (;;) {
        trace_event event;
        const trace_step step = trace_reader_next(self->reader, &event, error);
        if (step != TRACE_STEP_EVENT) return step == TRACE_STEP_END ? TRACE_IS_SMALL : TRACE_IS_FAULTY;
        const small_trace_verdict verdict = take_event(self, &event, error);
        if (verdict != TRACE_IS_SMALL) return verdict;
    }
}

static void split_lines(char *text, text_list *lines) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0) text += strlen(byte_order_mark);
    while (text && *text) {
        char *line = strsep(&text, "\n");
        for (char *blank = line; (blank = strpbrk(blank, "\t\r")); blank++) *blank = ' ';
        char *valid = text_as_utf8(line);
        text_list_add(lines, "%s", valid);
        free(valid);
    }
}

static small_trace_verdict read_listing(const char *path, text_list *listing, gc_error *error) {
    char *text = memory_zeroed(MOST_TEXT_BYTES + 2, 1);
    input_stream *stream = input_stream_open(path, error);
    size_t bytes = 0;
    const bool is_read = stream && input_stream_read(stream, text, MOST_TEXT_BYTES + 1, &bytes, error);
    input_stream_close(stream);
    if (is_read && bytes <= MOST_TEXT_BYTES) split_lines(text, listing);
    free(text);
    if (!is_read) return TRACE_IS_FAULTY;
    return bytes > MOST_TEXT_BYTES ? TOO_LARGE(error, "its text is over 64 KiB") : TRACE_IS_SMALL;
}

static object_set reachable(const reading *self) {
    object_set live = 0;
    for (size_t root = 0; root < SCRIPT_MAX_OPERATIONS; root++) live |= object_set_of(self->roots[root]);
    for (object_set before = 0; before != live;) {
        before = live;
        for (object_number owner = 1; owner <= SCRIPT_MAX_OBJECTS; owner++)
            for (size_t i = 0; live & object_set_of(owner) && i < SCRIPT_MAX_SLOTS; i++)
                live |= object_set_of(self->targets[owner][i]);
    }
    return live;
}

static void add_operation(reading *self, operation next) {
    script *result = self->result;
    next.live = self->live = reachable(self);
    result->operations[result->operation_count++] = next;
    uint64_t live_bytes = 0;
    for (object_number number = 1; number <= SCRIPT_MAX_OBJECTS; number++)
        if (self->live & object_set_of(number))
            live_bytes += gc_layout_standard_bytes(script_layout(&result->objects[number]));
    if (live_bytes > result->peak_live_bytes) result->peak_live_bytes = live_bytes;
}

static bool blame(const reading *self, uint64_t place, const char *fault, gc_error *error) {
    gc_error_set(error, GC_ERROR_INPUT, "%s", fault);
    trace_reader_blame(self->reader, place, error);
    return false;
}

/* Takes the comments "# watch: collect" and "# watch: step" on the lines before `end`. */
static bool take_directions(reading *self, size_t end, gc_error *error) {
    while (self->is_text && self->lines_done + 1 < end) {
        const char *comment = strchr(self->listing->items[self->lines_done++], '#');
        char label[8], word[16] = "";
        int colon = 0;
        if (!comment || sscanf(comment, "# %7[A-Za-z] :%n %15[A-Za-z]", label, &colon, word) < 1 || !colon ||
            strcasecmp(label, "watch") != 0)
            continue;
        const bool is_step = strcasecmp(word, "step") == 0;
        if (!is_step && strcasecmp(word, "collect") != 0)
            return blame(self, self->lines_done, "after 'watch:' comes 'collect' or 'step'", error);
        if (self->event_count == SCRIPT_MAX_OPERATIONS)
            return blame(self, self->lines_done, "there are too many events and 'watch:' comments", error);
        self->event_count++;
        self->has_directions = true;
        add_operation(self, (operation){.kind = is_step ? OPERATION_STEP : OPERATION_COLLECT,
                                        .line = self->lines_done});
    }
    return true;
}

/* Sets the first root that holds `held`, and returns its index. */
static size_t replace_root(reading *self, object_number held, object_number next) {
    size_t root = 0;
    while (self->roots[root] != held) root++;
    self->roots[root] = next;
    return root;
}

static void follow(reading *self, operation *next) {
    const object_number object = next->object;
    if (next->kind == OPERATION_STORE)
        self->targets[object][drawn_index(&self->result->objects[object], next->slot)] = next->target;
    else if (next->kind == OPERATION_ALLOCATE || next->kind == OPERATION_ROOT)
        next->root = replace_root(self, 0, object);
    else
        next->root = replace_root(self, object, 0);
    for (size_t owner = 1; next->kind == OPERATION_FREE && owner <= SCRIPT_MAX_OBJECTS; owner++)
        for (size_t i = 0; i < SCRIPT_MAX_SLOTS; i++)
            if (self->targets[owner][i] == object) self->targets[owner][i] = 0;
}

/* For a format that is not gclab's text, which is listed as that would have it. */
static void list_event(reading *self, const trace_event *event) {
    static const char *const words[] = {
        [TRACE_FREE] = "free", [TRACE_ROOT_ADD] = "root", [TRACE_ROOT_DROP] = "drop"};
    if (event->kind == TRACE_ALLOCATE)
        text_list_add(self->listing, "alloc %" PRIu32 " %" PRIu64, event->object, event->size);
    else if (event->kind == TRACE_STORE)
        text_list_add(self->listing, "store %" PRIu32 " %" PRIu64 " %" PRIu32, event->object, event->slot,
                      event->target);
    else
        text_list_add(self->listing, "%s %" PRIu32, words[event->kind], event->object);
}

static bool translate(reading *self, const trace_event *event, gc_error *error) {
    static const operation_kind kinds[] = {[TRACE_ALLOCATE] = OPERATION_ALLOCATE,
                                           [TRACE_STORE] = OPERATION_STORE,
                                           [TRACE_FREE] = OPERATION_FREE,
                                           [TRACE_ROOT_ADD] = OPERATION_ROOT,
                                           [TRACE_ROOT_DROP] = OPERATION_DROP};
    if (!take_directions(self, event->place, error)) return false;
    if (self->has_frees && event->kind >= TRACE_ROOT_ADD) return true;
    if (!self->is_text) list_event(self, event);
    operation next = {.kind = kinds[event->kind],
                      .object = event->object,
                      .target = event->target,
                      .slot = event->slot,
                      .line = self->is_text ? event->place : self->listing->count};
    if (next.kind == OPERATION_ALLOCATE && self->is_text)
        (void)sscanf(self->listing->items[next.line - 1], "%*s %23[0-9A-Fa-fXx]",
                     self->result->objects[next.object].name);
    if (next.kind != OPERATION_ALLOCATE &&
        (object_set_of(next.object) | object_set_of(next.target)) & ~self->live)
        return blame(self, event->place, "it uses an object that no root reaches any more", error);
    follow(self, &next);
    add_operation(self, next);
    return true;
}

static small_trace_verdict read_script(reading *self, const char *path, gc_error *error) {
    small_trace_verdict verdict = read_events(self, error);
    if (verdict != TRACE_IS_SMALL) return verdict;
    self->is_text = strcmp(trace_reader_format(self->reader), "gclab-text") == 0;
    self->has_frees = trace_reader_totals(self->reader)->traits & TRACE_HAS_FREES;
    if (self->is_text && (verdict = read_listing(path, self->listing, error)) != TRACE_IS_SMALL)
        return verdict;
    if (self->is_text && self->event_count &&
        self->events[self->event_count - 1].place > self->listing->count)
        return TOO_LARGE(error, "its text has a zero byte");
    for (size_t i = 0, count = self->event_count; i < count; i++)
        if (!translate(self, &self->events[i], error)) return TRACE_IS_FAULTY;
    if (!take_directions(self, self->listing->count + 1, error)) return TRACE_IS_FAULTY;
    if (!self->has_directions) add_operation(self, (operation){.kind = OPERATION_COLLECT});
    if (trace_reader_warning(self->reader)) message_warning("%s", trace_reader_warning(self->reader));
    return TRACE_IS_SMALL;
}

small_trace_verdict small_trace_read(const char *path, script *result, text_list *listing, gc_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return TOO_LARGE(error, "it is no regular file, so it can be read only once");
    reading *self = memory_zeroed(1, sizeof *self);
    self->result = result;
    self->listing = listing;
    self->reader = trace_reader_open(path, error);
    const small_trace_verdict verdict = self->reader ? read_script(self, path, error) : TRACE_IS_FAULTY;
    trace_reader_close(self->reader);
    free(self);
    if (verdict != TRACE_IS_SMALL) text_list_free(listing);
    return verdict;
}
