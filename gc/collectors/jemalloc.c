/* The baseline: the program frees by hand, and jemalloc serves it as the process's malloc.
 *
 * Invariant: an object's memory is the program's from gc_new until gc_free. */
#include "gc/parts/memory/os.h"
#include "gc/parts/memory/touched_pool.h"
#include "gc/parts/spaces/manual.h"

#include <jemalloc/jemalloc.h>
#include <stdio.h>

/* Freed pages stay resident, as every other heap's do, and any freed extent may be split for any request.
 * Together they let the pages touched at the start serve the whole run. */
const char *malloc_conf =
    "dirty_decay_ms:-1,muzzy_decay_ms:-1,oversize_threshold:0,lg_extent_max_active_fit:63";

static uint64_t read_statistic(const char *name) {
    size_t value = 0, value_bytes = sizeof value;
    mallctl(name, &value, &value_bytes, NULL, 0);
    return value;
}

/* Pages in use, and the allocator's own tables. */
uint64_t gc_manual_process_footprint(void) {
    uint64_t epoch = 1;
    mallctl("epoch", NULL, NULL, &epoch, sizeof epoch);
    return read_statistic("stats.active") + read_statistic("stats.metadata");
}

/* jemalloc describes each extent, which may be as small as a page, in 128 bytes. */
enum { METADATA_SHARE = 32, FIXED_METADATA_BYTES = 2 * 1024 * 1024 };

static gc_touched_pool metadata_pool;
static extent_hooks_t *usual_hooks;

static void *allocate_metadata(extent_hooks_t *hooks, void *address, size_t bytes, size_t alignment,
                               bool *zeroed, bool *committed, unsigned arena) {
    (void)hooks;
    void *memory = address ? NULL : gc_touched_pool_take(&metadata_pool, bytes, alignment);
    if (!memory) return usual_hooks->alloc(usual_hooks, address, bytes, alignment, zeroed, committed, arena);
    *zeroed = *committed = true;
    return memory;
}

/* An arena's metadata comes from the hooks that it was made with. Its objects then go back to the usual
 * hooks, which jemalloc inlines. An arena stays for good, so later heaps share it. */
static bool move_to_arena_with_touched_metadata(size_t heap_bytes) {
    static extent_hooks_t own_hooks;
    if (usual_hooks) return true;
    size_t hooks_bytes = sizeof(extent_hooks_t *), arena_bytes = sizeof(unsigned);
    if (!gc_touched_pool_open(&metadata_pool, heap_bytes / METADATA_SHARE + FIXED_METADATA_BYTES) ||
        mallctl("arena.0.extent_hooks", &usual_hooks, &hooks_bytes, NULL, 0) != 0)
        return false;
    own_hooks = *usual_hooks;
    own_hooks.alloc = allocate_metadata;
    extent_hooks_t *hooks = &own_hooks;
    unsigned arena = 0;
    if (mallctl("arenas.create", &arena, &arena_bytes, &hooks, hooks_bytes) != 0) return false;
    char name[64];
    snprintf(name, sizeof name, "arena.%u.extent_hooks", arena);
    return mallctl(name, NULL, NULL, &usual_hooks, hooks_bytes) == 0 &&
           mallctl("thread.arena", NULL, NULL, &arena, arena_bytes) == 0;
}

/* The map from addresses to extents has a page for each 2 MiB, which is written where an extent begins. */
static void touch_extent_map(size_t bytes) {
    enum { PIECE_BYTES = 1024 * 1024 };
    void **pieces = NULL;
    for (void **piece;
         bytes > PIECE_BYTES + GC_PAGE_BYTES && (piece = mallocx(PIECE_BYTES, MALLOCX_TCACHE_NONE));
         bytes -= PIECE_BYTES + GC_PAGE_BYTES) {
        *piece = pieces;
        pieces = piece;
    }
    for (void **next; pieces; pieces = next) {
        next = *pieces;
        dallocx(pieces, MALLOCX_TCACHE_NONE);
    }
}

static bool start(gc_heap *heap) {
    /* The rest of the budget is for jemalloc's tables, which it takes from elsewhere. */
    const size_t bytes = heap->options.heap_bytes - heap->options.heap_bytes / 64 + heap->pages.spare_bytes;
    if (heap->pages.keeps && !move_to_arena_with_touched_metadata(bytes)) return false;
    void *pages = mallocx(bytes, MALLOCX_TCACHE_NONE);
    if (!pages) return false;
    gc_os_touch(pages, bytes);
    dallocx(pages, MALLOCX_TCACHE_NONE);
    if (heap->pages.keeps) touch_extent_map(bytes);
    gc_manual_start(heap);
    return true;
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "jemalloc",
            .summary = "Manual malloc and free with jemalloc: the baseline",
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
