/* GarCoSim's traces. Threads' roots and static fields become our one count of roots for each object, and the
 * root that an object is born with stands for its first `+`. */
#include "workloads/trace/format.h"

#include <inttypes.h>

/* Whose root it is when a line names no thread. */
static const uint64_t NO_THREAD = UINT32_MAX;

typedef struct garcosim {
    int_map objects;        /* id -> object */
    int_map roots;          /* thread and object -> how many */
    int_map statics;        /* class and offset -> object */
    ARRAY(bool) was_rooted; /* by object, less one */
    uint64_t lock_depth;
} garcosim;

/* A line's fields, by their key from '#' to 'Z'. */
typedef struct fields {
    uint64_t present;
    char last_key;
    uint64_t values['Z' - '#' + 1];
} fields;

#define HAS(line, key) (((line)->present >> ((key) - '#') & 1) != 0)
#define FIELD(line, key) ((line)->values[(key) - '#'])

static bool take_fields(cursor *line, fields *taken) {
    *taken = (fields){0};
    while (!cursor_done(line)) {
        const char key = *line->at;
        if (key != '#' && (key < 'A' || key > 'Z')) return false;
        cursor value = {.at = line->at + 1, .end = line->end};
        const bool valid = !cursor_between_words(&value) && cursor_decimal(&value, &FIELD(taken, key));
        line->overflowed = value.overflowed;
        if (!valid || !cursor_between_words(&value) || HAS(taken, key)) return false;
        taken->present |= UINT64_C(1) << (key - '#');
        taken->last_key = key;
        line->at = value.at;
    }
    return true;
}

/* The keys that an operation needs; null if there is no such operation. */
static const char *needed_keys(char operation) {
    static const char *const keys[128] = {['a'] = "OSN", ['+'] = "O", ['-'] = "O", ['w'] = "P#O",
                                          ['c'] = "CFO", ['x'] = "L", ['r'] = "",  ['s'] = ""};
    return (unsigned char)operation < 128 ? keys[(unsigned char)operation] : NULL;
}

static bool recognises(cursor head) {
    cursor line;
    bool commented = false;
    while (cursor_line(&head, &line)) {
        if (*line.at != '%')
            return needed_keys(cursor_letter(&line)) && !cursor_done(&line) && *line.at >= 'A' &&
                   *line.at <= 'Z';
        commented = true;
    }
    return commented;
}

static bool allocate(garcosim *file, trace_source *source, const fields *line) {
    uint64_t *object = int_map_insert(&file->objects, FIELD(line, 'O'));
    if (!object || !array_push(&file->was_rooted, false)) return SOURCE_OUT_OF_MEMORY(source);
    if (*object != TRACE_NULL)
        return SOURCE_FAIL(source, "object %" PRIu64 " is allocated twice; were two files joined?",
                           FIELD(line, 'O'));
    *object = source->newest + 1;
    return source_allocate(source, FIELD(line, 'S'), FIELD(line, 'N'));
}

static bool add_root(garcosim *file, trace_source *source, uint64_t thread, trace_object object) {
    uint64_t *count = int_map_insert(&file->roots, thread << 32 | object);
    if (!count) return SOURCE_OUT_OF_MEMORY(source);
    ++*count;
    if (file->was_rooted.items[object - 1]) return source_emit(source, TRACE_ROOT_ADD, object);
    file->was_rooted.items[object - 1] = true;
    return true;
}

static bool drop_root(garcosim *file, trace_source *source, uint64_t thread, trace_object object) {
    uint64_t key = thread << 32 | object;
    if (!int_map_find(&file->roots, key)) key = NO_THREAD << 32 | object;
    uint64_t *count = int_map_find(&file->roots, key);
    if (!count) {
        source->oddities[ODD_UNKNOWN_ROOT]++;
        return true;
    }
    if (--*count == 0) int_map_remove(&file->roots, key, NULL);
    return source_emit(source, TRACE_ROOT_DROP, object);
}

static bool store_static(garcosim *file, trace_source *source, const fields *line, trace_object target) {
    if ((FIELD(line, 'C') | FIELD(line, 'F')) > UINT32_MAX)
        return SOURCE_FAIL(source, "a class or an offset is past the limit of 32 bits");
    uint64_t *field = int_map_insert(&file->statics, FIELD(line, 'C') << 32 | FIELD(line, 'F'));
    if (!field) return SOURCE_OUT_OF_MEMORY(source);
    const trace_object old = (trace_object)*field;
    *field = target;
    return (target == TRACE_NULL || source_emit(source, TRACE_ROOT_ADD, target)) &&
           (old == TRACE_NULL || source_emit(source, TRACE_ROOT_DROP, old));
}

/* Queues a root's coming or going for an object that `event` names, unless `done` has it already. */
static bool pin(trace_queue *queue, int_map *done, trace_event_kind kind, const trace_event *event,
                trace_object object) {
    if (object == TRACE_NULL || int_map_find(done, object)) return true;
    return int_map_insert(done, object) &&
           array_push(
               queue,
               (trace_event){.kind = kind, .thread = event->thread, .object = object, .place = event->place});
}

