#include "workloads/replay/compiler/history.h"

#include <string.h>

typedef enum life_kind {
    LIFE_BIRTH,    /* of `object`; the number is its size, and `other` its slots if they are not too many */
    LIFE_DEATH,    /* `other` and the number are the halves of its first group's marks */
    LIFE_SURVIVAL, /* the same, of an object that is live at the end */
    LIFE_GROUP,    /* follows one of those two: the number is its index, `other` and `object` its marks */
    LIFE_STORES,   /* so many have gone by, give or take */
} life_kind;

enum { STORES_PER_NOTE = 64 };
/* Each slot takes the compiler 24 bytes, so a larger object has only those that it uses. */
enum { MOST_DECLARED_SLOTS = 1 << 24 };

/* Stands as the later groups of a cell that holds no object. */
static int_map vacant;

bool history_open(history *past, compilation *job) {
    *past = (history){.job = job, .cell_count = 1, .next_place = 1};
    return spool_open(&past->events, job) && spool_open(&past->lives, job) && spool_open(&past->shapes, job);
}

static void forget_groups(history_object *object) {
    if (object->later_groups && object->later_groups != &vacant) {
        int_map_free(object->later_groups);
        free(object->later_groups);
    }
    object->later_groups = &vacant;
}

void history_close(history *past) {
    spool_close(&past->events);
    spool_close(&past->lives);
    spool_close(&past->shapes);
    for (size_t cell = 0; cell < past->objects.count; cell++) forget_groups(&past->objects.items[cell]);
    array_free(&past->objects);
}

static bool add_cells(history *past, trace_cell last) {
    while (past->objects.count <= last)
        if (!COMPILATION_PUSH(past->job, &past->objects, (history_object){.later_groups = &vacant}))
            return false;
    past->cell_count = past->objects.count;
    return true;
}

GC_INLINE void add_birth(history *past, trace_cell cell, uint64_t size, uint64_t slots) {
    if (cell >= past->objects.count && !add_cells(past, cell)) return;
    past->objects.items[cell] = (history_object){0};
    past->births++;
    past->bytes += size;
    spool_put(&past->events, step_make(EVENT_BIRTH, size, cell, 0));
    spool_put(&past->lives,
              step_make(LIFE_BIRTH, size, cell, slots <= MOST_DECLARED_SLOTS ? (uint32_t)slots : 0));
}

static void mark_later_group(history *past, history_object *object, uint64_t index, word_marks mark) {
    if (!object->later_groups) object->later_groups = calloc(1, sizeof(int_map));
    word_marks *marks = object->later_groups ? int_map_insert(object->later_groups, index) : NULL;
    if (!compilation_has_memory(past->job, marks != NULL)) return;
    *marks |= mark;
    past->last_marked.owner = object->later_groups;
    past->last_marked.index = index;
    past->last_marked.marks = marks;
}

GC_INLINE void add_store(history *past, trace_cell source, uint64_t word, trace_cell target) {
    history_object *object = &past->objects.items[source];
    const word_marks mark = (word_marks)(target != NO_CELL)
                            << (word % GROUP_WORDS + (target == source ? GROUP_WORDS : 0U));
    if (word < GROUP_WORDS)
        object->first_group |= mark;
    else if (object->later_groups == past->last_marked.owner && word / GROUP_WORDS == past->last_marked.index)
        *past->last_marked.marks |= mark;
    else if (mark != 0)
        mark_later_group(past, object, word / GROUP_WORDS, mark);
    past->has_self_pointers |= target == source;
    spool_put(&past->events, step_make(EVENT_STORE, word, source, target));
    if (++past->stores % STORES_PER_NOTE == 0)
        spool_put(&past->lives, step_make(LIFE_STORES, STORES_PER_NOTE, 0, 0));
}

static int compare_keys(const void *left, const void *right) {
    const uint64_t a = ((const int_map_entry *)left)->key, b = ((const int_map_entry *)right)->key;
    return (a > b) - (a < b);
}

