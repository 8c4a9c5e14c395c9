#include "random_program.h"

/* Root 0 holds a table, so that objects can grow old, and the graph wide, whatever the other roots do. */
enum { TABLE_ROOT = 0, TABLE_SLOTS = 200 };
enum { OPERATIONS_PER_VERIFY = 1000, LONGEST_PATH = 8 };
enum { SWAPPING_STEPS = 8, SWAPS_PER_STEP = 24, WEAK_USES_PER_STEP = 3, ALLOCATIONS_AFTER_SWAPS = 100 };

size_t any_working_root(const mirror *heap) {
    return 1 + suite_random((heap->shelves && one_in(4) ? mirror_all_roots(heap) : heap->root_count) - 1);
}

size_t another_working_root(const mirror *heap, size_t taken) {
    size_t root = taken;
    while (root == taken) root = any_working_root(heap);
    return root;
}

unsigned any_tag(void) {
    return one_in(2) ? 0 : 1 + (unsigned)suite_random(GC_TAG_MAX);
}

static gc_layout any_untagged_layout(const program *self) {
    if (one_in(self->plan.often_large ? 12 : 400))
        return one_in(3) ? gc_mixed(suite_random(3000), suite_random(20))
                         : gc_mixed(suite_random(3), suite_random(48 * KIB));
    if (one_in(30)) return gc_mixed(suite_random(80), suite_random(1500));
    if (one_in(5)) {
        const size_t words = 1 + suite_random(one_in(4) ? GC_RECORD_MAX_WORDS : 6);
        const uint64_t bits = suite_random(1 << 16) << 16;
        return gc_record(words, (bits | suite_random(1 << 16)) & ((UINT64_C(1) << words) - 1));
    }
    const size_t values = suite_random(5);
    return gc_mixed(values, one_in(3) ? 0 : suite_random(25));
}

gc_layout any_layout(const program *self) {
    const gc_layout layout = any_untagged_layout(self);
    const bool takes_tag = !layout.map || layout.bytes <= (size_t)GC_TAGGED_RECORD_MAX_WORDS * GC_WORD_BYTES;
    return takes_tag ? gc_tagged(layout, any_tag()) : layout;
}

/* Returns false if the draw found no slot. */
static bool any_slot(twin value, size_t *slot) {
    const model_object *object = twin_object(value);
    if (!object) return false;
    *slot = suite_random(model_slot_limit(object));
    return model_is_slot(object, *slot);
}

/* Follows a path of borrowed references, so that no root write tells the collector where it leads. */
twin any_reachable(mirror *heap) {
    twin value = mirror_get(heap, one_in(3) ? any_working_root(heap) : TABLE_ROOT);
    const twin table = mirror_get(heap, TABLE_ROOT);
    size_t slot = 0;
    for (size_t steps = 1 + suite_random(LONGEST_PATH); steps > 0 && any_slot(value, &slot); steps--) {
        const twin next = mirror_load(heap, value, slot);
        if (!twin_object(next)) break;
        value = next;
    }
    return twin_object(value) ? value : table;
}

twin any_value(mirror *heap) {
    if (!one_in(4)) return any_reachable(heap);
    if (one_in(2)) return twin_null();
    if (one_in(4)) return twin_of(gc_from_bool(one_in(2)));
    if (one_in(8)) return twin_of(gc_from_char((uint32_t)suite_random(0x110000)));
    if (one_in(4)) {
        const uint64_t address = any_reachable(heap).real.bits;
        const uint64_t payload = address & ((UINT64_C(1) << GC_IMMEDIATE_PAYLOAD_BITS) - 1);
        return twin_of(gc_from_immediate((unsigned)suite_random(GC_IMMEDIATE_KINDS), payload));
    }
    if (one_in(2)) return twin_of((gc_value){any_reachable(heap).real.bits | 1});
    return twin_of(gc_from_int((intptr_t)suite_random(1000) - 500));
}

