/* The baseline: the program frees by hand, and jemalloc serves it as the process's malloc. */
#include "gc/parts/manual.h"
#include "gc/parts/os.h"

#include <jemalloc/jemalloc.h>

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

static bool start(gc_heap *heap) {
    /* The rest of the budget is for jemalloc's tables, which it takes from elsewhere. */
    const size_t bytes = heap->options.heap_bytes - heap->options.heap_bytes / 64 + heap->pages.spare_bytes;
    void *pages = mallocx(bytes, MALLOCX_TCACHE_NONE);
    if (!pages) return false;
    gc_os_touch(pages, bytes);
    dallocx(pages, MALLOCX_TCACHE_NONE);
    gc_manual_start(heap);
    return true;
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "jemalloc",
            .summary = "Manual malloc and free with jemalloc: the baseline",
            .abilities = {.needs_frees = true, .reclaims_cycles = true},
        },
    .heap_struct_bytes = sizeof(gc_manual_heap),
    .mutator_offset = offsetof(gc_manual_heap, mutator),
    .outside_allocator = true,
    .start = start,
    .count = gc_manual_count,
    .measure_footprint = gc_manual_footprint,
};
