#include "gc/parts/spaces/line_targets.h"

/* At the end of a hole, where the next object does not fit. */
enum { LOST_BYTES = GC_LINE_BYTES / 2 };

static size_t next_on_offer(const gc_line_space *space, size_t number) {
    return gc_bitmap_find(space->recyclable, number, space->end_block, true);
}

static void withhold(gc_line_space *space, size_t number) {
    gc_bitmap_clear(space->recyclable, number);
    space->hole_bytes -= space->blocks[number].hole_bytes;
    space->blocks[number].is_withheld = true;
}

void gc_line_targets_withhold(gc_line_space *space, size_t bytes) {
    if (!bytes) return;
    const size_t end = space->end_block;
    size_t bytes_by_lines[GC_BLOCK_LINES] = {0};
    for (size_t number = 0; (number = next_on_offer(space, number)) < end; number++)
        bytes_by_lines[space->blocks[number].hole_bytes / GC_LINE_BYTES] += space->blocks[number].hole_bytes;
    size_t least_lines = GC_BLOCK_LINES - 1;
    for (; least_lines > 0 && bytes_by_lines[least_lines] < bytes; least_lines--)
        bytes -= bytes_by_lines[least_lines];
    for (size_t number = 0; (number = next_on_offer(space, number)) < end; number++) {
        const size_t lines = space->blocks[number].hole_bytes / GC_LINE_BYTES;
        if (lines < least_lines || (lines == least_lines && !bytes)) continue;
        if (lines == least_lines) bytes = gc_excess(bytes, lines * GC_LINE_BYTES);
        withhold(space, number);
    }
}

void gc_line_targets_give_up(gc_line_space *space) {
    for (size_t number = 0; number < space->end_block; number++) {
        gc_line_block *block = &space->blocks[number];
        if (!block->is_withheld) continue;
        block->is_withheld = false;
        gc_bitmap_set(space->recyclable, number);
        space->hole_bytes += block->hole_bytes;
        space->next_recyclable = gc_min(space->next_recyclable, number);
    }
}

/* Returns the link that follows it. */
static gc_line_target **insert(gc_line_target **link, char *start, size_t bytes) {
    gc_unpoison(start, bytes);
    gc_line_target *target = (gc_line_target *)(void *)start;
    *target = (gc_line_target){.next = *link, .bytes = bytes};
    *link = target;
    return &target->next;
}

static void sort_holes(const gc_line_space *space, size_t number, gc_line_target **by_lines) {
    uint64_t free_lines[GC_BLOCK_LINES / GC_BITS_PER_WORD];
    gc_line_space_find_holes(space, number, free_lines);
    for (size_t first = 0;
         (first = gc_bitmap_find(free_lines, first, GC_BLOCK_LINES, true)) < GC_BLOCK_LINES;) {
        const size_t lines = gc_bitmap_find(free_lines, first, GC_BLOCK_LINES, false) - first;
        insert(&by_lines[lines], gc_line_block_start(space, number) + first * GC_LINE_BYTES,
               lines * GC_LINE_BYTES);
        first += lines;
    }
}

size_t gc_line_targets_list(gc_line_space *space) {
    gc_line_target *by_lines[GC_BLOCK_LINES] = {0};
    for (size_t number = 0; number < space->end_block; number++)
        if (space->blocks[number].is_withheld) sort_holes(space, number, by_lines);
    size_t bytes = 0;
    gc_line_target **link = &space->targets;
    GC_ASSERT(!*link);
    for (size_t lines = GC_BLOCK_LINES - 1; lines > 0; lines--)
        for (*link = by_lines[lines]; *link; link = &(*link)->next) bytes += (*link)->bytes - LOST_BYTES;
    return bytes;
}

void gc_line_targets_claim(gc_line_space *space, size_t blocks, size_t kept_bytes) {
    gc_line_target **link = &space->targets;
    for (char *start; blocks > 0 && (start = gc_line_space_take_block(space, kept_bytes)); blocks--)
        link = insert(link, start, GC_LINE_BLOCK_BYTES);
}

bool gc_line_targets_take(gc_line_space *space, size_t bytes, gc_bump *room) {
    gc_line_target *target = space->targets;
    if (!target || target->bytes < bytes) return false;
    space->targets = target->next;
    *room = (gc_bump){.cursor = (char *)target, .limit = (char *)target + target->bytes};
    return true;
}