static void put_later_groups(history *past, const int_map *groups) {
    past->last_marked.index = 0;
    int_map_entry *sorted = malloc((groups->count + 1) * sizeof *sorted);
    if (!compilation_has_memory(past->job, sorted != NULL)) return;
    size_t count = 0;
    for (size_t cursor = 0; int_map_next(groups, &cursor, &sorted[count]);) count++;
    qsort(sorted, count, sizeof *sorted, compare_keys);
    for (size_t i = 0; i < count; i++)
        spool_put(&past->lives,
                  step_make(LIFE_GROUP, sorted[i].key, (uint32_t)(sorted[i].value >> GROUP_WORDS),
                            (uint32_t)sorted[i].value));
    free(sorted);
}

GC_INLINE void end_life(history *past, life_kind kind, trace_cell cell) {
    history_object *object = &past->objects.items[cell];
    spool_put(&past->lives,
              step_make(kind, object->first_group >> GROUP_WORDS, cell, (uint32_t)object->first_group));
    if (object->later_groups) put_later_groups(past, object->later_groups);
    forget_groups(object);
}

GC_INLINE void add_death(history *past, trace_cell cell) {
    past->deaths++;
    spool_put(&past->events, step_make(EVENT_DEATH, 0, cell, 0));
    end_life(past, LIFE_DEATH, cell);
}

static void add_mark(history *past, trace_event_kind kind) {
    if (kind == TRACE_REQUEST_DONE) past->deaths_in_requests = past->deaths;
    spool_put(&past->events, step_make(EVENT_MARK, kind, 0, 0));
}

GC_INLINE void add_event(history *past, const trace_event *event) {
    if (past->deaths == 0) {
        if (event->place != past->next_place)
            spool_put(&past->events, step_make(EVENT_PLACE, event->place, 0, 0));
        past->next_place = event->place + 1;
    }
    if (event->kind == TRACE_STORE)
        add_store(past, event->object_cell, event->slot, event->target_cell);
    else if (event->kind == TRACE_ALLOCATE)
        add_birth(past, event->object_cell, event->size, event->slots);
    else if (event->kind == TRACE_FREE)
        add_death(past, event->object_cell);
    else if (trace_is_mark(event->kind))
        add_mark(past, event->kind);
    else if (event->kind == TRACE_ROOT_WRITES)
        spool_put(&past->events, step_make(EVENT_ROOT_WRITES, event->size, 0, 0));
    else if (past->deaths == 0)
        spool_put(&past->events, step_make(event->kind == TRACE_ROOT_ADD ? EVENT_ROOT_ADD : EVENT_ROOT_DROP,
                                           0, event->object_cell, 0));
}

bool history_read(history *past, trace_reader *reader, uint64_t object_limit, bool *is_prefix) {
    compilation *job = past->job;
    if (object_limit < TRACE_MAX_OBJECTS) trace_reader_limit(reader, object_limit);
    for (*is_prefix = false; !*is_prefix && !job->failed;) {
        trace_batch batch;
        const trace_step outcome = trace_reader_take(reader, &batch, &job->error);
        job->failed = outcome == TRACE_STEP_FAILED;
        if (outcome != TRACE_STEP_EVENT) break;
        /* The allocation past the limit ends its batch. */
        *is_prefix = trace_reader_totals(reader)->allocations > object_limit;
        const trace_event *end = batch.events + batch.count - *is_prefix;
        for (const trace_event *event = batch.events; event < end && !job->failed; event++)
            add_event(past, event);
    }
    return !job->failed;
}

bool history_read_backward(history *past, spool *events) {
    while (spool_take_last(events))
        for (size_t i = events->count; i-- > 0 && !past->job->failed;) {
            const step event = events->steps[i];
            if (step_kind(event) == EVENT_BIRTH) add_birth(past, event.object, step_number(event), 0);
            if (step_kind(event) == EVENT_STORE)
                add_store(past, event.object, step_number(event), event.other);
            if (step_kind(event) == EVENT_DEATH) add_death(past, event.object);
            if (step_kind(event) == EVENT_MARK) add_mark(past, (trace_event_kind)step_number(event));
            if (step_kind(event) == EVENT_ROOT_WRITES) spool_put(&past->events, event);
        }
    return !past->job->failed;
}

/* On its way back from an object's death to its birth. */
typedef struct shape {
    uint32_t first_mask, later_count;
    step *later_groups; /* in falling order */
} shape;

