/* The size classes, and what the space can tell about an address. */
#include "gc/parts/spaces/cell_blocks.h"

/* About four to each doubling, and the larger ones divide a block with little left over. */
static const uint16_t ROUNDED_CLASS_WORDS[GC_CELL_CLASSES - GC_EXACT_CLASSES - 1] = {
    18,  20,  22,  24,  28,  32,  36,  40,  48,  56,  64,  73,  85,   102,
    113, 128, 136, 157, 186, 204, 256, 292, 341, 409, 512, 682, 1024,
};

static void describe_classes(gc_cell_space *space) {
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        const size_t words =
            number <= GC_EXACT_CLASSES ? number : ROUNDED_CLASS_WORDS[number - GC_EXACT_CLASSES - 1];
        gc_size_class *size_class = &space->classes[number];
        size_class->cell_bytes = words * GC_WORD_BYTES;
        size_class->cells = (int16_t)(GC_CELL_BLOCK_WORDS / words);
        for (size_t first = 0; first + words <= GC_CELL_BLOCK_WORDS; first += words) {
            gc_bitmap_set(size_class->starts, first);
            size_class->stretches |= gc_bit(first / GC_BITS_PER_WORD);
        }
    }
}

void gc_cell_space_attach(const gc_cell_space *space, gc_cell_cursors *cursors) {
    size_t words = 1;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        for (; words * GC_WORD_BYTES <= space->classes[number].cell_bytes; words++)
            cursors->class_of_words[words] = (uint8_t)number;
}

bool gc_cell_space_open(gc_cell_space *space, gc_heap *heap, gc_cell_marks marks, gc_marker *marker,
                        size_t stack_bytes) {
    gc_budget *budget = &heap->budget;
    const size_t blocks = gc_budget_most_available(budget) / GC_CELL_BLOCK_BYTES;
    const size_t bitmap_bytes = gc_bitmap_bytes(blocks * GC_CELL_BLOCK_WORDS);
    space->region = gc_budget_add_region(budget, blocks * GC_CELL_BLOCK_BYTES);
    space->blocks = gc_budget_take_table(budget, blocks * sizeof *space->blocks);
    space->live = gc_budget_take_table(budget, bitmap_bytes);
    space->marks = marks == GC_MARKS_IN_PLACE ? space->live : gc_budget_take_table(budget, bitmap_bytes);
    space->kind_of_marks = marks;
    if (!space->region || !space->blocks || !space->live || !space->marks) return false;
    if (marker && !gc_marker_open(marker, budget, &heap->large, gc_region_bytes(space->region), stack_bytes))
        return false;
    space->start = space->region->start;
    space->heap = heap;
    space->sweep = 1;
    space->buries = heap->options.check || gc_is_poisoning();
    describe_classes(space);
    gc_region_touch(space->region, gc_budget_available(budget));
    return true;
}

void gc_cell_space_bury(const gc_cell_space *space, gc_object *object) {
    gc_bury(object, gc_header_bytes(object->header), space->heap->options.check);
}

gc_object *gc_cell_space_find_around(const gc_cell_space *space, size_t word) {
    const gc_cell_block *block = &space->blocks[word / GC_CELL_BLOCK_WORDS];
    if (!block->size_class) return NULL;
    const size_t base = word - word % GC_CELL_BLOCK_WORDS;
    if (block->mixed) {
        if (gc_bitmap_find(space->live, base, word, true) == word) return NULL;
        const size_t before = gc_bitmap_find_back(space->live, word);
        gc_object *object = (gc_object *)(space->start + before * GC_WORD_BYTES);
        return (word - before) * GC_WORD_BYTES < gc_header_bytes(object->header) ? object : NULL;
    }
    const size_t first =
        word - (uint32_t)(word - base) % (uint32_t)gc_cell_words(&space->classes[block->size_class]);
    return gc_bitmap_test(space->live, first) ? (gc_object *)(space->start + first * GC_WORD_BYTES) : NULL;
}

static bool waits_in_cursor(const gc_cell_space *space, gc_mutator_base *mutator, size_t word) {
    const size_t class_number = space->blocks[word / GC_CELL_BLOCK_WORDS].size_class;
    const gc_cell_cursor *cursor = &gc_cursors_of(mutator)->of_class[class_number];
    return cursor->stretch == space->start + word / GC_BITS_PER_WORD * GC_STRETCH_BYTES &&
           (cursor->free & gc_bit(word));
}

/* Among several mutators a cursor may be changing, so its cells pass for objects. */
bool gc_cell_space_holds(const gc_cell_space *space, const gc_object *object) {
    if (!gc_value_is_within(gc_reference_to(object), space->start, gc_cell_space_extent(space))) return false;
    const size_t word = (size_t)((const char *)object - space->start) / GC_WORD_BYTES;
    gc_mutator_base *first = space->heap->mutators;
    if (first && !first->next && waits_in_cursor(space, first, word)) return false;
    return gc_bitmap_test(space->live, word);
}

void gc_cell_space_count(gc_cell_space *space, gc_census *census) {
    gc_cell_space_retire(space);
    const size_t end = space->end_block * GC_CELL_BLOCK_WORDS;
    for (size_t word = 0; (word = gc_bitmap_find(space->live, word, end, true)) < end; word++) {
        census->objects++;
        census->bytes += gc_header_bytes(((gc_object *)(space->start + word * GC_WORD_BYTES))->header);
    }
}
