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

/* What its pages have been cut into blocks so far, used or not. */
uint64_t gc_manual_process_footprint(void) {
    uint64_t total = 0;
    mi_heap_visit_blocks(default_heap(), false, add_page, &total);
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

/* Outside an arena, mimalloc maps each huge object afresh. An arena cannot be taken back, so later heaps
 * share it. */
static bool move_to_touched_arena(size_t bytes, size_t most_bytes) {
    static size_t touched_bytes;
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
    mi_heap_t *heap = mi_heap_new_in_arena(arena);
    if (!heap) return false;
    set_default_heap(heap);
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
    if (!(heap->pages.keeps ? move_to_touched_arena(bytes, heap->options.max_heap_bytes)
                            : touch_in_pieces(bytes)))
        return false;
    gc_manual_start(heap);
    return true;
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "mimalloc",
            .summary = "Manual malloc and free with mimalloc",
            .abilities = {.needs_frees = true, .reclaims_cycles = true, .pins_any_object = true},
        },
    .heap_struct_bytes = sizeof(gc_manual_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .outside_allocator = true,
    .start = start,
    .attach = gc_manual_attach,
    .count = gc_manual_count,
    .measure_footprint = gc_manual_footprint,
};