void store_somewhere(mirror *heap, twin value) {
    const twin owner = one_in(20) ? mirror_get(heap, TABLE_ROOT) : any_reachable(heap);
    size_t slot = 0;
    if (any_slot(owner, &slot)) mirror_store(heap, owner, slot, value);
}

static void cut_some_edges(mirror *heap) {
    for (size_t cuts = 0; cuts < TABLE_SLOTS / 4; cuts++) {
        mirror_store(heap, mirror_get(heap, TABLE_ROOT), suite_random(TABLE_SLOTS), twin_null());
        store_somewhere(heap, twin_null());
    }
    mirror_set(heap, any_working_root(heap), twin_null());
    for (size_t root = heap->root_count, count = mirror_all_roots(heap); root < count; root++)
        if (one_in(4)) mirror_set(heap, root, twin_null());
    if (heap->shelves) mirror_unpin(heap, suite_random(MIRROR_PINS));
    mirror_verify(heap);
}

bool accept_outcome(program *self, bool succeeded) {
    if (succeeded) return true;
    mirror_verify(self->heap);
    EXPECT_THAT(self->plan.may_run_out, "no room in a heap of %zu bytes that need hold only %llu",
                self->heap->heap_bytes, (unsigned long long)self->heap->graph.held.bytes);
    self->refusals++;
    cut_some_edges(self->heap);
    return false;
}

static void allocate(program *self) {
    mirror *heap = self->heap;
    const gc_layout layout = any_layout(self);
    const size_t root = any_working_root(heap);
    const twin object = mirror_try_new(heap, root, layout);
    if (!accept_outcome(self, twin_object(object))) return;
    size_t slot = 0;
    for (size_t tries = suite_random(3); tries > 0; tries--)
        if (any_slot(object, &slot) && twin_object(object)->words[slot].bits == 0)
            mirror_init(heap, object, slot, any_value(heap));
    if (!one_in(4)) store_somewhere(heap, object);
}

/* Takes a reference out of one slot and puts it in another: what hides an object from a marker. */
static void move_reference(mirror *heap) {
    const twin from = any_reachable(heap), to = any_reachable(heap);
    size_t from_slot = 0, to_slot = 0;
    if (!any_slot(from, &from_slot) || !any_slot(to, &to_slot)) return;
    /* Overwriting a reference could end the life of `from`. */
    if (twin_object(mirror_load(heap, to, to_slot))) return;
    mirror_store(heap, to, to_slot, mirror_load(heap, from, from_slot));
    mirror_store(heap, from, from_slot, twin_null());
}

/* Both objects stay reachable, and each may be known to the marker only by the slot that it has left. */
static void swap_references(mirror *heap) {
    const size_t holder = any_working_root(heap);
    mirror_set(heap, holder, twin_null());
    const twin one = one_in(2) ? mirror_get(heap, TABLE_ROOT) : any_reachable(heap),
               other = any_reachable(heap);
    size_t one_slot = 0, other_slot = 0;
    if (!any_slot(one, &one_slot) || !any_slot(other, &other_slot)) return;
    mirror_set(heap, holder, mirror_load(heap, other, other_slot));
    mirror_store(heap, other, other_slot, mirror_load(heap, one, one_slot));
    mirror_store(heap, one, one_slot, mirror_get(heap, holder));
    mirror_set(heap, holder, twin_null());
}

/* A small heap is marked in a few steps, and single operations seldom fall between them. */
static void swap_throughout_a_cycle(program *self) {
    mirror *heap = self->heap;
    const uint64_t before = heap->collections;
    for (size_t steps = 0; steps < SWAPPING_STEPS && heap->collections == before; steps++) {
        mirror_step(heap);
        for (size_t i = 0; i < SWAPS_PER_STEP; i++) swap_references(heap);
        for (size_t i = 0; self->plan.uses_everything && i < WEAK_USES_PER_STEP; i++) use_weak_objects(self);
    }
    /* An object that was freed by mistake is overwritten before the next cycle can find it again. */
    for (size_t i = 0; i < ALLOCATIONS_AFTER_SWAPS; i++) allocate(self);
    mirror_verify(heap);
}

