#include "gc/parts/memory/budget.h"

#include "gc/parts/memory/os.h"

enum { ALIGNMENT_BYTES = (2 * GC_MAX_REGIONS + 2) * GC_HUGE_PAGE_BYTES };

static size_t least_mapping_for(size_t heap_bytes) {
    return 3 * heap_bytes + heap_bytes / 4 + ALIGNMENT_BYTES;
}

static bool reserve(gc_budget *budget, size_t least_bytes) {
    budget->mapping_bytes = 6 * budget->most_bytes + ALIGNMENT_BYTES;
    budget->mapping = gc_os_reserve_most(&budget->mapping_bytes, least_mapping_for(least_bytes));
    return budget->mapping != NULL;
}

/* A maximum is only a bound, so it gives way to a limit on address space, and leaves the program some. */
static bool reserve_for_lower_maximum(gc_budget *budget) {
    gc_os_release(budget->mapping, budget->mapping_bytes);
    budget->most_bytes = gc_max(budget->limit_bytes, (budget->mapping_bytes - ALIGNMENT_BYTES) / 4);
    budget->mapping_bytes = least_mapping_for(budget->most_bytes);
    budget->mapping = gc_os_reserve(budget->mapping_bytes);
    return budget->mapping != NULL;
}

bool gc_budget_open(gc_budget *budget, const gc_options *options, size_t charged_bytes) {
    const size_t bytes = options->heap_bytes;
    GC_ASSERT(bytes <= options->max_heap_bytes);
    *budget = (gc_budget){
        .limit_bytes = bytes,
        .most_bytes = options->max_heap_bytes,
        .side_bytes = charged_bytes,
        .sizing = {.least_bytes = bytes, .peak_bytes = bytes, .headroom_percent = options->headroom_percent},
    };
    const gc_abilities abilities = gc_this_collector()->abilities;
    budget->sizing.follows_frees =
        gc_budget_resizes(budget) && abilities.counts_references && !abilities.generational;
    budget->sizing.grows_freely = abilities.incremental || !abilities.reclaims_cycles;
    gc_budget_charge(budget, charged_bytes);
    if (!reserve(budget, bytes)) return false;
    if (budget->mapping_bytes < least_mapping_for(budget->most_bytes) && !reserve_for_lower_maximum(budget))
        return false;
    budget->next_region = gc_align_up(budget->mapping, GC_HUGE_PAGE_BYTES);
    budget->side.lowest =
        gc_align_up(budget->mapping + budget->mapping_bytes - GC_HUGE_PAGE_BYTES, GC_HUGE_PAGE_BYTES);
    return gc_residency_open(budget, gc_page_policy_for(options));
}

void gc_budget_close(gc_budget *budget) {
    for (const gc_region *each = budget->regions; each < budget->regions + budget->region_count; each++)
        gc_unpoison(each->start, each->end_page * GC_PAGE_BYTES);
    gc_residency_close(budget);
    gc_os_release(budget->mapping, budget->mapping_bytes);
}

gc_region *gc_budget_add_region(gc_budget *budget, size_t bytes) {
    const size_t pages = bytes / GC_PAGE_BYTES;
    const size_t spanned_bytes = gc_round_up((pages + 1) * GC_PAGE_BYTES, GC_HUGE_PAGE_BYTES);
    if (budget->region_count == GC_MAX_REGIONS || spanned_bytes > gc_budget_unassigned_bytes(budget))
        return NULL;
    gc_region *region = &budget->regions[budget->region_count];
    *region = (gc_region){.budget = budget, .start = budget->next_region, .pages = pages};
    budget->next_region += spanned_bytes;
    region->claimed = gc_budget_take_table(budget, gc_bitmap_bytes(pages));
    region->resident = gc_budget_take_table(budget, gc_bitmap_bytes(pages));
    if (!region->claimed || !region->resident) return NULL;
    budget->region_count++;
    return region;
}

size_t gc_region_find_idle_end(gc_region *region) {
    for (size_t word = gc_divide_up(region->idle_end, GC_BITS_PER_WORD); word > 0; word--) {
        const uint64_t idle = gc_region_idle_word(region, word - 1);
        if (idle) return region->idle_end = word * GC_BITS_PER_WORD - (unsigned)__builtin_clzll(idle);
    }
    return region->idle_end = 0;
}

gc_region *gc_budget_find_donor(gc_budget *budget, gc_region *growing) {
    gc_region *idlest = growing;
    size_t most_pages = 0;
    for (gc_region *each = budget->regions; each < budget->regions + budget->region_count; each++) {
        const size_t pages = each == growing ? 0 : each->resident_pages - each->claimed_pages;
        if (pages > most_pages) idlest = each, most_pages = pages;
    }
    return idlest;
}

