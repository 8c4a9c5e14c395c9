#include "bench/capture/twin_heap.h"

#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "workloads/support/array.h"

#include <malloc.h>

/* By these names they are glibc's, whatever sanitizer or allocator gclab runs with. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t each);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);
int __libc_mallopt(int parameter, int value);

enum {
    /* Past this, new blocks get no twin and their calls are priced as the others are. It is far more than
     * any cache holds. */
    MAX_TWIN_BYTES = 256 << 20,
    LEAST_TIMED_CALLS = 256, /* for their price to stand for others */
    PAGE_BYTES = 4096,
};

typedef struct twin {
    char *block;
    uint64_t size : 63;
    uint64_t exists : 1;
} twin;

typedef struct twin_call {
    record_kind kind;
    block_place place;
    uint64_t size;
} twin_call;

struct twin_heap {
    ARRAY(twin) twins; /* by place */
    char *resized;     /* what the next allocation grows or shrinks */
    bool resizing;     /* the same, as the calls are listed */
    uint64_t live_bytes, peak_bytes, twin_bytes;
    double call_ns, cost_ns;
    size_t listed, unlisted;
    twin_call calls[CHANNEL_BATCH];
};

twin_heap *twin_heap_open(void) {
    /* MALLOC_PERTURB_ would fill blocks that the program never touches. */
    __libc_mallopt(M_PERTURB, 0);
    return memory_zeroed(1, sizeof(twin_heap));
}

static void free_twins(twin_heap *heap) {
    for (size_t place = 0; place < heap->twins.count; place++) __libc_free(heap->twins.items[place].block);
    heap->twins.count = 0;
    heap->live_bytes = heap->twin_bytes = 0;
}

void twin_heap_close(twin_heap *heap) {
    free_twins(heap);
    __libc_free(heap->resized);
    array_free(&heap->twins);
    free(heap);
}

static inline char *allocate(twin_heap *heap, const twin_call *call) {
    char *block;
    if (heap->resized) {
        block = __libc_realloc(heap->resized, call->size);
        if (!block) __libc_free(heap->resized);
        heap->resized = NULL;
    } else {
        block = call->kind == RECORD_ALLOCATE ? __libc_malloc(call->size) : __libc_calloc(1, call->size);
    }
    if (call->size > PAGE_BYTES && call->size <= SMALL_BLOCK_BYTES && block)
        for (size_t offset = PAGE_BYTES; offset < call->size; offset += PAGE_BYTES)
            ((volatile char *)block)[offset] = 0;
    return block;
}

static void make_calls(twin_heap *heap) {
    if (heap->listed) {
        const uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        for (const twin_call *call = heap->calls; call < heap->calls + heap->listed; call++) {
            char **block = &heap->twins.items[call->place].block;
            if (call->kind == RECORD_ALLOCATE || call->kind == RECORD_ALLOCATE_ZEROED) {
                *block = allocate(heap, call);
                continue;
            }
            if (call->kind == RECORD_FREE)
                __libc_free(*block);
            else
                heap->resized = *block;
            *block = NULL;
        }
        const double spent_ns = (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
        heap->cost_ns += spent_ns;
        if (heap->listed >= LEAST_TIMED_CALLS) heap->call_ns = spent_ns / (double)heap->listed;
    }
    heap->cost_ns += heap->call_ns * (double)heap->unlisted;
    heap->listed = heap->unlisted = 0;
}

/* Of a large block only the ends are touched. */
static uint64_t memory_of(uint64_t size) {
    return size <= SMALL_BLOCK_BYTES ? size + sizeof(twin) : 2 * PAGE_BYTES;
}

static void list_call(twin_heap *heap, const channel_record *record, const twin *subject) {
    if (subject->exists)
        heap->calls[heap->listed++] = (twin_call){record_kind_of(record), record->place, subject->size};
    else
        heap->unlisted++;
}

static void list_birth(twin_heap *heap, const channel_record *record) {
    if (record->place >= heap->twins.count && !array_resize(&heap->twins, (size_t)record->place + 1))
        memory_require(NULL);
    twin *born = &heap->twins.items[record->place];
    born->size = record_amount(record) & INT64_MAX;
    born->exists = heap->resizing || heap->twin_bytes < MAX_TWIN_BYTES;
    heap->resizing = false;
    heap->live_bytes += born->size;
    if (heap->live_bytes > heap->peak_bytes) heap->peak_bytes = heap->live_bytes;
    if (born->exists) heap->twin_bytes += memory_of(born->size);
    list_call(heap, record, born);
}

static void list_death(twin_heap *heap, const channel_record *record) {
    if (record->place >= heap->twins.count) return;
    const twin *dead = &heap->twins.items[record->place];
    heap->live_bytes -= dead->size;
    if (dead->exists) heap->twin_bytes -= memory_of(dead->size);
    heap->resizing = dead->exists && record_kind_of(record) == RECORD_RESIZE;
    list_call(heap, record, dead);
}

/* Listing the calls first keeps the stores, and the misses of our own table, out of the time. */
void twin_heap_take(twin_heap *heap, const channel_record *records, size_t count) {
    for (const channel_record *record = records; record < records + count; record++) {
        const record_kind kind = record_kind_of(record);
        if (kind == RECORD_STORE) continue;
        if (kind == RECORD_ALLOCATE || kind == RECORD_ALLOCATE_ZEROED) {
            list_birth(heap, record);
        } else if (kind == RECORD_FREE || kind == RECORD_RESIZE) {
            list_death(heap, record);
        } else if (kind == RECORD_PROGRAM) {
            make_calls(heap);
            free_twins(heap);
        }
    }
    make_calls(heap);
}

uint64_t twin_heap_cost_ns(const twin_heap *heap) {
    return (uint64_t)heap->cost_ns;
}

uint64_t twin_heap_peak_bytes(const twin_heap *heap) {
    return heap->peak_bytes;
}