typedef struct shape_carrier {
    history *past;
    uint32_t self_mask; /* all ones if self pointers are edges */
    bool slots_are_declared;
    shape *shapes;      /* by cell */
    ARRAY(step) groups; /* of the death that comes next */
    teardown_search search;
} shape_carrier;

static void pick_up_shape(shape_carrier *carrier, step death) {
    shape *picked = &carrier->shapes[death.object];
    *picked = (shape){.first_mask = death.other | ((uint32_t)step_number(death) & carrier->self_mask)};
    const size_t count = carrier->groups.count;
    if (count == 0) return;
    carrier->groups.count = 0;
    picked->later_groups = malloc(count * sizeof(step));
    if (!compilation_has_memory(carrier->past->job, picked->later_groups != NULL)) return;
    memcpy(picked->later_groups, carrier->groups.items, count * sizeof(step));
    picked->later_count = (uint32_t)count;
}

static void put_down_declared_shape(spool *shapes, uint32_t slots) {
    const uint32_t later_count = (slots - 1) / GROUP_WORDS;
    uint32_t mask = UINT32_MAX >> (GROUP_WORDS - 1 - (slots - 1) % GROUP_WORDS);
    for (uint32_t index = later_count; index > 0; index--, mask = UINT32_MAX)
        spool_put(shapes, step_make(0, index, 0, mask));
    spool_put(shapes, step_make(0, later_count, 0, mask));
}

static void put_down_shape(shape_carrier *carrier, step birth) {
    spool *shapes = &carrier->past->shapes;
    shape *carried = &carrier->shapes[birth.object];
    if (carrier->slots_are_declared && birth.other > 0) {
        put_down_declared_shape(shapes, birth.other);
    } else {
        for (size_t i = 0; i < carried->later_count; i++) spool_put(shapes, carried->later_groups[i]);
        spool_put(shapes, step_make(0, carried->later_count, 0, carried->first_mask));
    }
    if (carried->later_groups) free(carried->later_groups);
    carried->later_groups = NULL;
}

static void carry(shape_carrier *carrier, step life) {
    const life_kind kind = step_kind(life);
    if (kind == LIFE_BIRTH) {
        put_down_shape(carrier, life);
        teardown_pass_birth(&carrier->search, step_number(life));
    } else if (kind == LIFE_STORES) {
        teardown_pass(&carrier->search, 0, 0, (int64_t)step_number(life) * TEARDOWN_STORE_SCORE);
    } else if (kind == LIFE_GROUP) {
        const uint32_t mask = life.other | (life.object & carrier->self_mask);
        if (mask != 0)
            COMPILATION_PUSH(carrier->past->job, &carrier->groups, step_make(0, step_number(life), 0, mask));
    } else {
        pick_up_shape(carrier, life);
        if (kind != LIFE_DEATH) return;
        /* What dies in a request is the program's work, however much it is. */
        const history *past = carrier->past;
        carrier->search.ended |= carrier->search.passed.deaths == past->deaths - past->deaths_in_requests;
        teardown_pass(&carrier->search, 1, 0, TEARDOWN_DEATH_SCORE);
    }
}

bool history_find_shapes(history *past, trace_traits traits) {
    for (trace_cell cell = 1; cell < past->objects.count; cell++)
        if (past->objects.items[cell].later_groups != &vacant) end_life(past, LIFE_SURVIVAL, cell);
    array_free(&past->objects);

    shape_carrier carrier = {.past = past,
                             .self_mask = traits & TRACE_SCANNED_STORES ? 0 : UINT32_MAX,
                             .slots_are_declared = (traits & (TRACE_SELF_RECORDED | TRACE_SCANNED_STORES)) ==
                                                   TRACE_SELF_RECORDED,
                             .shapes = compilation_table(past->job, past->cell_count, sizeof(shape)),
                             .search = teardown_search_begin(past->births, past->bytes)};
    if (!carrier.shapes) return false;
    while (spool_take_last(&past->lives))
        for (size_t i = past->lives.count; i-- > 0;) carry(&carrier, past->lives.steps[i]);
    past->last_stretch = teardown_found(&carrier.search);

    for (size_t cell = 0; cell < past->cell_count; cell++) free(carrier.shapes[cell].later_groups);
    free(carrier.shapes);
    array_free(&carrier.groups);
    spool_close(&past->lives);
    return !past->job->failed;
}
