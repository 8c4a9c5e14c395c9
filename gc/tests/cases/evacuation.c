/* Survivors scattered over the heap, which a moving collector must bring together. */
#include "../support/client.h"
#include "../support/shapes.h"

enum { TABLE, OTHER };

/* Mostly within a line, some across lines, and a few that leave a block's end unused. */
static gc_layout scattered_layout(size_t index) {
    return gc_mixed(2, index % 37 == 0 ? 7000 : index % 5 == 0 ? 600 : 40);
}

/* Returns how many slots of the table it filled before `bytes` were allocated, or an object was refused. */
static size_t fill_table(mirror *heap, size_t bytes) {
    const size_t slots =
        twin_object(mirror_new(heap, TABLE, gc_array(heap->heap_bytes / 256)))->layout.values;
    size_t count = 0;
    for (; heap->allocated.bytes < bytes; count++) {
        const twin object = mirror_try_new(heap, SCRATCH, scattered_layout(count));
        if (!twin_object(object)) break;
        EXPECT_NUMBERS(count, <, slots);
        mirror_store(heap, mirror_get(heap, TABLE), count, object);
    }
    mirror_set(heap, SCRATCH, twin_null());
    return count;
}

/* Keeps one in `stride`. Each is then reached by several paths, which must all end at one copy. */
static void thin_out(mirror *heap, size_t count, size_t stride) {
    const twin table = mirror_get(heap, TABLE);
    for (size_t slot = 0; slot < count; slot++) {
        if (slot % stride) {
            mirror_store(heap, table, slot, twin_null());
            continue;
        }
        const twin kept = mirror_load(heap, table, slot);
        for (size_t edge = 0; edge < 2; edge++)
            mirror_store(heap, kept, edge,
                         mirror_load(heap, table, suite_random(slot / stride + 1) * stride));
    }
    mirror_set(heap, OTHER, mirror_load(heap, table, stride));
}

/* The variants include the smallest mark stack. */
SUITE_CASE(sparse_survivors_are_moved_together, EVERY_SETTING) {
    suite_only_if(suite_abilities().moves_objects);
    mirror heap;
    mirror_open(&heap, 4 * MIB);
    const size_t count = fill_table(&heap, 3 * MIB / 2);
    make_old(&heap);
    const uint64_t copied_before = gc_heap_work(heap.heap).copied_bytes;
    thin_out(&heap, count, 4);
    /* The first may only learn which blocks are sparse. */
    for (int i = 0; i < 2; i++) mirror_collect(&heap);
    EXPECT_NUMBERS(gc_heap_work(heap.heap).copied_bytes - copied_before, >=, heap.reachable.bytes / 2);

    /* A copy is as old as its original, so the barrier must notice stores into it. */
    for (size_t slot = 0; slot < count; slot += 64) {
        const twin young = mirror_new(&heap, SCRATCH, node_layout());
        mirror_store(&heap, mirror_load(&heap, mirror_get(&heap, TABLE), slot), 0, young);
    }
    mirror_step(&heap);
    churn(&heap, 64 * KIB);
    mirror_close(&heap);
}

SUITE_CASE(a_full_heap_is_defragmented_with_no_room_to_move_into, EVERY_SETTING) {
    suite_only_if(suite_abilities().moves_objects);
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 2 * MIB});
    const size_t count = fill_table(&heap, SIZE_MAX);
    thin_out(&heap, count, 2);
    for (int i = 0; i < 2; i++) mirror_collect(&heap);

    /* A little room, which runs out in the middle of each collection. */
    const twin table = mirror_get(&heap, TABLE);
    for (size_t slot = count - count / 16; slot < count; slot++)
        mirror_store(&heap, table, slot, twin_null());
    mirror_new(&heap, SCRATCH, gc_blob(heap.heap_bytes / 6));
    mirror_close(&heap);
}

/* Filling the heap takes the headroom too, and a survivor stays in every block. */
SUITE_CASE(a_heap_that_was_full_is_defragmented_though_no_block_is_free, EVERY_CHOICE) {
    suite_only_if(suite_abilities().moves_objects);
    mirror heap;
    mirror_open_with(&heap, (gc_options){.heap_bytes = 2 * MIB});
    thin_out(&heap, fill_table(&heap, SIZE_MAX), 4);
    mirror_new(&heap, SCRATCH, gc_blob(heap.heap_bytes / 4));
    mirror_close(&heap);
}

enum { LIST, NEWEST };

/* Returns false if the heap is full. */
static bool lengthen_list(gc_layout layout) {
    const gc_value node = gc_new(client.mutator, &client.roots[NEWEST], layout);
    if (gc_is_null(node)) return false;
    gc_init(client.mutator, node, 0, client_get(LIST));
    client_set(LIST, node);
    return true;
}

/* Every other node dies, which frees no line. The pins make each evacuation use up its room and free no
 * block, as one does that runs out of room just before its end. */
SUITE_CASE(an_evacuation_that_frees_no_block_is_not_the_last, EVERY_CHOICE) {
    enum { HEAP_BYTES = 2 * MIB, PINS = 112, NODES_PER_PIN = 128 };
    const gc_layout layout = gc_array(7);
    suite_only_if(suite_abilities().moves_objects && suite_abilities().pins_any_object);
    client_open((gc_options){.heap_bytes = HEAP_BYTES});
    gc_pin pins[PINS];
    size_t nodes = 0;
    for (size_t i = 0; i < PINS; i++) {
        for (size_t made = 0; made < 2 * NODES_PER_PIN; made++) EXPECT(lengthen_list(layout));
        EXPECT(gc_pin_add(client.mutator, &pins[i], client_get(LIST)));
    }
    for (gc_value node = client_get(LIST); !gc_is_null(node);
         node = gc_load(client.mutator, node, 0), nodes++)
        gc_store(client.mutator, node, 0, gc_load(client.mutator, gc_load(client.mutator, node, 0), 0));
    for (int i = 0; i < 8; i++) gc_collect(client.mutator);
    for (size_t i = 0; i < PINS; i++) gc_pin_remove(client.mutator, &pins[i]);

    while (lengthen_list(layout)) nodes++;
    EXPECT_NUMBERS(nodes * gc_layout_standard_bytes(layout), >=, HEAP_BYTES / 4 * 3);
}
