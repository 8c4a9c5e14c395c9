/* A space of blocks, each cut into cells of one size class. Objects never move.
 *
 * A cell is taken if its first word's bit in `live` is set; that includes the cells that wait in the
 * mutators' cursors. Sweeping therefore touches no object: it counts a block's bits, gives the block back if
 * there are none, and lists it for allocation if some cells are free.
 *
 * When pages run out, a class borrows the free runs in other classes' blocks. Such a block is mixed until it
 * is empty: its objects lie at any word, and their headers say where its free runs begin. A large object
 * borrows the whole pages in such runs: they go back to the budget, and are absent from their block until a
 * class needs them again.
 *
 * Invariant: a swept block counts its live bits in `taken`, and is current for one class, or on one list, or
 * too full for either. A class's `starts` overlap no object and no absent page of its current block. */
#ifndef GC_PARTS_SPACES_CELL_SPACE_H
#define GC_PARTS_SPACES_CELL_SPACE_H

#include "gc/core/plan.h"
#include "gc/parts/tracing/marker.h"

#include <gclab/inline/cells.h>

enum {
    /* Small enough that a block of every class fits in the smallest heap. */
    GC_CELL_BLOCK_BYTES = 16 * 1024,
    GC_CELL_BLOCK_STRETCHES = GC_CELL_BLOCK_BYTES / GC_STRETCH_BYTES,
};

typedef struct gc_cell_block {
    struct gc_cell_block *next, *previous;
    uint32_t sweep;     /* it is swept if this is the space's number */
    int16_t taken;      /* cells */
    int16_t review_at;  /* freeing down to this many cells changes where the block belongs */
    uint8_t size_class; /* 0 while the block is not claimed */
    bool listed, mixed;
    uint8_t absent;         /* a bit for each page that it has given back; only if it is mixed */
    uint16_t longest_words; /* its longest free run when that was last measured */
    uint16_t free_words;    /* and all of them */
} gc_cell_block;

typedef struct gc_size_class {
    size_t cell_bytes;
    int16_t cells; /* in a block */
    uint64_t
        starts[GC_CELL_BLOCK_STRETCHES]; /* a bit where each cell starts; in a mixed block, each free one */
    gc_cell_block *listed;               /* swept blocks with free cells */
    gc_cell_block *mixed; /* mixed blocks with a free run for this class, and none for the next */
    gc_cell_block *current;
    bool starts_are_mixed;
    size_t next_lender; /* how far it has looked for blocks to borrow from, since the sweep began */
    size_t next_stretch, end_stretch; /* what is left of `current` */
    size_t listed_bytes; /* free in `listed` when they were swept; not kept up by gc_cell_space_free */
    size_t served_bytes; /* free in each block when it became current; the collector may reset it */
} gc_size_class;

typedef enum gc_cell_marks {
    GC_MARKS_IN_PLACE,
    GC_MARKS_APART,  /* for a collector that must know what is allocated while it marks */
    GC_MARKS_STICKY, /* apart, and kept from one collection to the next */
} gc_cell_marks;

typedef struct gc_cell_space {
    gc_region *region;
    char *start;
    gc_heap *heap;
    gc_cell_block *blocks;
    size_t end_block;       /* none past it has ever been claimed */
    size_t first_unclaimed; /* all blocks below it are claimed */
    size_t absent_pages;
    /* What the large objects came to when blocks last crowded them out. Blocks leave them that much, since a
     * page that holds a survivor may never be free again. */
    size_t large_share_bytes;
    size_t served_since_share_used;
    size_t next_to_hollow, next_to_mend; /* how far each search has come, since the sweep began */
    uint64_t *live;
    uint64_t *marks; /* the same as `live`, if they are in place */
    gc_cell_marks kind_of_marks;
    bool allocates_black;
    bool buries;                 /* the dead are spoilt or poisoned */
    uint64_t classes_with_mixed; /* a bit for each whose list has a block */
    size_t mixed_bytes;          /* free in those lists */
    size_t served_bytes;         /* since the sweep began */
    uint32_t sweep;
    size_t sweep_block, sweep_end;
    uint64_t swept_bytes;
    gc_size_class classes[GC_CELL_CLASSES];
} gc_cell_space;

/* Opens `marker` too, unless it is null, and gives the space the rest of the budget. */
bool gc_cell_space_open(gc_cell_space *space, gc_heap *heap, gc_cell_marks marks, gc_marker *marker,
                        size_t stack_bytes);

void gc_cell_space_unpoison(const gc_cell_space *space, size_t class_number, gc_cell_cursor cells);
void gc_cell_space_bury(const gc_cell_space *space, gc_object *object);

/* Gives the cursor of a class the next free cells of its current block. Returns how many. */
GC_INLINE size_t gc_cell_space_refill(gc_cell_space *space, gc_cell_cursors *cursors, size_t class_number) {
    gc_size_class *size_class = &space->classes[class_number];
    for (size_t stretch = size_class->next_stretch; stretch < size_class->end_stretch; stretch++) {
        const uint64_t cells = size_class->starts[stretch % GC_CELL_BLOCK_STRETCHES] & ~space->live[stretch];
        if (!cells) continue;
        space->live[stretch] |= cells;
        if (space->allocates_black) space->marks[stretch] |= cells;
        size_class->next_stretch = stretch + 1;
        size_class->current->taken = (int16_t)(size_class->current->taken + (int)gc_count_bits(cells));
        char *start = space->start + stretch * GC_STRETCH_BYTES;
        cursors->of_class[class_number] = (gc_cell_cursor){cells, start};
        if (GC_UNLIKELY(space->buries))
            gc_cell_space_unpoison(space, class_number, (gc_cell_cursor){cells, start});
#pragma GCC unroll 8
        for (size_t line = 0; line < GC_STRETCH_BYTES; line += 64)
            __builtin_prefetch(start + 2 * GC_STRETCH_BYTES + line, 1);
        return gc_count_bits(cells);
    }
    return 0;
}

GC_INLINE bool gc_cell_space_has_block_for(const gc_cell_space *space, size_t class_number) {
    return space->classes[class_number].listed || space->classes_with_mixed >> class_number;
}

/* Makes a listed, a new or a borrowed block the current one of a class. False if there is none. */
bool gc_cell_space_next_block(gc_cell_space *space, size_t class_number);

/* A cell for an object whose class's cursor is empty, without sweeping; or null. */
GC_INLINE gc_object *gc_cell_space_allocate(gc_cell_space *space, gc_cell_cursors *cursors, size_t bytes) {
    const size_t class_number = gc_cell_class(cursors, bytes);
    while (!gc_cell_space_refill(space, cursors, class_number))
        if (!gc_cell_space_next_block(space, class_number)) return NULL;
    gc_object *object = NULL;
    gc_cell_take(cursors, bytes, &object);
    return object;
}

/* A large object, for which swept blocks give up their free pages if need be; or null. */
gc_object *gc_cell_space_allocate_large(gc_cell_space *space, gc_layout layout);

/* Tells a new mutator's cursors the classes. */
void gc_cell_space_attach(const gc_cell_space *space, gc_cell_cursors *cursors);
void gc_cell_space_take_back(gc_cell_space *space, gc_cell_cursors *cursors);
/* Takes back the cells that wait in all mutators' cursors, so that only objects have their bits set. */
void gc_cell_space_retire(gc_cell_space *space);

/* With the marks apart, the last sweep must have ended. */
void gc_cell_space_begin_marking(gc_cell_space *space, gc_marker *marker);
/* Makes the marked cells the live ones, and begins a sweep. */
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
