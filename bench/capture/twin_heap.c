#include "bench/capture/twin_heap.h"

#include "bench/support/clock.h"
#include "bench/support/memory.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>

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
    /* A heap this small stays in the program's caches, whereas others run between two batches of ours. */
    CACHED_BYTES = 4 << 20,
    PAGE_BYTES = 4096,
    FIRST_PLACES = 4096,
    DRY_RUN_RATIO = 8,
};

typedef struct twin {
    char *block;
    uint64_t size : 63;
    uint64_t exists : 1;
} twin;

/* A realloc is a CALL_RESIZE of the old block, and then a CALL_REALLOC of the new. */
typedef enum call_kind { CALL_MALLOC, CALL_FREE, CALL_CALLOC, CALL_RESIZE, CALL_REALLOC } call_kind;

typedef struct twin_call {
    call_kind kind;
    block_place place;
    uint64_t size;
} twin_call;

struct twin_heap {
    twin *twins; /* by place; mapped, to keep it out of the heap that is timed */
    size_t places;
    char *resized; /* what the next allocation grows or shrinks */
    bool resizing; /* the same, as the calls are listed */
    uint64_t live_bytes, peak_bytes, twin_bytes;
    double call_ns, cost_ns;
    size_t listed, unlisted;
    twin_call calls[CHANNEL_BATCH];
};

static twin *mapped(void *mapping) {
    return memory_require(mapping == MAP_FAILED ? NULL : mapping);
}

twin_heap *twin_heap_open(void) {
    /* MALLOC_PERTURB_ would fill blocks that the program never touches. */
    __libc_mallopt(M_PERTURB, 0);
    static twin_heap heap;
    heap.places = FIRST_PLACES;
    heap.twins = mapped(
        mmap(NULL, FIRST_PLACES * sizeof(twin), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return &heap;
}

static void make_places(twin_heap *heap, size_t wanted) {
    const size_t places = wanted + wanted / 2;
    heap->twins =
        mapped(mremap(heap->twins, heap->places * sizeof(twin), places * sizeof(twin), MREMAP_MAYMOVE));
    heap->places = places;
}

static void free_twins(twin_heap *heap) {
    for (size_t place = 0; place < heap->places; place++) __libc_free(heap->twins[place].block);
    memset(heap->twins, 0, heap->places * sizeof(twin));
    heap->live_bytes = heap->twin_bytes = 0;
}

static inline char *touched(char *block, size_t size) {
    if (size > PAGE_BYTES && size <= SMALL_BLOCK_BYTES && block)
        for (size_t offset = PAGE_BYTES; offset < size; offset += PAGE_BYTES)
            ((volatile char *)block)[offset] = 0;
    return block;
}

static char *make_rare_call(twin_heap *heap, twin_call call, char *block) {
    if (call.kind == CALL_CALLOC) return touched(__libc_calloc(1, call.size), call.size);
    if (call.kind == CALL_RESIZE) {
        heap->resized = block;
        return NULL;
    }
    block = __libc_realloc(heap->resized, call.size);
    if (!block) __libc_free(heap->resized);
    heap->resized = NULL;
    return touched(block, call.size);
}

static inline char *freed(char *block) {
    __libc_free(block);
    return NULL;
}

/* These two differ, so that the compiler keeps the branch between them. */
static inline char *not_allocated(char *block) {
    __asm__ volatile("nop");
    return block;
}

static inline char *not_freed(char *block) {
    __asm__ volatile("nop; nop");
    return block;
}

/* A dry run does everything but call the C library. It takes the same branches, which the program need not
 * take and which are as hard to predict as its order of calls. */
static inline __attribute__((always_inline)) double time_calls(twin_heap *heap, size_t count, bool dry) {
    twin *const twins = heap->twins;
    const uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID),
                   start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (const twin_call *call = heap->calls; call < heap->calls + count; call++) {
        char *volatile *block = &twins[call->place].block;
        if (call->kind == CALL_MALLOC) {
            *block = dry ? not_allocated(*block) : touched(__libc_malloc(call->size), call->size);
        } else if (call->kind == CALL_FREE) {
            *block = dry ? not_freed(*block) : freed(*block);
        } else if (!dry) {
            *block = make_rare_call(heap, *call, *block);
        }
    }
    return (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) - (double)(start_ns - before_ns);
}

static void make_calls(twin_heap *heap) {
    if (heap->listed) {
        const double loop_ns = heap->listed < LEAST_TIMED_CALLS
                                   ? 0
                                   : time_calls(heap, heap->listed / DRY_RUN_RATIO, true) * DRY_RUN_RATIO;
        const double all_ns = time_calls(heap, heap->listed, false),
                     spent_ns = all_ns > loop_ns ? all_ns - loop_ns : 0;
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

static void list_call(twin_heap *heap, call_kind kind, block_place place, const twin *subject) {
    if (subject->exists)
        heap->calls[heap->listed++] = (twin_call){kind, place, subject->size};
    else
        heap->unlisted++;
}

static void list_birth(twin_heap *heap, const channel_record *record) {
    if (record->place >= heap->places) make_places(heap, (size_t)record->place + 1);
    twin *born = &heap->twins[record->place];
    born->size = record_amount(record) & INT64_MAX;
    born->exists = heap->resizing || heap->twin_bytes < MAX_TWIN_BYTES;
    heap->live_bytes += born->size;
    if (heap->live_bytes > heap->peak_bytes) heap->peak_bytes = heap->live_bytes;
    if (born->exists) heap->twin_bytes += memory_of(born->size);
    const call_kind fresh = record_kind_of(record) == RECORD_ALLOCATE ? CALL_MALLOC : CALL_CALLOC;
    list_call(heap, heap->resizing ? CALL_REALLOC : fresh, record->place, born);
    heap->resizing = false;
}

static void list_death(twin_heap *heap, const channel_record *record) {
    if (record->place >= heap->places) return;
    twin *dead = &heap->twins[record->place];
    heap->live_bytes -= dead->size;
    if (dead->exists) heap->twin_bytes -= memory_of(dead->size);
    heap->resizing = dead->exists && record_kind_of(record) == RECORD_RESIZE;
    list_call(heap, heap->resizing ? CALL_RESIZE : CALL_FREE, record->place, dead);
    dead->size = dead->exists = 0;
    if (dead->block && heap->twin_bytes <= CACHED_BYTES) __builtin_prefetch(dead->block - sizeof(size_t));
}

/* Listing the calls first keeps the stores, and the misses of our own table, out of the time. */
twin_totals twin_heap_take(twin_heap *heap, const channel_record *records, size_t count) {
    for (const channel_record *record = records; record < records + count; record++) {
        const record_kind kind = record_kind_of(record);
        if (kind == RECORD_STORE) continue;
        if (kind == RECORD_ALLOCATE || kind == RECORD_ALLOCATE_ZEROED) {
            list_birth(heap, record);
        } else if (kind == RECORD_FREE || kind == RECORD_RESIZE) {
            list_death(heap, record);
        } else if (kind == RECORD_PROGRAM && heap->peak_bytes) {
            make_calls(heap);
            free_twins(heap);
        }
    }
    make_calls(heap);
    return (twin_totals){(uint64_t)heap->cost_ns, heap->peak_bytes};
}
