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

/* What a new arena first asks for, for its metadata and for objects, with their alignment. */
enum { ARENA_START_BYTES = 3 * GC_HUGE_PAGE_BYTES };

static gc_touched_pool pool;
static extent_hooks_t *usual_hooks;
/* Arenas stay for good, so later heaps share them. 0 is jemalloc's own, and here means none. */
static unsigned sole_arena, arena_of_mutator[GC_MAX_MUTATORS];

static void *allocate_touched(extent_hooks_t *hooks, void *address, size_t bytes, size_t alignment,
                              bool *zeroed, bool *committed, unsigned arena) {
    (void)hooks;
    void *memory = address ? NULL : gc_touched_pool_take(&pool, bytes, alignment);
    if (!memory) return usual_hooks->alloc(usual_hooks, address, bytes, alignment, zeroed, committed, arena);
    *zeroed = *committed = true;
    return memory;
}

static bool make_arena_in_pool(unsigned *arena) {
    static extent_hooks_t own_hooks;
    size_t hooks_bytes = sizeof(extent_hooks_t *), arena_bytes = sizeof *arena;
    if (!usual_hooks) {
        if (mallctl("arena.0.extent_hooks", &usual_hooks, &hooks_bytes, NULL, 0) != 0) return false;
        own_hooks = *usual_hooks;
        own_hooks.alloc = allocate_touched;
    }
    extent_hooks_t *hooks = &own_hooks;
    return mallctl("arenas.create", arena, &arena_bytes, &hooks, hooks_bytes) == 0;
}

static bool move_to_arena(unsigned arena) {
    return mallctl("thread.arena", NULL, NULL, &arena, sizeof arena) == 0;
}

/* An arena's metadata comes from the hooks that it was made with. Its objects then go back to the usual
 * hooks, which jemalloc inlines. */
static bool move_to_arena_with_touched_metadata(size_t heap_bytes) {
    if (sole_arena) return move_to_arena(sole_arena);
    if (!gc_touched_pool_open(&pool, heap_bytes / METADATA_SHARE + FIXED_METADATA_BYTES) ||
        !make_arena_in_pool(&sole_arena))
        return false;
    char name[64];
    snprintf(name, sizeof name, "arena.%u.extent_hooks", sole_arena);
    return mallctl(name, NULL, NULL, &usual_hooks, sizeof(extent_hooks_t *)) == 0 &&
           move_to_arena(sole_arena);
}

/* Threads would contend for one arena, and which of them will need the memory is not known. So each has an
 * arena, and all draw on the pool. An arena asks for up to a quarter more than it needs. */
static bool make_arena_for_each_mutator(size_t heap_bytes, unsigned mutators) {
    static size_t touched_bytes;
    const size_t bytes =
        heap_bytes + heap_bytes / 4 +
        gc_min((size_t)mutators * ARENA_START_BYTES, gc_max(heap_bytes, 8 * ARENA_START_BYTES));
    if (bytes > touched_bytes && !gc_touched_pool_open(&pool, bytes)) return false;
    touched_bytes = gc_max(touched_bytes, bytes);
    for (unsigned *arena = arena_of_mutator; arena < arena_of_mutator + mutators; arena++)
        if (!*arena && !make_arena_in_pool(arena)) return false;
    return true;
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

static bool touch_one_arena(const gc_heap *heap, size_t bytes) {
    if (heap->pages.keeps && !move_to_arena_with_touched_metadata(bytes)) return false;
    void *pages = mallocx(bytes, MALLOCX_TCACHE_NONE);
    if (!pages) return false;
    gc_os_touch(pages, bytes);
    dallocx(pages, MALLOCX_TCACHE_NONE);
    if (heap->pages.keeps) touch_extent_map(bytes);
    return true;
}

static bool has_arena_for_each_mutator(const gc_heap *heap) {
    return heap->pages.keeps && gc_heap_is_shared(heap);
}

static bool start(gc_heap *heap) {
    /* The rest of the budget is for jemalloc's tables, which it takes from elsewhere. */
    const size_t bytes = heap->options.heap_bytes - heap->options.heap_bytes / 64 + heap->pages.spare_bytes;
    if (!(has_arena_for_each_mutator(heap) ? make_arena_for_each_mutator(bytes, heap->options.max_mutators)
                                           : touch_one_arena(heap, bytes)))
        return false;
    gc_manual_start(heap);
    return true;
}

static bool attach(gc_mutator *mutator) {
    return gc_manual_attach(mutator) && (!has_arena_for_each_mutator(mutator->base.heap) ||
                                         move_to_arena(arena_of_mutator[mutator->base.number]));
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "jemalloc",
            .summary = "Manual malloc and free with jemalloc: the baseline",
            .abilities = {.needs_frees = true,
                          .reclaims_cycles = true,
                          .pins_any_object = true,
                          .several_mutators = true},
        },
    .heap_struct_bytes = sizeof(gc_manual_heap),
    .mutator_bytes = sizeof(gc_mutator),
    .outside_allocator = true,
    .start = start,
    .attach = attach,
    .count = gc_manual_count,
    .measure_footprint = gc_manual_footprint,
};
