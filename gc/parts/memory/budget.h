/* The heap budget, and the one source of pages: every space claims and releases pages of its regions.
 *
 * Regions are only address space, and together span more than the largest budget, so no space is hemmed in by
 * where another's objects lie. residency.h says which of their pages have memory behind them, side_tables.h
 * what else is charged, and sizing.h how the limit changes.
 *
 * Invariant: used_bytes is the side tables and the claimed pages, and is within the limit. A claimed page is
 * resident, and a released one is poisoned. */
#ifndef GC_PARTS_MEMORY_BUDGET_H
#define GC_PARTS_MEMORY_BUDGET_H

#include "gc/parts/memory/poison.h"
#include "gc/parts/memory/residency.h"
#include "gc/parts/memory/side_tables.h"
#include "gc/parts/memory/sizing.h"
#include "gc/parts/spaces/bitmap.h"

#include <gclab/inline/assert.h>

enum {
    GC_PAGE_BYTES = 4096,
    GC_MAX_REGIONS = 4,
    GC_HINTED_PAGES = 16,
    /* How much a bump space claims at a time. Less keeps the footprint exact and leaves more to large
     * objects; more takes fewer slow paths. */
    GC_GROWTH_BYTES = 64 * 1024,
};

struct gc_region {
    gc_budget *budget;
    char *start;
    size_t pages;
    uint64_t *claimed, *resident; /* a bit for each page */
    size_t claimed_pages, resident_pages;
    size_t end_page; /* none from here on has ever been claimed */
    size_t idle_end; /* every page from here on is claimed or not resident */
    /* No run of i + 1 free pages starts below entry i, so a search need not pass the same small holes again.
     */
    size_t first_run[GC_HINTED_PAGES];
};

struct gc_budget {
    size_t limit_bytes, used_bytes, peak_bytes;
    size_t most_bytes; /* that the limit can become */
    size_t side_bytes;
    size_t reserve_bytes; /* the part of used_bytes that its collector keeps empty, to copy into */
    char *mapping;
    size_t mapping_bytes;
    char *next_region; /* regions fill the mapping from its start */
    gc_region regions[GC_MAX_REGIONS];
    size_t region_count;
    gc_side_tables side;
    gc_residency residency;
    gc_sizing sizing;
};

/* The options' sizes must be complete, and `charged_bytes` are spent already. Regions may add up to five
 * times most_bytes. Where address space is short it is three times, and then a lower maximum. */
bool gc_budget_open(gc_budget *budget, const gc_options *options, size_t charged_bytes);
void gc_budget_close(gc_budget *budget);

GC_INLINE size_t gc_budget_available(const gc_budget *budget) {
    return gc_excess(budget->limit_bytes, budget->used_bytes) / GC_PAGE_BYTES * GC_PAGE_BYTES;
}

/* What would be available at the maximum. */
GC_INLINE size_t gc_budget_most_available(const gc_budget *budget) {
    const size_t used_bytes = budget->used_bytes - budget->side.charged_bytes + budget->side.most_bytes;
    return gc_excess(budget->most_bytes, used_bytes) / GC_PAGE_BYTES * GC_PAGE_BYTES;
}

GC_INLINE bool gc_budget_resizes(const gc_budget *budget) {
    return budget->sizing.least_bytes < budget->most_bytes;
}

GC_INLINE void gc_budget_charge(gc_budget *budget, size_t bytes) {
    budget->used_bytes += bytes;
    budget->peak_bytes = gc_max(budget->peak_bytes, budget->used_bytes);
}

/* The addresses that neither a region nor a side table has. */
GC_INLINE size_t gc_budget_unassigned_bytes(const gc_budget *budget) {
    return (size_t)(budget->side.lowest - budget->next_region);
}

/* A region above all earlier ones, or null. Reading a page past its end is harmless. */
gc_region *gc_budget_add_region(gc_budget *budget, size_t bytes);

GC_INLINE size_t gc_region_bytes(const gc_region *region) {
    return region->pages * GC_PAGE_BYTES;
}

GC_INLINE size_t gc_region_claimed_bytes(const gc_region *region) {
    return region->claimed_pages * GC_PAGE_BYTES;
}

/* The pages that are resident and not claimed, of those in one word of the bitmaps. */
GC_INLINE uint64_t gc_region_idle_word(const gc_region *region, size_t word) {
    return region->resident[word] & ~region->claimed[word];
}

/* Just past the highest idle page, or 0. */
size_t gc_region_find_idle_end(gc_region *region);
/* The region with the most idle pages, but `growing` only if no other has any. `growing` may be null. */
gc_region *gc_budget_find_donor(gc_budget *budget, gc_region *growing);

/* For tables with a bit for each word of a region: copies the claimed pages' bits, or clears them if `from`
 * is null. The other pages' stay untouched. */
void gc_region_copy_bits(const gc_region *region, uint64_t *to, const uint64_t *from);

/* Claims pages that the budget is known to have room for. */
void gc_region_claim_pages(gc_region *region, size_t first, size_t end, size_t zeroed_bytes);
/* Claims the pages that a range touches. False, with nothing changed, if they would pass the budget. */
bool gc_region_claim(gc_region *region, const char *start, size_t bytes);
/* Claims the lowest free run of pages, or returns null. The rest of the last page is never zeroed. */
char *gc_region_take(gc_region *region, size_t bytes, bool zeroed);
void gc_region_release(gc_region *region, const char *start, size_t bytes);
/* For a region that is claimed from its start: makes that stretch `bytes` long. */
bool gc_region_resize(gc_region *region, size_t bytes);

#endif
