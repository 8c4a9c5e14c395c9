#include "gc/parts/memory/residency.h"

#include "gc/parts/memory/budget.h"
#include "gc/parts/memory/os.h"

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
    const bool resizes =
        options->max_heap_bytes > options->heap_bytes && gc_this_collector()->abilities.resizes;
    const size_t usual_bytes =
        resizes ? GC_RESIDENT_SLACK_BYTES : gc_max(options->heap_bytes / SPARE_SHARE, LEAST_SPARE_BYTES);
    const size_t room_bytes = gc_excess(gc_os_memory_bytes() / 4 * 3, options->heap_bytes);
    const size_t spare_bytes = gc_min(options->spare_bytes ? options->spare_bytes : usual_bytes, room_bytes);
    return (gc_page_policy){true, spare_bytes, options->move_listener};
}

void gc_page_work_begins(const gc_page_policy *policy) {
    if (policy->listener.move_begins) policy->listener.move_begins(policy->listener.context);
}

void gc_page_work_ends(const gc_page_policy *policy) {
    if (policy->listener.move_ends) policy->listener.move_ends(policy->listener.context);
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

static void touch_pages(gc_region *region, size_t first, size_t end) {
    gc_residency *residency = &region->budget->residency;
    gc_os_touch(region->start + first * GC_PAGE_BYTES, (end - first) * GC_PAGE_BYTES);
    region->resident_pages += gc_bitmap_fill(region->resident, first, end, true);
    region->idle_end = gc_max(region->idle_end, end);
    if (residency->policy.keeps) gc_page_mover_note_seams(&residency->mover, region, first, end);
}

void gc_region_touch(gc_region *region, size_t bytes) {
    if (region->budget->residency.policy.keeps) bytes = gc_round_up(bytes, GC_HUGE_PAGE_BYTES);
    touch_pages(region, 0, gc_min(bytes / GC_PAGE_BYTES, region->pages));
}

void gc_residency_prepare(gc_budget *budget, void *start, size_t bytes) {
    const gc_page_policy *policy = &budget->residency.policy;
    if (!policy->keeps) return;
    gc_page_work_begins(policy);
    gc_os_touch(start, bytes);
    gc_page_work_ends(policy);
}

/* Spaces fill their regions from the bottom, so the highest idle pages are the last to be missed. */
static size_t discard_highest_idle(gc_region *region) {
    const size_t end = gc_region_find_idle_end(region);
    GC_ASSERT(end > 0);
    size_t first = end - 1;
    while (first > 0 && end - first < DISCARD_PAGES && gc_bitmap_test(region->resident, first - 1) &&
           !gc_bitmap_test(region->claimed, first - 1))
        first--;
    gc_os_discard(region->start + first * GC_PAGE_BYTES, (end - first) * GC_PAGE_BYTES);
    region->resident_pages -= gc_bitmap_fill(region->resident, first, end, false);
    return end - first;
}

static size_t resident_bytes(const gc_budget *budget) {
    size_t bytes = budget->side_bytes;
    for (size_t i = 0; i < budget->region_count; i++)
        bytes += budget->regions[i].resident_pages * GC_PAGE_BYTES;
    return bytes;
}

static size_t allowed_bytes(const gc_budget *budget) {
    const gc_page_policy *policy = &budget->residency.policy;
    if (!policy->keeps) return budget->limit_bytes + GC_RESIDENT_SLACK_BYTES;
    return budget->limit_bytes + gc_max(policy->spare_bytes, budget->limit_bytes / SPARE_SHARE);
}

/* Returns about so many pages at most. False if there may be more to return. */
static bool discard_past_allowance(gc_budget *budget, gc_region *growing, size_t pages) {
    while (resident_bytes(budget) > allowed_bytes(budget)) {
        if (!pages) return false;
        pages = gc_excess(pages, discard_highest_idle(gc_budget_find_donor(budget, growing)));
    }
    return true;
}

static void return_some_surplus(gc_budget *budget) {
    budget->residency.has_surplus =
        !discard_past_allowance(budget, NULL, DISCARD_PAGES) || gc_side_tables_trim_some(budget);
}

void gc_residency_return_surplus(gc_budget *budget) {
    if (!budget->residency.has_surplus) return;
    gc_page_work_begins(&budget->residency.policy);
    while (budget->residency.has_surplus) return_some_surplus(budget);
    gc_page_work_ends(&budget->residency.policy);
}

/* Pages that are not resident are zero already, and are left to fault in when they are used. */
static void zero_resident(gc_region *region, size_t first, size_t bytes) {
    const size_t end_offset = first * GC_PAGE_BYTES + bytes, end = gc_divide_up(end_offset, GC_PAGE_BYTES);
    while ((first = gc_bitmap_find(region->resident, first, end, true)) < end) {
        const size_t run_end = gc_bitmap_find(region->resident, first, end, false);
        const size_t offset = first * GC_PAGE_BYTES;
        memset(region->start + offset, 0, gc_min(run_end * GC_PAGE_BYTES, end_offset) - offset);
        first = run_end;
    }
}

/* Up to the end of a huge page at a time, while the heap is short of what it may have. */
static void touch_new_pages(gc_region *region, size_t first, size_t end) {
    enum { CHUNK_PAGES = GC_HUGE_PAGE_BYTES / GC_PAGE_BYTES };
    while ((first = gc_bitmap_find(region->resident, first, end, false)) < end) {
        const size_t chunk_end = gc_min(gc_round_up(first + 1, CHUNK_PAGES), region->pages);
        const size_t absent_end = gc_bitmap_find(region->resident, first, chunk_end, true);
        const size_t bytes = (absent_end - first) * GC_PAGE_BYTES;
        if (resident_bytes(region->budget) + bytes > allowed_bytes(region->budget)) return;
        touch_pages(region, first, absent_end);
    }
}

static void supply_pages(gc_region *region, size_t first, size_t end) {
    if (gc_bitmap_find(region->resident, first, end, false) == end) return;
    gc_residency *residency = &region->budget->residency;
    gc_page_work_begins(&residency->policy);
    if (gc_budget_resizes(region->budget)) touch_new_pages(region, first, end);
    gc_page_mover_supply(&residency->mover, region, first, end);
    gc_page_work_ends(&residency->policy);
}

void gc_region_make_resident(gc_region *region, size_t first, size_t end, size_t zeroed_bytes) {
    gc_budget *budget = region->budget;
    const gc_page_policy *policy = &budget->residency.policy;
    if (policy->keeps) supply_pages(region, first, end);
    zero_resident(region, first, zeroed_bytes);
    const size_t faulting = gc_bitmap_fill(region->resident, first, end, true);
    region->resident_pages += faulting;
    if (faulting && !policy->keeps)
        discard_past_allowance(budget, region, budget->residency.has_surplus ? faulting : SIZE_MAX);
    if (!budget->residency.has_surplus) return;
    gc_page_work_begins(policy);
    return_some_surplus(budget);
    gc_page_work_ends(policy);
}
