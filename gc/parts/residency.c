#include "gc/parts/residency.h"

#include "gc/parts/budget.h"
#include "gc/parts/os.h"

#include <string.h>

enum {
    /* Larger makes fewer system calls, and more faults on pages that were wanted after all. */
    DISCARD_PAGES = 64,
    /* More leaves more idle pages in whole chunks, which are the cheap ones to move, and lets a manual
     * allocator fragment further; less keeps the resident size nearer to the budget. */
    SPARE_SHARE = 8,
    LEAST_SPARE_BYTES = 16 * 1024 * 1024,
};

gc_page_policy gc_page_policy_for(const gc_options *options) {
    /* A run that meters its footprint is not timed, and is to see the allocator as it usually is. */
    if (!options->keep_pages || options->meter_footprint) return (gc_page_policy){0};
    const size_t usual_bytes = gc_max(options->heap_bytes / SPARE_SHARE, LEAST_SPARE_BYTES);
    const size_t room_bytes = gc_excess(gc_os_memory_bytes() / 4 * 3, options->heap_bytes);
    const size_t spare_bytes = gc_min(options->spare_bytes ? options->spare_bytes : usual_bytes, room_bytes);
    return (gc_page_policy){true, spare_bytes, options->move_listener};
}

bool gc_residency_open(gc_budget *budget, gc_page_policy policy) {
    budget->residency.policy = policy;
    return !policy.keeps ||
           gc_page_mover_open(&budget->residency.mover, budget->next_region, budget->mapping_bytes);
}

void gc_residency_close(gc_budget *budget) {
    gc_page_mover_close(&budget->residency.mover);
}

size_t gc_budget_spare_bytes(const gc_budget *budget) {
    return gc_max(budget->residency.policy.spare_bytes, gc_min(budget->limit_bytes, GC_RESIDENT_SLACK_BYTES));
}

void gc_region_touch(gc_region *region, size_t bytes) {
    gc_residency *residency = &region->budget->residency;
    if (residency->policy.keeps) bytes = gc_round_up(bytes, GC_HUGE_PAGE_BYTES);
    const size_t pages = gc_min(bytes / GC_PAGE_BYTES, region->pages);
    gc_os_touch(region->start, pages * GC_PAGE_BYTES);
    region->resident_pages += gc_bitmap_fill(region->resident, 0, pages, true);
    region->idle_end = gc_max(region->idle_end, pages);
    if (residency->policy.keeps) gc_page_mover_note_mapping(&residency->mover, region, 0, pages);
}

/* Spaces fill their regions from the bottom, so the highest idle pages are the last to be missed. */
static void discard_highest_idle(gc_region *region) {
    const size_t end = gc_region_find_idle_end(region);
    size_t first = end - 1;
    while (first > 0 && end - first < DISCARD_PAGES && gc_bitmap_test(region->resident, first - 1) &&
           !gc_bitmap_test(region->claimed, first - 1))
        first--;
    gc_os_discard(region->start + first * GC_PAGE_BYTES, (end - first) * GC_PAGE_BYTES);
    region->resident_pages -= gc_bitmap_fill(region->resident, first, end, false);
}

static size_t resident_bytes(const gc_budget *budget) {
    size_t bytes = budget->side_bytes;
    for (size_t i = 0; i < budget->region_count; i++)
        bytes += budget->regions[i].resident_pages * GC_PAGE_BYTES;
    return bytes;
}

/* Pages that are not resident are zero already, and are left to fault in when they are used. */
static void zero_resident(gc_region *region, size_t first, size_t end) {
    while ((first = gc_bitmap_find(region->resident, first, end, true)) < end) {
        const size_t run_end = gc_bitmap_find(region->resident, first, end, false);
        memset(region->start + first * GC_PAGE_BYTES, 0, (run_end - first) * GC_PAGE_BYTES);
        first = run_end;
    }
}

static void move_pages_in(gc_residency *residency, gc_region *region, size_t first, size_t end) {
    if (gc_bitmap_find(region->resident, first, end, false) == end) return;
    const gc_move_listener *listener = &residency->policy.listener;
    if (listener->move_begins) listener->move_begins(listener->context);
    gc_page_mover_supply(&residency->mover, region, first, end);
    if (listener->move_ends) listener->move_ends(listener->context);
}

void gc_region_make_resident(gc_region *region, size_t first, size_t end, bool zeroed) {
    gc_budget *budget = region->budget;
    const bool keeps = budget->residency.policy.keeps;
    if (keeps) move_pages_in(&budget->residency, region, first, end);
    if (zeroed) zero_resident(region, first, end);
    const size_t faulting = gc_bitmap_fill(region->resident, first, end, true);
    region->resident_pages += faulting;
    if (keeps || !faulting) return;
    while (resident_bytes(budget) > budget->limit_bytes + GC_RESIDENT_SLACK_BYTES)
        discard_highest_idle(gc_region_find_donor(region));
}
