#include "gc/parts/parallel/evacuation.h"

#include "gc/parts/tracing/copier.h"

#include <gclab/inline/races.h>

enum {
    STAYS = GC_HEADER_SPARE,
    /* What a worker takes of a block at a time. More takes the lock less often; less shares a small headroom
     * out among more workers. */
    PORTION_BYTES = 4096,
    /* A larger object that does not fit gets room of its own, so that little of a portion is lost. */
    PORTIONED_BYTES = PORTION_BYTES / 16,
};

void gc_evacuation_begin(gc_evacuation *evacuation, gc_line_heap *heap, size_t bytes, size_t workers) {
    gc_line_space *lines = &heap->lines;
    *evacuation = (gc_evacuation){.heap = heap, .lock = PTHREAD_MUTEX_INITIALIZER, .refused_bytes = SIZE_MAX};
    heap->evacuated = (gc_bump){0};
    /* The end of a block that an object does not fit is lost. */
    const size_t blocks =
        gc_divide_up(bytes + workers * PORTION_BYTES, GC_LINE_BLOCK_BYTES - GC_SMALL_MAX_BYTES);
    gc_line_targets_claim(lines, blocks, heap->defrag.kept_bytes);

    for (const gc_pin *pin = heap->heap.pins; pin; pin = pin->next) {
        const gc_value pinned = {pin->root.word};
        if (gc_value_is_within(pinned, lines->start, gc_region_bytes(lines->region)) &&
            gc_line_block_of(lines, gc_object_of(pinned))->evacuating)
            gc_object_of(pinned)->header |= STAYS;
    }
}

static size_t bytes_left(const gc_bump *bump) {
    return (size_t)(bump->limit - bump->cursor);
}

/* Room for an object that does not fit the worker's portion; or null. */
static char *take_shared_room(gc_evacuation *evacuation, gc_bump *portion, size_t bytes) {
    if (bytes >= atomic_load_explicit(&evacuation->refused_bytes, memory_order_relaxed)) return NULL;
    gc_bump *shared = &evacuation->heap->evacuated;
    char *start = NULL;
    pthread_mutex_lock(&evacuation->lock);
    /* A worker that is alone thus packs its copies with no gap. */
    if (bytes_left(portion) && bytes_left(shared) && portion->limit == shared->cursor)
        shared->cursor = portion->limit = portion->cursor;
    if (bytes_left(shared) >= bytes || gc_line_targets_take(&evacuation->heap->lines, bytes, shared)) {
        start = shared->cursor;
        if (bytes > PORTIONED_BYTES && bytes_left(portion)) {
            shared->cursor += bytes;
        } else {
            shared->cursor += gc_min(gc_max(bytes, PORTION_BYTES), bytes_left(shared));
            *portion = (gc_bump){.cursor = start + bytes, .limit = shared->cursor};
        }
    } else {
        atomic_store_explicit(&evacuation->refused_bytes, bytes, memory_order_relaxed);
    }
    pthread_mutex_unlock(&evacuation->lock);
    return start;
}

/* If another worker makes the object stay, that may be updating its slots meanwhile. */
static void copy_words(gc_object *copy, const gc_object *object, uint64_t header) {
    copy->header = header;
    for (size_t i = 0; i < gc_header_bytes(header) / GC_WORD_BYTES - 1; i++)
        copy->words[i].bits = __atomic_load_n(&object->words[i].bits, __ATOMIC_RELAXED);
}

static gc_object *place_of(gc_object *object, uint64_t decided_header) {
    return gc_header_is_forwarding(decided_header) ? gc_object_of((gc_value){decided_header}) : object;
}

gc_object *gc_evacuate(gc_evacuation *evacuation, gc_evacuator *own, gc_object *object) {
    uint64_t header = __atomic_load_n(&object->header, __ATOMIC_ACQUIRE);
    if (gc_header_is_forwarding(header) || header & STAYS) return place_of(object, header);

    const size_t bytes = gc_header_bytes(header);
    gc_object *copy = NULL;
    if (!gc_bump_take(&own->room, bytes, &copy))
        copy = (gc_object *)take_shared_room(evacuation, &own->room, bytes);
    if (copy) {
        /* The compare-and-swap waits for the copy's stores. */
        __builtin_prefetch(own->room.cursor + GC_BUMP_PREFETCH_BYTES, 1);
        copy_words(copy, object, header);
    }
    const uint64_t decided = copy ? (uintptr_t)copy : header | STAYS;
    GC_YIELD_POINT();
    if (__atomic_compare_exchange_n(&object->header, &header, decided, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE)) {
        if (copy) own->copied_bytes += bytes;
        if (copy) GC_WATCH(GC_DEED_MOVED, .at = object, .to = copy, .bytes = bytes);
        return place_of(object, decided);
    }
    if (copy && (char *)copy + bytes == own->room.cursor) own->room.cursor = (char *)copy;
    return place_of(object, header);
}

void gc_evacuation_end(const gc_line_space *lines, size_t first_block, size_t end_block) {
    enum { BLOCK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES };
    for (size_t number = first_block; number < end_block; number++) {
        if (!lines->blocks[number].evacuating) continue;
        const size_t end = (number + 1) * BLOCK_WORDS;
        for (size_t word = number * BLOCK_WORDS;
             (word = gc_bitmap_find(lines->marks, word, end, true)) < end;) {
            gc_object *object = (gc_object *)(lines->start + word * GC_WORD_BYTES);
            GC_ASSERT(!gc_header_is_forwarding(object->header) && object->header & STAYS);
            object->header &= ~(uint64_t)STAYS;
            word += gc_header_bytes(object->header) / GC_WORD_BYTES;
        }
    }
}