/* Pins the objects that the region names, up to the number `last`. */
static bool pin_all(trace_queue *queue, const trace_queue *region, trace_event_kind kind, trace_object last) {
    int_map done = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < region->count; i++) {
        const trace_event *event = &region->items[i];
        fits = (event->object > last || pin(queue, &done, kind, event, event->object)) &&
               (event->target > last || pin(queue, &done, kind, event, event->target));
    }
    int_map_free(&done);
    return fits;
}

/* Inside a locked region an object may be unreachable for a while and come back. So its events were withheld,
 * and every object that they name now gets one more root for as long as the region lasts. */
static bool end_region(trace_source *source) {
    trace_queue region = source->queue;
    trace_queue *queue = &source->queue;
    *queue = (trace_queue){0};
    bool fits = pin_all(queue, &region, TRACE_ROOT_ADD, (trace_object)source->ledger.totals.allocations);
    for (size_t i = 0; fits && i < region.count; i++) {
        const trace_event *event = &region.items[i];
        fits = array_push(queue, *event);
        if (fits && event->kind == TRACE_ALLOCATE)
            fits = array_push(queue, (trace_event){.kind = TRACE_ROOT_ADD,
                                                   .thread = event->thread,
                                                   .object = event->object,
                                                   .place = event->place});
    }
    fits = fits && pin_all(queue, &region, TRACE_ROOT_DROP, source->newest);
    array_free(&region);
    source->withholding = false;
    return fits || SOURCE_OUT_OF_MEMORY(source);
}

static bool lock(garcosim *file, trace_source *source, uint64_t entering) {
    if (entering > 1) return SOURCE_FAIL(source, "a lock is L1 or L0, not L%" PRIu64, entering);
    if (entering) {
        file->lock_depth++;
        source->withholding = true;
        return true;
    }
    if (file->lock_depth == 0) return SOURCE_FAIL(source, "there is no locked region to leave");
    return --file->lock_depth > 0 || end_region(source);
}

static bool perform(garcosim *file, trace_source *source, char operation, const fields *line) {
    if (operation == 'r' || operation == 's') return true;
    if (!source_set_thread(source, HAS(line, 'T') ? FIELD(line, 'T') : 0)) return false;
    if (operation == 'x') return lock(file, source, FIELD(line, 'L'));
    if (operation == 'a') return allocate(file, source, line);

    trace_object object = TRACE_NULL, parent;
    const bool is_null = FIELD(line, 'O') == 0 && (operation == 'w' || operation == 'c');
    if (!is_null && !source_lookup(source, &file->objects, FIELD(line, 'O'), &object)) return false;
    if (operation == 'c') return store_static(file, source, line, object);
    if (operation == 'w')
        return source_lookup(source, &file->objects, FIELD(line, 'P'), &parent) &&
               source_store(source, parent, FIELD(line, '#'), object);
    const uint64_t thread = HAS(line, 'T') ? source->thread : NO_THREAD;
    return operation == '+' ? add_root(file, source, thread, object)
                            : drop_root(file, source, thread, object);
}

static bool ends_in_cut_id(const garcosim *file, const trace_source *source, char operation,
                           const fields *line) {
    if (!source->line_unended || !*needed_keys(operation) || (line->last_key != 'O' && line->last_key != 'P'))
        return false;
    const uint64_t id = FIELD(line, line->last_key);
    if (operation == 'a') return int_map_find(&file->objects, id) != NULL;
    return source_id_is_cut(source, &file->objects, id, 10);
}

static bool read_line(void *state, trace_source *source, cursor *line) {
    if (*line->at == '%') return true;
    const cursor whole = *line;
    const char operation = cursor_letter(line);
    const char *needed = needed_keys(operation);
    if (!needed) return source_malformed(source, &whole, "one of the operations a + - w c r s x");
    fields taken;
    if (!take_fields(line, &taken)) return source_malformed(source, line, "a new field, such as O12");
    for (; *needed; needed++) {
        if (HAS(&taken, *needed)) continue;
        char expected[sizeof "the field O"];
        snprintf(expected, sizeof expected, "the field %c", *needed);
        return source_malformed(source, line, expected);
    }
    if (ends_in_cut_id(state, source, operation, &taken)) return source_cut(source);
    return perform(state, source, operation, &taken);
}

static bool finish(void *state, trace_source *source) {
    const garcosim *file = state;
    if (file->lock_depth > 0 && !end_region(source)) return false;
    for (size_t i = 0; i < file->was_rooted.count; i++) {
        if (file->was_rooted.items[i]) continue;
        source->oddities[ODD_NEVER_ROOTED]++;
        if (!source_emit(source, TRACE_ROOT_DROP, (trace_object)(i + 1))) return false;
    }
    return true;
}

static void release(void *state) {
    garcosim *file = state;
    int_map_free(&file->objects);
    int_map_free(&file->roots);
    int_map_free(&file->statics);
    array_free(&file->was_rooted);
}

const trace_format trace_format_garcosim = {
    .name = "garcosim",
    .state_bytes = sizeof(garcosim),
    .recognises = recognises,
    .read_line = read_line,
    .finish = finish,
    .release = release,
};
