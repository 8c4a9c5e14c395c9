/* Moves idle pages to the addresses that a space has claimed, by editing page tables: no fault, and no copy.
 *
 * A chunk is a huge page's worth of addresses. A whole one moves as one entry of a page table, in a few
 * microseconds, so whole chunks are supplied and taken wherever there are any. Each move makes a mapping of
 * its own in the kernel, and one move can take from only one, so the mover remembers the seams between them.
 */
#ifndef GC_PARTS_MEMORY_PAGE_MOVER_H
#define GC_PARTS_MEMORY_PAGE_MOVER_H

#include <gclab/value.h>

typedef struct gc_budget gc_budget;
typedef struct gc_region gc_region;

typedef struct gc_chunk {
    gc_region *region;
    size_t first; /* page */
} gc_chunk;

typedef struct gc_page_mover {
    const char *start;
    /* A bit for each page at which a mapping may begin. Like the page tables, it is in no budget. */
    uint64_t *seams;
    size_t seam_bytes, seam_count;
    gc_chunk broken; /* small needs use it up, before another is broken into */
} gc_page_mover;

/* For regions within these addresses, of which the first is a chunk's. */
bool gc_page_mover_open(gc_page_mover *mover, const char *start, size_t bytes);
void gc_page_mover_close(gc_page_mover *mover);

/* A mapping may now begin at either end of these pages. */
void gc_page_mover_note_seams(gc_page_mover *mover, const gc_region *region, size_t first, size_t end);

/* Makes claimed pages resident, as far as the system allows. */
void gc_page_mover_supply(gc_page_mover *mover, gc_region *region, size_t first, size_t end);

#endif
