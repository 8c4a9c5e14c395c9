#include "gc/parts/memory/page_mover.h"

#include "gc/parts/memory/budget.h"
#include "gc/parts/memory/os.h"

enum {
    CHUNK_PAGES = GC_HUGE_PAGE_BYTES / GC_PAGE_BYTES,
    /* Linux allows a process 65,530 mappings unless it is told otherwise, and the program needs some. */
    MOST_SEAMS = 60000,
};

bool gc_page_mover_open(gc_page_mover *mover, const char *start, size_t bytes) {
    *mover = (gc_page_mover){.start = start, .seam_bytes = gc_bitmap_bytes(bytes / GC_PAGE_BYTES)};
    mover->seams = gc_os_reserve(mover->seam_bytes);
    return mover->seams != NULL;
}

void gc_page_mover_close(gc_page_mover *mover) {
    gc_os_release(mover->seams, mover->seam_bytes);
}

static uint64_t *seams_of(const gc_page_mover *mover, const gc_region *region) {
    return mover->seams + (size_t)(region->start - mover->start) / GC_PAGE_BYTES / GC_BITS_PER_WORD;
}

void gc_page_mover_note_seams(gc_page_mover *mover, const gc_region *region, size_t first, size_t end) {
    uint64_t *seams = seams_of(mover, region);
    mover->seam_count += gc_bitmap_fill(seams, first, first + 1, true);
    mover->seam_count += gc_bitmap_fill(seams, end, end + 1, true);
}

static gc_chunk chunk_at(gc_region *region, size_t page) {
    return (gc_chunk){region, page / CHUNK_PAGES * CHUNK_PAGES};
}

static size_t end_of(gc_chunk chunk) {
    return gc_min(chunk.first + CHUNK_PAGES, chunk.region->pages);
}

static bool is_same(gc_chunk a, gc_chunk b) {
    return a.region == b.region && a.first == b.first;
}

/* The idle pages that a chunk gives for each move, on average. */
static size_t yield_of(const gc_page_mover *mover, gc_chunk chunk) {
    const uint64_t *seams = seams_of(mover, chunk.region);
    size_t pages = 0, moves = 0;
    uint64_t idle_before = 0;
    for (size_t word = chunk.first / GC_BITS_PER_WORD; word * GC_BITS_PER_WORD < end_of(chunk); word++) {
        const uint64_t idle = gc_region_idle_word(chunk.region, word);
        const uint64_t follows_idle = idle << 1 | idle_before >> (GC_BITS_PER_WORD - 1);
        pages += gc_count_bits(idle);
        moves += gc_count_bits(idle & (seams[word] | ~follows_idle));
        idle_before = idle;
    }
    return pages ? pages / moves : 0;
}

typedef struct offer {
    gc_chunk chunk;
    size_t yield;
} offer;

/* From the top, as spaces fill their regions from the bottom. */
static void find_better(const gc_page_mover *mover, gc_region *region, gc_chunk needy, offer *best) {
    for (size_t end = gc_region_find_idle_end(region); end > 0 && best->yield < CHUNK_PAGES;) {
        const gc_chunk chunk = chunk_at(region, end - 1);
        const size_t yield = is_same(chunk, needy) ? 0 : yield_of(mover, chunk);
        if (yield > best->yield) *best = (offer){chunk, yield};
        end = chunk.first;
    }
}

/* Its region is null if no other chunk has an idle page. */
static gc_chunk best_donor(const gc_page_mover *mover, gc_chunk needy) {
    gc_budget *budget = needy.region->budget;
    gc_region *preferred = gc_budget_find_donor(budget, needy.region);
    offer best = {0};
    find_better(mover, preferred, needy, &best);
    for (gc_region *each = budget->regions; each < budget->regions + budget->region_count; each++)
        if (each != preferred) find_better(mover, each, needy, &best);
    return best.chunk;
}

/* The chunk's first idle page, or its end. */
static size_t first_idle(gc_chunk chunk) {
    for (size_t page = chunk.first; page < end_of(chunk); page += GC_BITS_PER_WORD) {
        const uint64_t idle = gc_region_idle_word(chunk.region, page / GC_BITS_PER_WORD);
        if (idle) return page + gc_lowest_bit(idle);
    }
    return end_of(chunk);
}

/* Moves up to `most` of the donor's idle pages to `page`. Returns how many, which is 0 if the system refuses.
 */
static size_t move_run(gc_page_mover *mover, gc_chunk donor, gc_region *region, size_t page, size_t most) {
    gc_region *source = donor.region;
    const size_t first = first_idle(donor);
    size_t end = gc_bitmap_find(source->resident, first, gc_min(first + most, end_of(donor)), false);
    end = gc_bitmap_find(source->claimed, first, end, true);
    end = gc_bitmap_find(seams_of(mover, source), first + 1, end, true);
    const size_t pages = end - first;
    GC_ASSERT(pages > 0 && gc_bitmap_find(region->resident, page, page + pages, true) == page + pages);
    if (mover->seam_count >= MOST_SEAMS) return 0;
    const bool moved = gc_os_move(source->start + first * GC_PAGE_BYTES, region->start + page * GC_PAGE_BYTES,
                                  pages * GC_PAGE_BYTES);
    mover->seam_count -= gc_bitmap_fill(seams_of(mover, region), page, page + pages, false);
    gc_page_mover_note_seams(mover, region, page, page + pages);
    if (!moved) return 0;
    source->resident_pages -= gc_bitmap_fill(source->resident, first, end, false);
    region->resident_pages += gc_bitmap_fill(region->resident, page, page + pages, true);
    region->idle_end = gc_max(region->idle_end, page + pages);
    return pages;
}

/* For pages of one chunk, none of which is resident. */
static bool fill(gc_page_mover *mover, gc_region *region, size_t first, size_t end) {
    const gc_chunk needy = chunk_at(region, first);
    while (first < end) {
        gc_chunk donor = mover->broken;
        if (end - first == CHUNK_PAGES || !donor.region || is_same(donor, needy) ||
            first_idle(donor) == end_of(donor))
            donor = best_donor(mover, needy);
        const size_t pages = donor.region ? move_run(mover, donor, region, first, end - first) : 0;
        if (!pages) return false;
        if (pages < CHUNK_PAGES) mover->broken = donor;
        first += pages;
    }
    return true;
}

/* It supplies ahead, to the end of a chunk, since the next claim is likely to be there. */
void gc_page_mover_supply(gc_page_mover *mover, gc_region *region, size_t first, size_t end) {
    while ((first = gc_bitmap_find(region->resident, first, end, false)) < end) {
        const gc_chunk chunk = chunk_at(region, first);
        const size_t absent_end = gc_bitmap_find(region->resident, first, end_of(chunk), true);
        const bool absent_below = gc_bitmap_find(region->resident, chunk.first, first, true) == first;
        if (!fill(mover, region, absent_below ? chunk.first : first, absent_end)) return;
    }
}
