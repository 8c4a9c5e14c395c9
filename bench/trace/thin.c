#include "bench/trace/thin.h"

#include "bench/capture/dating.h"
#include "workloads/capture/pace.h"
#include "workloads/containers/array.h"
#include "workloads/containers/int_map.h"

typedef struct block {
    trace_object object; /* null once it is freed */
    uint64_t size;
} block;

/* A slot is known by its object's number and, in the low half, its own. */
typedef uint64_t slot_key;

typedef struct changed_slot {
    slot_key key;
    trace_cell owner;
    trace_object target;
} changed_slot;

typedef struct thinning {
    dating *dater;
    scan_pace pace;
    ARRAY(block) blocks; /* by cell */
    uint64_t heap_bytes;
    ARRAY(changed_slot) changed; /* since the last scan */
    int_map places;              /* of those, in `changed`, from 1 */
    int_map seen;                /* by the last scan: the owner's cell, and in the low half the target */
    size_t seen_after_pruning;
} thinning;

static bool out_of_memory(gc_error *error) {
    return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
}

static bool is_live(const thinning *work, slot_key key, trace_cell owner) {
    return owner < work->blocks.count && work->blocks.items[owner].object == key >> 32;
}

static bool send(thinning *work, record_kind kind, uint64_t amount, uint32_t first, uint32_t second,
                 gc_error *error) {
    const channel_record record = {
        .head = amount << RECORD_KIND_BITS | kind, .source = first, .target = second};
    return dating_take(work->dater, &record, 1, error);
}

static bool prune(thinning *work, gc_error *error) {
    int_map kept = {0};
    int_map_entry entry;
    bool fits = true;
    for (size_t cursor = 0; fits && int_map_next(&work->seen, &cursor, &entry);)
        fits = !is_live(work, entry.key, (trace_cell)(entry.value >> 32)) ||
               int_map_put(&kept, entry.key, entry.value);
    int_map_free(&work->seen);
    work->seen = kept;
    work->seen_after_pruning = kept.count;
    return fits || out_of_memory(error);
}

static int by_slot(const void *left, const void *right) {
    const slot_key a = ((const changed_slot *)left)->key, b = ((const changed_slot *)right)->key;
    return (a > b) - (a < b);
}

/* Capture reads a block once more when it is freed, so it sees the last values of the dead too. */
static bool scan(thinning *work, gc_error *error) {
    if (work->changed.count > 0)
        qsort(work->changed.items, work->changed.count, sizeof(changed_slot), by_slot);
    for (size_t i = 0; i < work->changed.count; i++) {
        const changed_slot slot = work->changed.items[i];
        int_map_remove(&work->places, slot.key, NULL);
        const uint64_t *before = int_map_find(&work->seen, slot.key);
        if (slot.target == (before ? (trace_object)*before : TRACE_NULL)) continue;
        if (!send(work, RECORD_STORE, (uint32_t)slot.key, (trace_object)(slot.key >> 32), slot.target, error))
            return false;
        if (is_live(work, slot.key, slot.owner) &&
            !int_map_put(&work->seen, slot.key, (uint64_t)slot.owner << 32 | slot.target))
            return out_of_memory(error);
    }
    work->changed.count = 0;
    pace_begin_interval(&work->pace, work->heap_bytes, 0);
    return (work->seen.count <= 2 * work->seen_after_pruning || prune(work, error)) &&
           send(work, RECORD_SCAN, 0, 0, 0, error);
}

static bool take_birth(thinning *work, const trace_event *event, gc_error *error) {
    if (event->slots > event->size / TRACE_WORD_BYTES || event->slots > UINT32_MAX)
        return GC_FAIL(error, GC_ERROR_INPUT, "a scan sees only whole words, and at most 2^32 in an object");
    if (pace_is_due(&work->pace) && !scan(work, error)) return false;
    if (event->object_cell >= work->blocks.count &&
        !array_resize(&work->blocks, (size_t)event->object_cell + 1))
        return out_of_memory(error);
    work->blocks.items[event->object_cell] = (block){event->object, event->size};
    work->heap_bytes += event->size + GAP_BYTES;
    pace_count_block(&work->pace, event->size);
    return send(work, RECORD_ALLOCATE, event->size, event->object_cell, event->thread, error);
}

static bool take_store(thinning *work, const trace_event *event, gc_error *error) {
    const changed_slot slot = {(slot_key)event->object << 32 | event->slot, event->object_cell,
                               event->target};
    uint64_t *place = int_map_insert(&work->places, slot.key);
    if (!place || (*place == 0 && !array_push(&work->changed, slot))) return out_of_memory(error);
    if (*place == 0) *place = work->changed.count;
    work->changed.items[*place - 1] = slot;
    return true;
}

static bool take_event(thinning *work, const trace_event *event, gc_error *error) {
    if (event->kind == TRACE_ALLOCATE) return take_birth(work, event, error);
    if (event->kind == TRACE_STORE) return take_store(work, event, error);
    if (trace_is_mark(event->kind)) return dating_mark(work->dater, event->kind, error);
    if (event->kind != TRACE_FREE || event->object_cell >= work->blocks.count) return true;
    block *freed = &work->blocks.items[event->object_cell];
    freed->object = TRACE_NULL;
    work->heap_bytes -= freed->size + GAP_BYTES;
    return send(work, RECORD_FREE, 0, event->object_cell, event->thread, error);
}

static bool take_all(thinning *work, trace_reader *reader, gc_error *error) {
    trace_batch batch;
    trace_step step;
    while ((step = trace_reader_take(reader, &batch, error)) == TRACE_STEP_EVENT)
        for (size_t i = 0; i < batch.count; i++) {
            if (take_event(work, &batch.events[i], error)) continue;
            if (error->kind == GC_ERROR_INPUT) trace_reader_blame(reader, batch.events[i].place, error);
            return false;
        }
    if (step == TRACE_STEP_FAILED) return false;
    if ((trace_reader_totals(reader)->traits & (TRACE_HAS_ROOTS | TRACE_HAS_FREES)) != TRACE_HAS_ROOTS)
        return scan(work, error);
    gc_error_set(error, GC_ERROR_INPUT,
                 "it has roots and no frees, so thinner stores would change its deaths");
    trace_reader_blame(reader, 0, error);
    return false;
}

bool trace_thin(trace_reader *reader, FILE *file, const char *name, trace_form form, gc_error *error) {
    trace_writer *writer = trace_writer_open(file, name, form, error);
    if (!writer) return false;
    thinning work = {.dater = dating_open(writer)};
    pace_begin_interval(&work.pace, 0, 0);
    bool done = take_all(&work, reader, error);
    if (done) {
        trace_origin origin = *trace_reader_origin(reader);
        origin.traits |= TRACE_SCANNED_STORES;
        done = trace_writer_finish(writer, &origin, error);
    }
    dating_close(work.dater);
    array_free(&work.blocks);
    array_free(&work.changed);
    int_map_free(&work.places);
    int_map_free(&work.seen);
    trace_writer_close(writer);
    return done;
}
