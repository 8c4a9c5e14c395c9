/* A space of blocks, each cut into cells of one size class. Objects never move.
 *
 * A cell is taken if its first word's bit in `live` is set; that includes the cells that wait in the
 * mutators' cursors. A mutator holds a block for each class that it uses, and nobody else touches that block
 * or its live bits until it is given back. So the mutator needs the heap's lock only to change blocks.
 *
 *   cell_space.c     the classes, and finding objects        cell_sweep.c     marking's ends, and sweeping
 *   cell_supply.c    the blocks that mutators hold           cell_lending.c   what is done when pages run out
 *   cell_blocks.c    free runs, lists and pages
 *
 * Invariant: a swept block is held; or else it counts its live bits in `taken`, and is on one list or too
 * full for any. An unswept one is on no list, unless the space `keeps_lists`. */
#ifndef GC_PARTS_SPACES_CELL_SPACE_H
#define GC_PARTS_SPACES_CELL_SPACE_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/marker.h"

#include <gclab/inline/cells.h>

enum {
    GC_CACHE_LINE_BYTES = 64,
    /* Small enough that a block of every class fits in the smallest heap. */
    GC_CELL_BLOCK_BYTES = 16 * 1024,
    GC_CELL_BLOCK_STRETCHES = GC_CELL_BLOCK_BYTES / GC_STRETCH_BYTES,
};

typedef struct gc_cell_block {
    struct gc_cell_block *next, *previous;
    uint32_t sweep;     /* it is swept if this is the space's number; 0 while it is not claimed */
    int16_t taken;      /* cells; not kept up while it is held */
    int16_t review_at;  /* freeing down to this many cells changes where the block belongs */
    uint8_t size_class; /* 0 while the block is not claimed */
    bool listed, mixed;
    uint8_t absent;         /* a bit for each page that it has given back; only if it is mixed */
    uint16_t longest_words; /* its longest free run when that was last measured */
    uint16_t free_words;    /* and all of them */
} gc_cell_block;

typedef struct gc_size_class {
    size_t cell_bytes;
    int16_t cells;                            /* in a block */
    uint64_t starts[GC_CELL_BLOCK_STRETCHES]; /* a bit where each cell starts */
    uint64_t stretches;                       /* a bit for each in which a cell starts */
    gc_cell_block *listed;                    /* swept blocks with free cells */
    gc_cell_block *mixed; /* mixed blocks with a free run for this class, and none for the next */
    size_t next_lender;   /* how far it has looked for blocks to borrow from, since the sweep began */
    size_t listed_bytes;  /* free in `listed` when they were swept; not kept up by gc_cell_space_free */
    size_t mixed_bytes;   /* and in `mixed` */
    size_t served_bytes;  /* free in each block when a mutator took it; the collector may reset it */
    size_t latest_bytes;  /* in the last of those blocks; 0 if it has taken none since the sweep began */
} gc_size_class;

typedef enum gc_cell_marks {
    GC_MARKS_IN_PLACE,
    GC_MARKS_APART,  /* for a collector that must know what is allocated while it marks */
    GC_MARKS_STICKY, /* apart, and kept from one collection to the next */
    /* Apart, and a bit is set while an object is white. What is allocated during marking is then black with
     * no write to the marks, so a marker on another thread has them to itself. */
    GC_MARKS_INVERTED,
} gc_cell_marks;

typedef struct gc_cell_space {
    /* Mutators read these without the lock. They change only while the world is stopped. */
    char *start;
    uint64_t *live;
    uint64_t *marks; /* the same as `live`, if they are in place */
    gc_cell_marks kind_of_marks;
    bool sets_marks_of_new_cells; /* it changes only while the cursors are empty */
    bool keeps_lists; /* blocks stay listed until swept, so a sweep in steps starts with free cells */
    bool buries;      /* the dead are overwritten or poisoned */
    gc_region *region;
    gc_heap *heap;
    gc_cell_block *blocks;
    uint32_t sweep;

    _Alignas(GC_CACHE_LINE_BYTES) size_t end_block; /* none past it has ever been claimed */
    size_t first_unclaimed;                         /* all blocks below it are claimed */
    size_t absent_pages;
    /* What the large objects came to when blocks last crowded them out. Blocks leave them that much, since a
     * page that holds a survivor may never be free again. */
    size_t large_share_bytes;
    size_t served_since_share_used;
    size_t spared_bytes; /* free pages that blocks take only if they cannot borrow; the collector sets it */
    size_t next_to_hollow, next_to_mend; /* how far each search has come, since the sweep began */
    uint64_t classes_with_mixed;         /* a bit for each whose list has a block */
    size_t served_bytes;                 /* since the sweep began */
    uint64_t marking_units;              /* what the last collection took, if its collector says; else 0 */
    size_t sweep_block, sweep_end;
    uint64_t swept_bytes;
    gc_size_class classes[GC_CELL_CLASSES];
} gc_cell_space;

