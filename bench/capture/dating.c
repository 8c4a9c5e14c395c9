#include "bench/capture/dating.h"

#include "bench/support/memory.h"
#include "workloads/containers/array.h"

#include <inttypes.h>

enum { EVENTS_PER_WRITE = 256 };

typedef struct birth_or_death {
    uint64_t size;
    trace_object freed; /* null for a birth */
    uint32_t thread;
    trace_event_kind kind; /* a mark is held among them too */
} birth_or_death;

typedef uint32_t store_number; /* an index in the held stores plus one, or 0 for none */

typedef struct held_store {
    trace_object source, target;
    store_number next; /* of the same date */
    uint64_t slot;
} held_store;

typedef struct store_list {
    store_number first, last;
} store_list;

/* A store's date is the number of held births that come before it. */
struct dating {
    trace_writer *writer;
    uint64_t programs, double_frees;
    trace_object before_program; /* the last object of the programs that exec replaced */
    trace_object last_written, last_held;
    uint32_t thread; /* of the last birth written; a scan cannot tell who made a store */
    ARRAY(birth_or_death) lives;
    ARRAY(held_store) stores;
    ARRAY(store_list) dates;       /* one more than there are held births */
    ARRAY(trace_object) occupants; /* by place */
    size_t event_count;
    trace_event events[EVENTS_PER_WRITE];
};

dating *dating_open(trace_writer *writer) {
    dating *dater = memory_zeroed(1, sizeof *dater);
    dater->writer = writer;
    dater->dates.items = memory_zeroed(1, sizeof(store_list));
    dater->dates.count = dater->dates.capacity = 1;
    return dater;
}

void dating_close(dating *dater) {
    array_free(&dater->lives);
    array_free(&dater->stores);
    array_free(&dater->dates);
    array_free(&dater->occupants);
    free(dater);
}

uint64_t dating_program_count(const dating *dater) {
    return dater->programs;
}

uint64_t dating_double_frees(const dating *dater) {
    return dater->double_frees;
}

static bool out_of_memory(gc_error *error) {
    return GC_FAIL(error, GC_ERROR_MEMORY, "the machine has too little memory for this capture");
}

static bool damaged(gc_error *error) {
    return GC_FAIL(error, GC_ERROR_SYSTEM, "the program wrote over the capture's own memory");
}

static bool write_events(dating *dater, gc_error *error) {
    const size_t count = dater->event_count;
    dater->event_count = 0;
    return trace_writer_put_all(dater->writer, dater->events, count, error);
}

/* Field by field and in place: building an event and then copying it stalls the processor. */
static inline bool write_event(dating *dater, trace_event_kind kind, uint32_t thread, trace_object object,
                               trace_object target, uint64_t size, uint64_t slot, gc_error *error) {
    trace_event *event = &dater->events[dater->event_count++];
    event->kind = kind;
    event->thread = thread;
    event->object = object;
    event->target = target;
    event->size = size;
    event->slots = size / TRACE_WORD_BYTES;
    event->slot = slot;
    return dater->event_count < EVENTS_PER_WRITE || write_events(dater, error);
}

static inline bool write_stores(dating *dater, size_t date, gc_error *error) {
    for (store_number next = dater->dates.items[date].first; next;) {
        const held_store *store = &dater->stores.items[next - 1];
        next = store->next;
        if (!write_event(dater, TRACE_STORE, dater->thread, store->source, store->target, 0, store->slot,
                         error))
            return false;
    }
    return true;
}

static bool write_birth(dating *dater, const birth_or_death *birth, gc_error *error) {
    dater->thread = birth->thread;
    return write_event(dater, TRACE_ALLOCATE, birth->thread, ++dater->last_written, TRACE_NULL, birth->size,
                       0, error);
}

static bool write_death(dating *dater, trace_object object, uint32_t thread, gc_error *error) {
    return write_event(dater, TRACE_FREE, thread, object, TRACE_NULL, 0, 0, error);
}

bool dating_flush(dating *dater, gc_error *error) {
    size_t date = 0;
    bool ok = write_stores(dater, date, error);
    for (size_t i = 0; ok && i < dater->lives.count; i++) {
        const birth_or_death *life = &dater->lives.items[i];
        ok = life->kind == TRACE_ALLOCATE
                 ? write_birth(dater, life, error) && write_stores(dater, ++date, error)
                 : write_event(dater, life->kind, life->thread, life->freed, TRACE_NULL, 0, 0, error);
    }
    dater->lives.count = dater->stores.count = 0;
    dater->dates.count = 1;
    dater->dates.items[0] = (store_list){0};
    return ok && write_events(dater, error);
}

