/* A second manual baseline: the program frees by hand, and mimalloc serves it.
 *
 * Invariant: an object's memory is the program's from gc_new until gc_free. */
#include "gc/parts/memory/os.h"
#include "gc/parts/spaces/manual.h"

/* Small enough to fill mimalloc's segments, so that small objects later get the same memory. */
enum { TOUCHED_PIECE_BYTES = 512 * 1024 };

/* A segment's header has about 100 bytes for each 64 KiB of it. */
enum { METADATA_SHARE = 512 };

/* mimalloc takes address space in aligned blocks of up to this much. */
enum { ARENA_ALIGNMENT = 64 * 1024 * 1024 };

/* Each thread has segments to itself, and may leave most of its last one unused. */
enum { SEGMENT_BYTES = 32 * 1024 * 1024, MOST_TOUCHED_SEGMENTS = 16 };

/* Version 3.2 split each heap from the part of it that a thread allocates in. */
#ifdef HAVE_MI_THEAP_SET_DEFAULT
static mi_heap_t *default_heap(void) {
    void *block = mi_malloc(1);
    mi_heap_t *heap = mi_heap_of(block);
    mi_free(block);
    return heap;
}

static void set_default_heap(mi_heap_t *heap) {
    mi_theap_set_default(mi_heap_theap(heap));
}
#else
static mi_heap_t *default_heap(void) {
    return mi_heap_get_default();
}

static void set_default_heap(mi_heap_t *heap) {
    mi_heap_set_default(heap);
}
#endif

static bool add_page(const mi_heap_t *heap, const mi_heap_area_t *page, void *block, size_t block_bytes,
                     void *total) {
    (void)heap, (void)block, (void)block_bytes;
    *(uint64_t *)total += gc_round_up(page->committed, GC_PAGE_BYTES) + page->reserved / METADATA_SHARE;
    return true;
}

/* What the calling thread's pages have been cut into blocks so far, used or not. */
uint64_t gc_manual_process_footprint(void) {
    uint64_t total = 0;
    mi_heap_visit_blocks(default_heap(), false, add_page, &total);
    return total;
}

typedef struct mimalloc_heap {
    gc_manual_heap base;
    uint64_t footprint_of_mutator[GC_MAX_MUTATORS];
} mimalloc_heap;

/* A thread can walk only its own pages, so this adds up what each saw last. */
static uint64_t measure_footprint(gc_mutator *mutator) {
    mimalloc_heap *self = (mimalloc_heap *)mutator->base.heap;
    self->footprint_of_mutator[mutator->base.number] = gc_manual_footprint(mutator);
    uint64_t total = 0;
    for (unsigned number = 0; number < self->base.heap.options.max_mutators; number++)
        total += self->footprint_of_mutator[number];
    return total;
}

/* The pieces are chained through their first words. */
static bool touch_in_pieces(size_t bytes) {
    void **pieces = NULL;
    size_t taken = 0;
    for (void **piece; taken < bytes && (piece = mi_malloc(TOUCHED_PIECE_BYTES));
         taken += TOUCHED_PIECE_BYTES) {
        gc_os_prefer_huge_pages(piece, TOUCHED_PIECE_BYTES + GC_HUGE_PAGE_BYTES);
        *piece = pieces;
        pieces = piece;
    }
    while (pieces) {
        void **next = *pieces;
        gc_os_touch(pieces, TOUCHED_PIECE_BYTES);
        mi_free(pieces);
        pieces = next;
    }
    return taken >= bytes;
}

static mi_arena_id_t touched_arena;
static size_t touched_bytes;

static bool move_to_touched_arena(void) {
    static _Thread_local size_t touched_bytes_at_move;
    if (touched_bytes_at_move == touched_bytes) return true;
    mi_heap_t *heap = mi_heap_new_in_arena(touched_arena);
    if (!heap) return false;
    set_default_heap(heap);
    touched_bytes_at_move = touched_bytes;
    return true;
}

/* Outside an arena, mimalloc maps each huge object afresh. An arena cannot be taken back, so later heaps
 * share it. */
static bool make_touched_arena(size_t bytes, size_t most_bytes) {
    if (bytes <= touched_bytes) return true;
    const size_t least_bytes = gc_round_up(bytes, ARENA_ALIGNMENT) + ARENA_ALIGNMENT;
    size_t mapping_bytes = gc_max(8 * least_bytes, 2 * most_bytes);
    char *mapping = gc_os_reserve_most(&mapping_bytes, least_bytes);
    if (!mapping) return false;
    char *first = gc_align_up(mapping, ARENA_ALIGNMENT);
    gc_os_touch(first, bytes);
    mi_arena_id_t arena;
    if (!mi_manage_os_memory_ex(first, mapping_bytes - (size_t)(first - mapping), true, true, true, -1, true,
                                &arena)) {
        gc_os_release(mapping, mapping_bytes);
        return false;
    }
    touched_arena = arena;
    touched_bytes = bytes;
    return true;
}

static bool start(gc_heap *heap) {
#ifdef HAVE_MI_OPTION_PURGE_DELAY
    mi_option_set(mi_option_purge_delay, -1);
#else
    mi_option_disable(mi_option_allow_decommit);
#endif
    const size_t bytes = heap->options.heap_bytes + heap->pages.spare_bytes;
    const size_t own_bytes =
        (size_t)(gc_min(heap->options.max_mutators, MOST_TOUCHED_SEGMENTS) - 1) * SEGMENT_BYTES;
    if (!(heap->pages.keeps
              ? make_touched_arena(bytes + own_bytes, heap->options.max_heap_bytes) && move_to_touched_arena()
              : touch_in_pieces(bytes)))
        return false;
    gc_manual_start(heap);
    return true;
}

static bool attach(gc_mutator *mutator) {
    return gc_manual_attach(mutator) && (!mutator->base.heap->pages.keeps || move_to_touched_arena());
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "mimalloc",
            .summary = "Manual malloc and free with mimalloc",
            .abilities = {.needs_frees = true,
                          .reclaims_cycles = true,
                          .pins_any_object = true,
                          .several_mutators = true},
        },
    .heap_struct_bytes = sizeof(mimalloc_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .outside_allocator = true,
    .start = start,
    .attach = attach,
    .count = gc_manual_count,
    .measure_footprint = measure_footprint,
};