void gc_region_copy_bits(const gc_region *region, uint64_t *to, const uint64_t *from) {
    enum { WORDS = GC_PAGE_BYTES / GC_WORD_BYTES / GC_BITS_PER_WORD };
    const size_t last = region->end_page;
    for (size_t first = 0, end; (first = gc_bitmap_find(region->claimed, first, last, true)) < last;
         first = end) {
        end = gc_bitmap_find(region->claimed, first, last, false);
        if (from)
            memcpy(&to[first * WORDS], &from[first * WORDS], (end - first) * WORDS * sizeof *to);
        else
            memset(&to[first * WORDS], 0, (end - first) * WORDS * sizeof *to);
    }
}

static bool adds_up(const gc_budget *budget) {
    size_t bytes = budget->side_bytes;
    for (const gc_region *each = budget->regions; each < budget->regions + budget->region_count; each++) {
        if (each->claimed_pages > each->resident_pages) return false;
        bytes += gc_region_claimed_bytes(each);
    }
    return bytes == budget->used_bytes && bytes <= budget->limit_bytes;
}

void gc_region_claim_pages(gc_region *region, size_t first, size_t end, size_t zeroed_bytes) {
    const size_t claimed = gc_bitmap_fill(region->claimed, first, end, true);
    region->claimed_pages += claimed;
    region->end_page = gc_max(region->end_page, end);
    region->budget->sizing.served_bytes += claimed * GC_PAGE_BYTES;
    gc_budget_charge(region->budget, claimed * GC_PAGE_BYTES);
    gc_unpoison(region->start + first * GC_PAGE_BYTES, (end - first) * GC_PAGE_BYTES);
    gc_region_make_resident(region, first, end, zeroed_bytes);
    GC_ASSERT(adds_up(region->budget));
}

bool gc_region_claim(gc_region *region, const char *start, size_t bytes) {
    const size_t offset = (size_t)(start - region->start);
    const size_t end = gc_divide_up(offset + bytes, GC_PAGE_BYTES);
    if (end > region->pages) return false;
    const size_t first = gc_bitmap_find(region->claimed, offset / GC_PAGE_BYTES, end, false);
    const size_t free_end = gc_bitmap_find(region->claimed, first, end, true);
    size_t wanted = free_end - first;
    for (size_t page = free_end; page < end; page++) wanted += !gc_bitmap_test(region->claimed, page);
    if (wanted * GC_PAGE_BYTES > gc_budget_available(region->budget)) return false;
    gc_region_claim_pages(region, first, end, 0);
    return true;
}

/* The start of the lowest run of free pages from `first` on; or, if there is none, a page too high for one.
 */
static size_t find_run(const gc_region *region, size_t first, size_t pages) {
    for (;;) {
        first = gc_bitmap_find(region->claimed, first, region->pages, false);
        if (first + pages > region->pages) return first;
        const size_t obstacle = gc_bitmap_find(region->claimed, first, first + pages, true);
        if (obstacle == first + pages) return first;
        first = obstacle;
    }
}

char *gc_region_take(gc_region *region, size_t bytes, bool zeroed) {
    if (bytes > gc_budget_available(region->budget)) return NULL;
    const size_t pages = gc_divide_up(bytes, GC_PAGE_BYTES), hinted = gc_min(pages, GC_HINTED_PAGES);
    size_t first = region->first_run[hinted - 1] = find_run(region, region->first_run[hinted - 1], hinted);
    if (pages > hinted) first = find_run(region, first, pages);
    if (first + pages > region->pages) return NULL;
    gc_region_claim_pages(region, first, first + pages, zeroed ? bytes : 0);
    return region->start + first * GC_PAGE_BYTES;
}

void gc_region_release(gc_region *region, const char *start, size_t bytes) {
    const size_t first = (size_t)(start - region->start) / GC_PAGE_BYTES;
    const size_t end = first + gc_divide_up(bytes, GC_PAGE_BYTES);
    GC_ASSERT((size_t)(start - region->start) % GC_PAGE_BYTES == 0 && (!bytes || end <= region->pages));
    const size_t released = gc_bitmap_fill(region->claimed, first, end, false);
    if (released) region->idle_end = gc_max(region->idle_end, end);
    region->claimed_pages -= released;
    region->budget->used_bytes -= released * GC_PAGE_BYTES;
    /* A new run may begin in free pages just below the released ones. */
    for (size_t i = 0; i < GC_HINTED_PAGES; i++)
        region->first_run[i] = gc_min(region->first_run[i], gc_excess(first, i));
    gc_poison(start, gc_excess(gc_min(end, region->end_page), first) * GC_PAGE_BYTES);
    GC_ASSERT(adds_up(region->budget));
    if (region->budget->sizing.follows_frees) gc_sizing_shrink_if_idle(region->budget);
}

bool gc_region_resize(gc_region *region, size_t bytes) {
    const size_t old_bytes = gc_region_claimed_bytes(region);
    bytes = gc_round_up(bytes, GC_PAGE_BYTES);
    if (bytes > old_bytes) return gc_region_claim(region, region->start + old_bytes, bytes - old_bytes);
    gc_region_release(region, region->start + bytes, old_bytes - bytes);
    return true;
}