/* Opens `marker` too, unless it is null, and gives the space the rest of the budget. */
bool gc_cell_space_open(gc_cell_space *space, gc_heap *heap, gc_cell_marks marks, gc_marker *marker,
                        size_t stack_bytes);

/* Returns the first of them. */
__attribute__((returns_nonnull)) gc_object *gc_cell_unpoison(gc_cell_cursor cells, size_t cell_bytes);
void gc_cell_space_bury(const gc_cell_space *space, gc_object *object);

/* Returns the first of the cells, and leaves the rest in the cursor. Its only call is a tail call, so a
 * refill saves no registers. */
GC_INLINE gc_object *gc_cell_space_hand_out(gc_cell_space *space, const gc_size_class *size_class,
                                            gc_cell_cursor *cursor, size_t stretch, uint64_t cells) {
    char *start = space->start + stretch * GC_STRETCH_BYTES;
    space->live[stretch] |= cells;
    if (space->sets_marks_of_new_cells) space->marks[stretch] |= cells;
    *cursor = (gc_cell_cursor){cells & (cells - 1), start};
    if (GC_UNLIKELY(space->buries))
        return gc_cell_unpoison((gc_cell_cursor){cells, start}, size_class->cell_bytes);
    gc_object *first = (gc_object *)(start + gc_lowest_bit(cells) * GC_WORD_BYTES);
    if (!first) __builtin_unreachable();
    return first;
}

/* Fetches for writing: a stretch's worth, or as many as cover one cell. */
GC_INLINE void gc_cell_prefetch(const char *start, size_t cell_bytes) {
    const char *const end = start + cell_bytes;
    do {
#pragma GCC unroll 8
        for (size_t line = 0; line < GC_STRETCH_BYTES; line += GC_CACHE_LINE_BYTES)
            __builtin_prefetch(start + line, 1);
        start += GC_STRETCH_BYTES;
    } while (GC_UNLIKELY(start < end));
}

/* Fetches what a later refill will hand out: the next cell if one fills a stretch, and otherwise the stretch
 * after the next. Past the last of them lies the block that is likeliest to follow. */
GC_INLINE void gc_cell_supply_prefetch(const gc_cell_space *space, const gc_cell_supply *supply) {
    const gc_size_class *size_class = supply->size_class;
    const char *block = space->start + supply->first_stretch * GC_STRETCH_BYTES;
    if (GC_LIKELY(size_class->cell_bytes <= GC_STRETCH_BYTES)) {
        const uint64_t later = supply->stretches | UINT64_MAX << GC_CELL_BLOCK_STRETCHES;
        gc_cell_prefetch(block + gc_lowest_bit(later & (later - 1)) * GC_STRETCH_BYTES, GC_STRETCH_BYTES);
    } else if (supply->stretches) {
        const size_t next = gc_lowest_bit(supply->stretches);
        gc_cell_prefetch(block + next * GC_STRETCH_BYTES +
                             gc_lowest_bit(size_class->starts[next]) * GC_WORD_BYTES,
                         size_class->cell_bytes);
    }
}

GC_INLINE bool gc_cell_space_has_block_for(const gc_cell_space *space, size_t class_number) {
    return space->classes[class_number].listed || space->classes_with_mixed >> class_number;
}

/* The next three give a cell to an object whose class's cursor is empty, or null. None begins a sweep. */

/* From the block that the mutator holds, unless that is mixed. It needs no lock. */
GC_INLINE gc_object *gc_cell_space_allocate_held(gc_cell_space *space, gc_cell_cursors *cursors,
                                                 size_t bytes) {
    const size_t class_number = gc_cell_class(cursors, bytes);
    gc_cell_supply *supply = &cursors->supplies[class_number];
    if (GC_UNLIKELY(!supply->stretches)) return NULL;
    const gc_size_class *size_class = supply->size_class;
    const size_t next = gc_lowest_bit(supply->stretches), stretch = supply->first_stretch + next;
    supply->stretches &= supply->stretches - 1;
    gc_cell_supply_prefetch(space, supply);
    return gc_cell_space_hand_out(space, size_class, &cursors->of_class[class_number], stretch,
                                  size_class->starts[next] & ~space->live[stretch]);
}

