#include "gc/parts/memory/sizing.h"

#include "gc/core/plan.h"
#include "gc/parts/memory/os.h"

enum {
    DEFAULT_FIXED_BYTES = 64 * 1024 * 1024,
    DEFAULT_LEAST_BYTES = 4 * 1024 * 1024,
    /* A collector that needs no copy reserve then runs at three times the live data, as `run` does. */
    DEFAULT_HEADROOM_PERCENT = 200,
    /* A block of every size class fits, and a collection's fixed costs stay small beside the allocation. */
    LEAST_ROOM_BYTES = 1024 * 1024,
    /* A smaller fall than this part is wobble, and following it would cost page faults. */
    WOBBLE_SHARE = 4,
    EARLY_SHARE = 4,
    /* So many heaps' worth of allocation make the cost of one more full collection small. */
    HEAPS_BETWEEN_FULL_COLLECTIONS = 16,
};

bool gc_sizing_complete_options(gc_options *options, gc_error *error) {
    if (!options->headroom_percent) options->headroom_percent = DEFAULT_HEADROOM_PERCENT;
    if (!options->max_heap_bytes) {
        if (!options->heap_bytes) options->heap_bytes = DEFAULT_FIXED_BYTES;
        options->max_heap_bytes = options->heap_bytes;
        return true;
    }
    if (options->heap_bytes > options->max_heap_bytes)
        return GC_FAIL(error, GC_ERROR_INPUT, "heap_bytes (%zu) is more than max_heap_bytes (%zu)",
                       options->heap_bytes, options->max_heap_bytes);
    if (!options->heap_bytes) options->heap_bytes = gc_min(DEFAULT_LEAST_BYTES, options->max_heap_bytes);
    options->max_heap_bytes =
        gc_max(options->heap_bytes, gc_min(options->max_heap_bytes, gc_os_memory_bytes()));
    return true;
}

size_t gc_sizing_room(unsigned headroom_percent, size_t live_bytes) {
    const double bytes = (double)live_bytes * headroom_percent / 100;
    return bytes < (double)(SIZE_MAX / 8) ? gc_max((size_t)bytes, LEAST_ROOM_BYTES) : SIZE_MAX / 8;
}

static size_t object_bytes(const gc_budget *budget) {
    return gc_excess(budget->used_bytes - budget->side_bytes, budget->reserve_bytes);
}

/* The limit that leaves `bytes` for objects, once the tables have followed it. */
static size_t limit_for(const gc_budget *budget, size_t bytes) {
    const gc_side_tables *side = &budget->side;
    bytes += budget->used_bytes - side->charged_bytes - object_bytes(budget);
    const double limit = (double)bytes / (1 - (double)side->most_bytes / (double)budget->most_bytes);
    const size_t whole_pages = gc_round_up((size_t)limit + GC_MAX_TABLES, GC_PAGE_BYTES);
    return gc_min(gc_max(whole_pages, budget->sizing.least_bytes), budget->most_bytes);
}

/* Free cells among the survivors count as room. If they turn out not to serve, allocation grows the heap. */
static size_t limit_after(const gc_budget *budget, size_t live_bytes) {
    const size_t room = gc_sizing_room(budget->sizing.headroom_percent, live_bytes);
    return limit_for(budget, gc_max(live_bytes + room, object_bytes(budget)));
}

static void set_limit(gc_budget *budget, size_t bytes) {
    const size_t before = budget->limit_bytes;
    budget->limit_bytes = bytes;
    budget->sizing.peak_bytes = gc_max(budget->sizing.peak_bytes, bytes);
    gc_side_tables_follow_limit(budget, before);
    if (bytes < before) budget->residency.has_surplus = true;
    GC_ASSERT(budget->sizing.least_bytes <= bytes && bytes <= budget->most_bytes);
    GC_ASSERT(budget->used_bytes <= bytes);
}

void gc_sizing_shrink_if_idle(gc_budget *budget) {
    if (budget->limit_bytes / 2 < budget->sizing.least_bytes) return;
    const size_t wanted = limit_after(budget, object_bytes(budget));
    if (wanted > budget->limit_bytes / 2) return;
    set_limit(budget, wanted);
    gc_residency_return_surplus(budget);
}

void gc_sizing_after_collection(gc_heap *heap) {
    gc_budget *budget = &heap->budget;
    if (!gc_budget_resizes(budget)) return;
    const uint64_t traced_before = budget->sizing.traced_bytes;
    budget->sizing.traced_bytes = gc_heap_work(heap).traced_bytes;
    if (heap->last_collected != GC_OLD) {
        gc_sizing_shrink_if_idle(budget);
        return;
    }
    /* Either can be too much: a young survivor may be traced twice, and a block may be mostly free. */
    const size_t live_bytes = gc_min(budget->sizing.traced_bytes - traced_before, object_bytes(budget));
    budget->sizing.room_bytes = gc_sizing_room(budget->sizing.headroom_percent, live_bytes);
    budget->sizing.served_bytes = 0;
    const size_t wanted = limit_after(budget, live_bytes), limit = budget->limit_bytes;
    if (wanted > limit || wanted < limit - limit / WOBBLE_SHARE) set_limit(budget, wanted);
    /* Returning pages takes too long for a step, so there allocation does it bit by bit. */
    if (!gc_this_collector()->abilities.incremental) gc_residency_return_surplus(budget);
}

bool gc_sizing_grow_if_early(gc_budget *budget, size_t bytes) {
    const gc_sizing *sizing = &budget->sizing;
    const bool is_early = sizing->grows_freely || sizing->served_bytes < sizing->room_bytes / EARLY_SHARE;
    if (!is_early || budget->limit_bytes == budget->most_bytes) return false;
    /* What is in use may be mostly free cells that do not serve, so it earns less than live data does. */
    const size_t needed = object_bytes(budget) + bytes;
    const size_t room =
        gc_max(gc_sizing_room(sizing->headroom_percent, needed) / EARLY_SHARE, LEAST_ROOM_BYTES);
    const size_t wanted = limit_for(budget, needed + room);
    /* A request that not even the maximum holds leaves the heap as it was. */
    if (wanted <= budget->limit_bytes || bytes > gc_budget_most_available(budget)) return false;
    set_limit(budget, wanted);
    return true;
}

bool gc_sizing_wants_full_collection(const gc_budget *budget) {
    return budget->limit_bytes > 2 * budget->sizing.least_bytes &&
           budget->sizing.served_bytes / HEAPS_BETWEEN_FULL_COLLECTIONS > budget->limit_bytes;
}