static void copy_range(mirror *heap) {
    const twin from = any_reachable(heap), to = one_in(3) ? from : any_reachable(heap);
    if (twin_object(from)->is_ephemeron || twin_object(to)->is_ephemeron) return;
    const size_t from_values = twin_object(from)->layout.values, to_values = twin_object(to)->layout.values;
    const size_t most = from_values < to_values ? from_values : to_values;
    const size_t count = suite_random((most > 8 && !one_in(16) ? 8 : most) + 1);
    const size_t to_slot = suite_random(to_values - count + 1);
    mirror_copy(heap, to, to_slot, from, suite_random(from_values - count + 1), count);
}

/* An address in plain data is a number: it must neither follow its object nor keep it alive. */
static void write_address_as_data(mirror *heap) {
    const twin object = any_reachable(heap);
    const size_t words = gc_layout_bytes(twin_object(object)->layout) / GC_WORD_BYTES;
    const size_t word = suite_random(words);
    if (word >= words || twin_object(object)->is_ephemeron || model_is_slot(twin_object(object), word))
        return;
    mirror_write(heap, object, word, suite_abilities().conservative ? word : any_reachable(heap).real.bits);
}

static void let_collector_work(program *self) {
    if (self->plan.never_collects || one_in(2))
        mirror_poll(self->heap);
    else if (one_in(40))
        mirror_collect(self->heap);
    else if (suite_abilities().incremental && one_in(2))
        swap_throughout_a_cycle(self);
    else
        mirror_step(self->heap);
}

void do_simple_operation(program *self) {
    mirror *heap = self->heap;
    if (self->plan.uses_everything && one_in(8)) {
        (one_in(3) ? use_identity : use_weak_objects)(self);
        return;
    }
    const size_t percent = suite_random(99);
    if (percent < 50) {
        allocate(self);
    } else if (percent < 65) {
        store_somewhere(heap, any_value(heap));
    } else if (percent < 80) {
        (one_in(3) ? swap_references : move_reference)(heap);
    } else if (percent < 90) {
        const size_t root = any_working_root(heap);
        mirror_set(heap, root, any_value(heap));
    } else if (percent < 94) {
        copy_range(heap);
    } else if (percent < 98) {
        write_address_as_data(heap);
    } else {
        let_collector_work(self);
    }
}

void run_until_return(program *self) {
    mirror *heap = self->heap;
    while (self->done < self->plan.operations && !(self->depth > 0 && one_in(100))) {
        if (++self->done % OPERATIONS_PER_VERIFY == 0) {
            mirror_verify(heap);
            while (heap->reachable.bytes > self->plan.live_bytes) cut_some_edges(heap);
        }
        if (one_in(100))
            call_with_frame(self);
        else if (self->plan.uses_everything && one_in(30))
            use_roots(self);
        else
            do_simple_operation(self);
    }
}

size_t random_mutator_run(mirror *heap, random_plan plan) {
    if (!twin_object(mirror_get(heap, TABLE_ROOT))) mirror_new(heap, TABLE_ROOT, gc_array(TABLE_SLOTS));
    program self = {.heap = heap, .plan = plan};
    if (plan.uses_everything) add_ranges_and_coroutines(&self);
    run_until_return(&self);
    mirror_verify(heap);
    if (plan.uses_everything) remove_ranges_and_coroutines(&self);
    return self.refusals;
}

size_t random_mutator_heap_bytes(size_t bytes_without_leaks) {
    const gc_abilities abilities = suite_abilities();
    return bytes_without_leaks * (abilities.counts_references && !abilities.reclaims_cycles ? 8 : 1);
}
