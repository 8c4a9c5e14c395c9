#include "gc/parts/spaces/line_allocator.h"

enum { CACHE_LINE_BYTES = 64, FETCHED_LINES = GC_BUMP_PREFETCH_BYTES / GC_LINE_BYTES };
/* Free blocks are left to large objects while they are less than this part of the holes. */
enum { SPARED_SHARE = 4 };

static inline void take_back(gc_line_space *space, gc_line_mutator *mutator, gc_bump *bump) {
    const size_t left = gc_line_bump_room(bump);
    if (left) {
        gc_line_block *block = gc_line_block_of(space, bump->cursor);
        block->fresh_bytes = (uint16_t)(block->fresh_bytes - left);
        mutator->served_bytes -= left;
    }
    *bump = (gc_bump){0};
}

static inline void serve(gc_line_space *space, gc_line_mutator *mutator, gc_bump *bump, char *start,
                         size_t bytes) {
    take_back(space, mutator, bump);
    gc_line_block *block = gc_line_block_of(space, start);
    block->fresh_bytes = (uint16_t)(block->fresh_bytes + bytes);
    mutator->served_bytes += bytes;
    GC_ASSERT(block->claimed && block->live_bytes + block->fresh_bytes <= GC_LINE_BLOCK_BYTES);
    gc_unpoison(start, bytes);
    *bump = (gc_bump){.cursor = start, .limit = start + bytes};
}

static void report_recycling(gc_line_space *space, gc_line_mutator *mutator) {
    space->region->budget->sizing.served_bytes += mutator->recycled_bytes;
    mutator->recycled_bytes = 0;
}

void gc_line_space_retire(gc_line_space *space, gc_line_mutator *mutator) {
    report_recycling(space, mutator);
    take_back(space, mutator, &mutator->bump);
    take_back(space, mutator, &mutator->overflow);
    space->served_bytes += mutator->served_bytes;
    mutator->served_bytes = 0;
    mutator->recycling.start = NULL;
}

static size_t kept_bytes(const gc_line_space *space) {
    return space->headroom_bytes + space->reserve_bytes;
}

static bool serve_block(gc_line_space *space, gc_line_mutator *mutator, gc_bump *bump) {
    char *start = gc_line_space_take_block(space, kept_bytes(space));
    if (!start) return false;
    gc_line_block_of(space, start)->is_new = true;
    serve(space, mutator, bump, start, GC_LINE_BLOCK_BYTES);
    return true;
}

/* Large objects cannot use holes. If one found no free block, it would bring on a collection with the holes
 * still empty. */
static bool can_spare_block(const gc_line_space *space) {
    return gc_budget_available(space->region->budget) >= kept_bytes(space) + space->hole_bytes / SPARED_SHARE;
}

static bool recycle_next_block(gc_line_space *space, gc_line_recycling *recycling, size_t bytes) {
    size_t number = space->next_recyclable;
    while ((number = gc_bitmap_find(space->recyclable, number, space->end_block, true)) < space->end_block &&
           space->blocks[number].hole_bytes < bytes)
        number++;
    space->next_recyclable = number;
    if (number == space->end_block) return false;
    gc_line_space_take_holes(space, number);
    *recycling = (gc_line_recycling){.start = gc_line_block_start(space, number)};
    gc_line_space_find_holes(space, number, recycling->free_lines);
    return true;
}

static inline size_t find_line(const gc_line_recycling *recycling, size_t first, bool is_free) {
    return gc_bitmap_find(recycling->free_lines, first, GC_BLOCK_LINES, is_free);
}

/* The fast path fetches a fixed distance ahead, which misses the start of each hole. So the free lines that
 * come next are fetched here. */
static inline void fetch_ahead(gc_line_recycling *recycling, size_t passed_lines) {
    size_t count = gc_excess(recycling->fetched_lines, passed_lines);
    size_t line = gc_max(recycling->fetched_end, recycling->next_line);
    for (; count < FETCHED_LINES && (line = find_line(recycling, line, true)) < GC_BLOCK_LINES;
         count++, line++)
        for (size_t offset = 0; offset < GC_LINE_BYTES; offset += CACHE_LINE_BYTES)
            __builtin_prefetch(recycling->start + line * GC_LINE_BYTES + offset, 1);
    recycling->fetched_end = line;
    recycling->fetched_lines = count;
}

/* Moves on to the block's next hole of at least `bytes`. Those passed over wait for the next sweep. */
static inline bool take_own_hole(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    gc_line_recycling *recycling = &mutator->recycling;
    if (!recycling->start) return false;
    size_t passed_lines = 0;
    for (size_t first; (first = find_line(recycling, recycling->next_line, true)) < GC_BLOCK_LINES;) {
        recycling->next_line = find_line(recycling, first, false);
        passed_lines += recycling->next_line - first;
        const size_t hole_bytes = (recycling->next_line - first) * GC_LINE_BYTES;
        if (hole_bytes < bytes) continue;
        fetch_ahead(recycling, passed_lines);
        mutator->recycled_bytes += hole_bytes;
        serve(space, mutator, &mutator->bump, recycling->start + first * GC_LINE_BYTES, hole_bytes);
        return true;
    }
    recycling->start = NULL;
    return false;
}

static bool take_hole(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    while (!take_own_hole(space, mutator, bytes))
        if (!recycle_next_block(space, &mutator->recycling, bytes)) return false;
    return true;
}

GC_FLATTEN gc_object *gc_line_space_allocate_locally(gc_line_space *space, gc_line_mutator *mutator,
                                                     size_t bytes) {
    gc_object *object = NULL;
    if (bytes > GC_LINE_BYTES)
        gc_bump_take(&mutator->overflow, bytes, &object);
    else if (take_own_hole(space, mutator, bytes))
        gc_bump_take(&mutator->bump, bytes, &object);
    return object;
}

gc_object *gc_line_space_allocate(gc_line_space *space, gc_line_mutator *mutator, size_t bytes) {
    gc_object *object = NULL;
    report_recycling(space, mutator);
    const bool fills_holes =
        mutator->recycling.start || (!space->reserve_bytes && space->next_recyclable < space->end_block);
    /* Looking for a hole that fits would pass over many that smaller objects can use. */
    if (bytes > GC_LINE_BYTES && fills_holes) {
        if (gc_bump_take(&mutator->overflow, bytes, &object)) return object;
        if (can_spare_block(space) && serve_block(space, mutator, &mutator->overflow)) {
            gc_bump_take(&mutator->overflow, bytes, &object);
            return object;
        }
    }
    const bool refilled =
        fills_holes ? take_hole(space, mutator, bytes) || serve_block(space, mutator, &mutator->bump)
                    : serve_block(space, mutator, &mutator->bump) || take_hole(space, mutator, bytes);
    if (gc_bump_take(refilled ? &mutator->bump : &mutator->overflow, bytes, &object)) return object;
    if (gc_sizing_grow_if_early(space->region->budget, kept_bytes(space) + GC_LINE_BLOCK_BYTES) &&
        serve_block(space, mutator, &mutator->bump))
        gc_bump_take(&mutator->bump, bytes, &object);
    return object;
}