typedef enum gc_cell_search {
    GC_CELLS_AT_HAND,  /* in a listed or a new block, which disturbs no marker or sweeper */
    GC_CELLS_NEARBY,   /* or else in a borrowed one that a short search finds, or by growing the heap */
    GC_CELLS_ANYWHERE, /* the same, however long the search */
} gc_cell_search;

gc_object *gc_cell_space_allocate_further(gc_cell_space *space, gc_cell_cursors *cursors, size_t bytes,
                                          gc_cell_search search);

GC_INLINE gc_object *gc_cell_space_allocate(gc_cell_space *space, gc_cell_cursors *cursors, size_t bytes) {
    gc_object *object = gc_cell_space_allocate_held(space, cursors, bytes);
    return GC_LIKELY(object) ? object
                             : gc_cell_space_allocate_further(space, cursors, bytes, GC_CELLS_ANYWHERE);
}

/* A large object, for which swept blocks give up their free pages if need be; or null. */
gc_object *gc_cell_space_allocate_large(gc_cell_space *space, gc_layout layout);

/* Tells a new mutator's cursors the classes. */
void gc_cell_space_attach(const gc_cell_space *space, gc_cell_cursors *cursors);
void gc_cell_space_take_back(gc_cell_space *space, gc_cell_cursors *cursors);
/* Takes back all mutators' blocks and waiting cells, so that only objects have their bits set. */
void gc_cell_space_retire(gc_cell_space *space);

/* With the marks apart, the last sweep must have ended. */
void gc_cell_space_begin_marking(gc_cell_space *space, gc_marker *marker);
/* Begins a sweep, after which only the marked cells are live. */
void gc_cell_space_end_marking(gc_cell_space *space);
void gc_cell_space_begin_sweep(gc_cell_space *space);
void gc_cell_space_sweep(gc_cell_space *space, size_t blocks);

GC_INLINE bool gc_cell_space_is_swept(const gc_cell_space *space) {
    return space->sweep_block >= space->sweep_end;
}

void gc_cell_space_review(gc_cell_space *space, gc_cell_block *block);

/* Frees one object of a swept space. */
GC_INLINE void gc_cell_space_free(gc_cell_space *space, gc_object *object) {
    const size_t offset = (size_t)((char *)object - space->start);
    GC_ASSERT_HOT(gc_bitmap_test(space->live, offset / GC_WORD_BYTES));
    if (GC_UNLIKELY(space->buries)) gc_cell_space_bury(space, object);
    gc_bitmap_clear(space->live, offset / GC_WORD_BYTES);
    gc_cell_block *block = &space->blocks[offset / GC_CELL_BLOCK_BYTES];
    if (GC_UNLIKELY(--block->taken <= block->review_at)) gc_cell_space_review(space, block);
}

/* The same for several objects that start in one stretch. There may be none. */
GC_INLINE void gc_cell_space_free_cells(gc_cell_space *space, gc_cell_cursor dead) {
    if (!dead.free) return;
    const size_t offset = (size_t)(dead.stretch - space->start);
    GC_ASSERT_HOT(!(dead.free & ~space->live[offset / GC_STRETCH_BYTES]));
    for (uint64_t rest = GC_UNLIKELY(space->buries) ? dead.free : 0; rest; rest &= rest - 1)
        gc_cell_space_bury(space, (gc_object *)(dead.stretch + gc_lowest_bit(rest) * GC_WORD_BYTES));
    space->live[offset / GC_STRETCH_BYTES] &= ~dead.free;
    gc_cell_block *block = &space->blocks[offset / GC_CELL_BLOCK_BYTES];
    block->taken = (int16_t)(block->taken - (int)gc_count_bits(dead.free));
    if (GC_UNLIKELY(block->taken <= block->review_at)) gc_cell_space_review(space, block);
}

GC_INLINE size_t gc_cell_space_extent(const gc_cell_space *space) {
    return space->end_block * GC_CELL_BLOCK_BYTES;
}

gc_object *gc_cell_space_find_around(const gc_cell_space *space, size_t word);

/* The live object that an address within the extent is in, or null. The cursors must be retired. */
GC_INLINE gc_object *gc_cell_space_find(const gc_cell_space *space, uintptr_t address) {
    const size_t word = (address - (uintptr_t)space->start) / GC_WORD_BYTES;
    if (GC_UNLIKELY(!gc_bitmap_test(space->live, word))) return gc_cell_space_find_around(space, word);
    return (gc_object *)(space->start + word * GC_WORD_BYTES);
}

bool gc_cell_space_holds(const gc_cell_space *space, const gc_object *object);
void gc_cell_space_count(gc_cell_space *space, gc_census *census);

#endif
