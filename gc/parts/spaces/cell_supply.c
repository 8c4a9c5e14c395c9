/* The blocks that a mutator holds, one for each class, and their way back to the space. */
#include "gc/parts/spaces/cell_blocks.h"

gc_object *gc_cell_unpoison(gc_cell_cursor cells, size_t cell_bytes) {
    for (uint64_t rest = cells.free; rest; rest &= rest - 1)
        gc_unpoison(cells.stretch + gc_lowest_bit(rest) * GC_WORD_BYTES, cell_bytes);
    return (gc_object *)(cells.stretch + gc_lowest_bit(cells.free) * GC_WORD_BYTES);
}

static bool find_run_for(const gc_cell_space *space, gc_cell_supply *supply, size_t words) {
    while (supply->run.first + words > supply->run.end)
        if (!gc_cell_block_next_run(space, supply->block, &supply->run)) return false;
    return true;
}

/* Cuts the next cells that start in one stretch from the free runs of a mixed block. */
static gc_object *allocate_from_runs(gc_cell_space *space, gc_cell_cursors *cursors, size_t class_number) {
    gc_cell_supply *supply = &cursors->supplies[class_number];
    const size_t words = gc_cell_words(&space->classes[class_number]);
    if (!find_run_for(space, supply, words)) return NULL;
    const size_t stretch = supply->run.first / GC_BITS_PER_WORD;
    uint64_t cells = 0;
    do {
        cells |= gc_bit(supply->run.first);
        supply->run.first += words;
    } while (find_run_for(space, supply, words) && supply->run.first / GC_BITS_PER_WORD == stretch);
    if (supply->run.first + words <= supply->run.end)
        gc_cell_prefetch(gc_cell_block_start(space, supply->block) + supply->run.first * GC_WORD_BYTES,
                         words * GC_WORD_BYTES);
    return gc_cell_space_hand_out(
        space, supply->size_class, &cursors->of_class[class_number],
        gc_cell_block_number(space, supply->block) * GC_CELL_BLOCK_STRETCHES + stretch, cells);
}

static size_t bytes_on_offer(const gc_cell_space *space, const gc_size_class *size_class,
                             const gc_cell_block *block) {
    if (!block->mixed) return gc_cell_block_free_bytes(size_class, block);
    size_t cells = 0;
    for (gc_free_run run = {0}; gc_cell_block_next_run(space, block, &run);)
        cells += (run.end - run.first) / gc_cell_words(size_class);
    return cells * size_class->cell_bytes;
}

/* Refilling fetches two stretches ahead, so the first two are fetched here. */
static void find_stretches(const gc_cell_space *space, gc_cell_supply *supply, bool is_used) {
    supply->first_stretch = gc_cell_block_number(space, supply->block) * GC_CELL_BLOCK_STRETCHES;
    const uint64_t *live = &space->live[supply->first_stretch];
    uint64_t stretches = supply->size_class->stretches;
    if (is_used)
        for (uint64_t rest = stretches; rest; rest &= rest - 1) {
            const size_t i = gc_lowest_bit(rest);
            stretches ^= (uint64_t) !(supply->size_class->starts[i] & ~live[i]) << i;
        }
    supply->stretches = stretches;
    for (int i = 0; i < 2 && stretches; i++, stretches &= stretches - 1)
        gc_cell_prefetch(gc_cell_block_start(space, supply->block) +
                             gc_lowest_bit(stretches) * GC_STRETCH_BYTES,
                         GC_STRETCH_BYTES);
}

static void hold(gc_cell_space *space, gc_cell_supply *supply, size_t class_number, gc_cell_block *block) {
    gc_size_class *size_class = &space->classes[class_number];
    const size_t bytes = bytes_on_offer(space, size_class, block);
    GC_ASSERT(bytes > 0 && !block->listed);
    size_class->served_bytes += bytes;
    size_class->latest_bytes = bytes;
    space->served_bytes += bytes;
    const bool is_used = block->taken > 0;
    if (is_used) space->heap->budget.sizing.served_bytes += bytes;
    block->size_class = (uint8_t)class_number;
    gc_cell_block_hold(block);
    *supply = (gc_cell_supply){.block = block, .size_class = size_class};
    if (!block->mixed) find_stretches(space, supply, is_used);
}

static gc_cell_block *let_go(const gc_cell_space *space, gc_cell_supply *supply) {
    gc_cell_block *block = supply->block;
    *supply = (gc_cell_supply){0};
    gc_cell_block_count(space, block);
    return block;
}

gc_object *gc_cell_space_allocate_further(gc_cell_space *space, gc_cell_cursors *cursors, size_t bytes,
                                          gc_cell_search search) {
    const size_t class_number = gc_cell_class(cursors, bytes);
    gc_cell_supply *supply = &cursors->supplies[class_number];
    GC_ASSERT(!cursors->of_class[class_number].free);
    for (;;) {
        gc_object *object = supply->block && supply->block->mixed
                                ? allocate_from_runs(space, cursors, class_number)
                                : gc_cell_space_allocate_held(space, cursors, bytes);
        if (object) return object;
        if (supply->block) gc_cell_space_review(space, let_go(space, supply));
        gc_cell_block *block = gc_cell_space_take_listed(space, class_number);
        if (!block) block = gc_cell_space_claim(space);
        if (!block && search != GC_CELLS_AT_HAND)
            block = gc_cell_space_find_in_need(space, class_number, search);
        if (!block) return NULL;
        hold(space, supply, class_number, block);
    }
}

static void empty_cursor(gc_cell_space *space, gc_cell_cursor *cursor) {
    const size_t stretch = (size_t)(cursor->stretch - space->start) / GC_STRETCH_BYTES;
    space->live[stretch] &= ~cursor->free;
    if (space->sets_marks_of_new_cells) space->marks[stretch] &= ~cursor->free;
    cursor->free = 0;
}

void gc_cell_space_take_back(gc_cell_space *space, gc_cell_cursors *cursors) {
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        if (!cursors->supplies[number].block) continue;
        if (cursors->of_class[number].free) empty_cursor(space, &cursors->of_class[number]);
        gc_cell_block *block = let_go(space, &cursors->supplies[number]);
        gc_size_class *size_class = &space->classes[number];
        const size_t unused_bytes = bytes_on_offer(space, size_class, block);
        size_class->served_bytes = gc_excess(size_class->served_bytes, unused_bytes);
        space->served_bytes = gc_excess(space->served_bytes, unused_bytes);
        gc_cell_block_place(space, block, 1);
    }
}

void gc_cell_space_retire(gc_cell_space *space) {
    GC_EACH_MUTATOR (mutator, space->heap) gc_cell_space_take_back(space, gc_cursors_of(mutator));
}