static int youngest_first(const void *a, const void *b) {
    const trace_object first = *(const trace_object *)a, second = *(const trace_object *)b;
    return (first < second) - (first > second);
}

static bool begin_program(dating *dater, gc_error *error) {
    if (!dating_flush(dater, error)) return false;
    trace_object *objects = dater->occupants.items;
    if (objects) qsort(objects, dater->occupants.count, sizeof *objects, youngest_first);
    for (size_t i = 0; objects && i < dater->occupants.count && objects[i]; i++)
        if (!write_death(dater, objects[i], 0, error)) return false;
    dater->occupants.count = 0;
    dater->before_program = dater->last_written;
    dater->thread = 0;
    dater->programs++;
    return true;
}

static bool past_limit(uint64_t limit, const char *of_what, gc_error *error) {
    return GC_FAIL(error, GC_ERROR_INPUT, "a trace holds at most %" PRIu64 " %s", limit, of_what);
}

static bool hold_birth(dating *dater, const channel_record *record, gc_error *error) {
    if (dater->last_held == TRACE_MAX_OBJECTS) return past_limit(TRACE_MAX_OBJECTS, "objects", error);
    if (record->place >= dater->occupants.count &&
        !array_resize(&dater->occupants, (size_t)record->place + 1))
        return out_of_memory(error);
    dater->occupants.items[record->place] = ++dater->last_held;
    return (array_push(&dater->lives,
                       (birth_or_death){record_amount(record), TRACE_NULL, record->thread, TRACE_ALLOCATE}) &&
            array_push(&dater->dates, (store_list){0})) ||
           out_of_memory(error);
}

static bool hold_death(dating *dater, const channel_record *record, gc_error *error) {
    if (record->place >= dater->occupants.count || !dater->occupants.items[record->place]) {
        dater->double_frees++;
        return true;
    }
    const trace_object object = dater->occupants.items[record->place];
    dater->occupants.items[record->place] = TRACE_NULL;
    return array_push(&dater->lives, (birth_or_death){0, object, record->thread, TRACE_FREE}) ||
           out_of_memory(error);
}

bool dating_mark(dating *dater, trace_event_kind mark, gc_error *error) {
    return array_push(&dater->lives, (birth_or_death){0, TRACE_NULL, dater->thread, mark}) ||
           out_of_memory(error);
}

static bool hold_store(dating *dater, const channel_record *record, gc_error *error) {
    if (dater->stores.count == TRACE_MAX_EVENTS) return past_limit(TRACE_MAX_EVENTS, "events", error);
    const block_id younger_block = record->source > record->target ? record->source : record->target;
    if (!record->source || younger_block > dater->last_held - dater->before_program) return damaged(error);
    const trace_object base = dater->before_program, younger = base + younger_block;
    const held_store store = {base + record->source, record->target ? base + record->target : TRACE_NULL, 0,
                              record_amount(record)};
    if (!array_push(&dater->stores, store)) return out_of_memory(error);
    store_list *date = &dater->dates.items[younger > dater->last_written ? younger - dater->last_written : 0];
    const store_number number = (store_number)dater->stores.count;
    *(date->last ? &dater->stores.items[date->last - 1].next : &date->first) = number;
    date->last = number;
    return true;
}

static bool take(dating *dater, const channel_record *record, gc_error *error) {
    const record_kind kind = record_kind_of(record);
    if (kind == RECORD_STORE) return hold_store(dater, record, error);
    if (kind == RECORD_ALLOCATE || kind == RECORD_ALLOCATE_ZEROED) return hold_birth(dater, record, error);
    if (kind == RECORD_FREE || kind == RECORD_RESIZE) return hold_death(dater, record, error);
    if (kind == RECORD_SCAN) return dating_flush(dater, error);
    if (kind == RECORD_PROGRAM) return begin_program(dater, error);
    return damaged(error);
}

bool dating_take(dating *dater, const channel_record *records, size_t count, gc_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!take(dater, &records[i], error)) return false;
    return true;
}
