/* The checked build: every operation as a call that checks its use, then takes the collector's fast path. */
#include "gc/checked/operations.h"

#include "gc/checked/film.h"
#include "gc/checked/heap_map.h"
#include "gc/parts/memory/os.h"

enum {
    STRESS_STEPS_PER_FULL = 16,
    /* A reading of jemalloc's statistics costs as much as a thousand allocations. */
    METER_BYTES = 64 * 1024,
};

gc_heap *gc_require_heap(gc_mutator *mutator) {
    gc_heap *heap = gc_base_of(mutator)->heap;
    if (!heap->inspector) gc_misuse("the heap was made by code compiled without -DGCLAB_CHECKED");
    const gc_mutator_base *base = gc_base_of(mutator);
    if (!base->thread) gc_misuse("the mutator is used after gc_mutator_detach");
    if (base->has_left) gc_misuse("the mutator is used between gc_mutator_leave and gc_mutator_enter");
    if (heap->options.max_mutators > 1 && base->thread != gc_this_thread())
        gc_misuse("the mutator is used by another thread than the one that attached it");
    return heap;
}

static gc_checker *checker_of(gc_mutator *mutator) {
    return gc_checker_of(gc_require_heap(mutator));
}

static gc_checked_mutator *state_of(gc_mutator *mutator) {
    return &checker_of(mutator)->mutators[gc_base_of(mutator)->number];
}

bool gc_require_object(gc_mutator *mutator, gc_value object, const char *operation, gc_layout *layout) {
    if (!gc_is_reference(object))
        gc_misuse("%s on %s, which is no reference", operation, gc_is_null(object) ? "null" : "an immediate");
    gc_heap *heap = gc_require_heap(mutator);
    if (!gc_checker_knows_layouts(heap)) return false;
    gc_look_begin(heap);
    const bool is_held = gc_checker_find_layout(heap, object, layout);
    gc_look_end(heap);
    if (!is_held)
        gc_misuse("stale reference in %s: the object has moved or died, or is of another heap", operation);
    return true;
}

static bool is_immediate(gc_value value) {
    const uint64_t word = ~value.bits;
    const bool of_a_kind = (word & 7) == GC_IMMEDIATE_MARK && (word & UINT8_MAX) >> 3 < GC_IMMEDIATE_KINDS;
    return gc_is_char(value) ? word >> 8 <= UINT32_MAX
                             : of_a_kind && word >> 8 >> GC_IMMEDIATE_PAYLOAD_BITS == 0;
}

void gc_require_value(gc_mutator *mutator, gc_value value, const char *operation) {
    if (!gc_is_reference(value)) {
        if (!gc_is_null(value) && !gc_is_int(value) && !gc_is_bool(value) && !is_immediate(value))
            gc_misuse("%s is given a word that is no value", operation);
    } else if (!unchecked_needs_frees()) {
        gc_layout layout;
        gc_require_object(mutator, value, operation, &layout);
    }
}

static void require_slots(gc_mutator *mutator, gc_value object, size_t first, size_t count,
                          const char *operation) {
    gc_layout layout;
    if (!gc_require_object(mutator, object, operation, &layout)) return;
    const size_t words = gc_layout_words(layout);
    if (first > words || count > words - first)
        gc_misuse("slot out of range in %s: slot %zu of an object of %zu words", operation,
                  gc_max(first, words), words);
    for (size_t slot = gc_max(first, layout.values); slot < first + count; slot++)
        if (!gc_layout_has_slot(layout, slot))
            gc_misuse("slot out of range in %s: word %zu is plain data", operation, slot);
}

void gc_reach_safe_point(gc_mutator *mutator, const char *operation) {
    gc_checked_mutator *state = state_of(mutator);
    if (state->in_free_walk) gc_misuse("%s inside a free walk", operation);
    state->newest = gc_null();
}

gc_heap *gc_heap_create(const gc_options *options, gc_error *error) {
    gc_options given = options ? *options : (gc_options){0};
    const bool is_filmed = gc_film_is_wanted(&given);
    gc_heap *heap = gc_heap_open(&given, true, error);
    if (!heap) return NULL;
    gc_checker *checker = gc_checker_reserve(sizeof *checker);
    checker->inspector.before_pause = gc_verifier_before_pause;
    checker->inspector.after_pause = gc_verifier_after_pause;
    for (unsigned number = 0; number < heap->options.max_mutators; number++)
        checker->mutators[number].stress_state = heap->options.stress_seed + number;
#ifdef GC_HEADERLESS
    checker->headerless = true;
#endif
    heap->inspector = &checker->inspector;
    if (!gc_checker_knows_layouts(heap)) checker->inspector.unfreed.bytes = GC_NOT_MEASURED;
    if (heap->options.meter_footprint && gc_linked_plan.measure_footprint)
        heap->work.peak_footprint_bytes = 0;
    if (is_filmed) gc_film_begin(heap);
    return heap;
}

void gc_heap_destroy(gc_heap *heap) {
    if (!heap) return;
    gc_checker *checker = gc_checker_of(heap);
    for (size_t i = 0; i < gc_min(checker->quarantined, GC_QUARANTINE_OBJECTS); i++)
        unchecked_free((gc_mutator *)gc_mutator_numbered(heap, 0), checker->quarantine[i]);
    unchecked_heap_destroy(heap);
    gc_verifier_release(checker);
    gc_heap_map_close(checker->map);
    gc_address_table_release(&checker->layouts);
    gc_address_table_release(&checker->pins);
    gc_os_release(checker, sizeof *checker);
}

gc_mutator *gc_mutator_attach(gc_heap *heap) {
    return unchecked_mutator_attach(heap);
}

void gc_mutator_detach(gc_mutator *mutator) {
    gc_reach_safe_point(mutator, "gc_mutator_detach");
    gc_require_no_frames(mutator);
    unchecked_mutator_detach(mutator);
}

unsigned gc_mutator_number(gc_mutator *mutator) {
    gc_require_heap(mutator);
    return unchecked_mutator_number(mutator);
}

void gc_mutator_leave(gc_mutator *mutator) {
    gc_reach_safe_point(mutator, "gc_mutator_leave");
    unchecked_mutator_leave(mutator);
}

void gc_mutator_enter(gc_mutator *mutator) {
    if (!gc_base_of(mutator)->has_left) gc_misuse("gc_mutator_enter without gc_mutator_leave");
    unchecked_mutator_enter(mutator);
    gc_require_heap(mutator);
}

static void apply_stress(gc_mutator *mutator) {
    gc_checked_mutator *state = state_of(mutator);
    const uint64_t interval = gc_heap_of(mutator)->options.stress_interval;
    if (!interval || (state->allocations + 1) % interval != 0) return;
    state->stress_state = state->stress_state * UINT64_C(6364136223846793005) + 1;
    /* A cycle of steps must often be left to finish, or its later phases go untested. */
    const uint64_t rarity = STRESS_STEPS_PER_FULL * (gc_linked_plan.collector.abilities.incremental ? 16 : 1);
    const bool full = (state->stress_state >> 33) % rarity == 1;
    (full ? gc_mutator_collect : gc_mutator_step)(gc_base_of(mutator));
}

/* Whether the footprint, with the object just allocated, is within the budget. */
static bool fits_metered(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = gc_heap_of(mutator);
    if (!heap->options.meter_footprint || !gc_linked_plan.measure_footprint) return true;
    gc_checked_mutator *state = state_of(mutator);
    state->bytes_since_metering += gc_layout_standard_bytes(layout);
    if (state->bytes_since_metering < METER_BYTES && heap->work.peak_footprint_bytes) return true;
    const uint64_t footprint = gc_linked_plan.measure_footprint(mutator);
    if (footprint > heap->options.max_heap_bytes) return false;
    state->bytes_since_metering = 0;
    heap->work.peak_footprint_bytes = gc_max(heap->work.peak_footprint_bytes, footprint);
    return true;
}

void gc_before_allocation(gc_mutator *mutator, const char *operation) {
    gc_reach_safe_point(mutator, operation);
    gc_safepoint(gc_base_of(mutator));
    apply_stress(mutator);
    /* Among threads a frame is a safepoint, so it cannot come between an allocation and gc_init. */
    gc_heap *heap = gc_heap_of(mutator);
    if (gc_checker_of(heap)->map && heap->options.max_mutators > 1) gc_film_tick(heap);
}

static gc_value refuse(gc_heap *heap, gc_layout layout) {
    if (gc_checker_of(heap)->map) gc_film_refusal(heap, layout);
    return gc_null();
}

gc_value gc_after_allocation(gc_mutator *mutator, gc_root *root, gc_root before, gc_value object,
                             gc_layout layout) {
    gc_heap *heap = gc_require_heap(mutator);
    if (gc_is_null(object)) return refuse(heap, layout);
    gc_look_begin(heap);
    if (!fits_metered(mutator, layout)) {
        gc_look_end(heap);
        unchecked_free(mutator, object);
        *root = before;
        return refuse(heap, layout);
    }
    gc_checker *checker = gc_checker_of(heap);
    state_of(mutator)->newest = object;
    state_of(mutator)->allocations++;
    checker->allocated.objects++;
    checker->allocated.bytes += gc_layout_bytes(layout);
    checker->inspector.unfreed.objects++;
    if (checker->map) gc_heap_map_note_birth(checker->map, object, layout);
    if (checker->headerless && heap->options.check) {
        gc_address_table_put(&checker->layouts, object.bits)->layout = layout;
        checker->inspector.unfreed.bytes += gc_layout_standard_bytes(layout);
    }
    gc_look_end(heap);
    if (checker->map && heap->options.max_mutators == 1) gc_film_tick(heap);
    return object;
}

gc_value gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    gc_require_root(mutator, root, "gc_new");
    gc_before_allocation(mutator, "gc_new");
    const gc_root before = *root;
    return gc_after_allocation(mutator, root, before, unchecked_new(mutator, root, layout), layout);
}

gc_value gc_load(gc_mutator *mutator, gc_value object, size_t slot) {
    require_slots(mutator, object, slot, 1, "gc_load");
    return unchecked_load(mutator, object, slot);
}

void gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    require_slots(mutator, object, slot, 1, "gc_store");
    gc_require_value(mutator, value, "gc_store");
    unchecked_store(mutator, object, slot, value);
}

void gc_init(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    require_slots(mutator, object, slot, 1, "gc_init");
    gc_require_value(mutator, value, "gc_init");
    if (object.bits != state_of(mutator)->newest.bits)
        gc_misuse("late gc_init: only the newest object may be filled so, before any allocation or poll");
    if (!gc_is_null(unchecked_load(mutator, object, slot))) gc_misuse("gc_init on a slot that is not null");
    unchecked_init(mutator, object, slot, value);
}

gc_value gc_load_acquire(gc_mutator *mutator, gc_value object, size_t slot) {
    require_slots(mutator, object, slot, 1, "gc_load_acquire");
    return unchecked_load_acquire(mutator, object, slot);
}

void gc_store_release(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    require_slots(mutator, object, slot, 1, "gc_store_release");
    gc_require_value(mutator, value, "gc_store_release");
    unchecked_store_release(mutator, object, slot, value);
}

bool gc_compare_and_swap(gc_mutator *mutator, gc_value object, size_t slot, gc_value expected,
                         gc_value desired) {
    require_slots(mutator, object, slot, 1, "gc_compare_and_swap");
    gc_require_value(mutator, expected, "gc_compare_and_swap");
    gc_require_value(mutator, desired, "gc_compare_and_swap");
    return unchecked_compare_and_swap(mutator, object, slot, expected, desired);
}

void gc_copy(gc_mutator *mutator, gc_value to, size_t to_slot, gc_value from, size_t from_slot,
             size_t count) {
    require_slots(mutator, to, to_slot, count, "gc_copy");
    require_slots(mutator, from, from_slot, count, "gc_copy");
    unchecked_copy(mutator, to, to_slot, from, from_slot, count);
}

void *gc_data(gc_mutator *mutator, gc_value object, size_t word) {
    gc_layout layout;
    if (gc_require_object(mutator, object, "gc_data", &layout)) {
        if (gc_layout_is_ephemeron(layout)) gc_misuse("gc_data on an ephemeron or a weak reference");
        if (word > gc_layout_words(layout))
            gc_misuse("word out of range in gc_data: word %zu of %zu", word, gc_layout_words(layout));
        if (gc_layout_has_slot(layout, word)) gc_misuse("gc_data on word %zu, which is a slot", word);
    }
    return unchecked_data(mutator, object, word);
}

bool gc_same(gc_mutator *mutator, gc_value a, gc_value b) {
    gc_require_value(mutator, a, "gc_same");
    gc_require_value(mutator, b, "gc_same");
    return unchecked_same(mutator, a, b);
}

static void require_described(gc_mutator *mutator, gc_value object, const char *operation) {
    gc_layout layout;
    if (gc_require_object(mutator, object, operation, &layout) && checker_of(mutator)->headerless &&
        !layout.tag)
        gc_misuse("%s on an untagged object, under a collector without the ability `headers`", operation);
}

unsigned gc_tag_of(gc_mutator *mutator, gc_value object) {
    require_described(mutator, object, "gc_tag_of");
    return unchecked_tag_of(mutator, object);
}

size_t gc_size_of(gc_mutator *mutator, gc_value object) {
    require_described(mutator, object, "gc_size_of");
    return unchecked_size_of(mutator, object);
}

size_t gc_slots_of(gc_mutator *mutator, gc_value object) {
    require_described(mutator, object, "gc_slots_of");
    return unchecked_slots_of(mutator, object);
}

bool gc_has_tag(gc_mutator *mutator, gc_value value, unsigned tag) {
    if (tag == 0 || tag > GC_TAG_MAX) gc_misuse("gc_has_tag is asked for %u, which is no tag", tag);
    gc_require_value(mutator, value, "gc_has_tag");
    if (gc_is_reference(value)) require_described(mutator, value, "gc_has_tag");
    return unchecked_has_tag(mutator, value, tag);
}

uint32_t gc_hash(gc_mutator *mutator, gc_value value) {
    gc_require_value(mutator, value, "gc_hash");
    return unchecked_hash(mutator, value);
}

bool gc_needs_frees(void) {
    return unchecked_needs_frees();
}

void gc_free(gc_mutator *mutator, gc_value object) {
    if (!unchecked_needs_frees()) return;
    gc_checker *checker = checker_of(mutator);
    gc_layout layout;
    const bool known = gc_require_object(mutator, object, "gc_free", &layout);
    gc_look_begin(gc_heap_of(mutator));
    checker->inspector.unfreed.objects--;
    if (known) {
        gc_address_table_remove(&checker->layouts, gc_address_table_find(&checker->layouts, object.bits));
        checker->inspector.unfreed.bytes -= gc_layout_standard_bytes(layout);
        gc_overwrite_dead(gc_words_of(object), gc_layout_bytes(layout));
        if (checker->map) gc_heap_map_note_free(checker->map, object, layout);
    }
    if (known && !gc_require_heap(mutator)->options.meter_footprint) {
        gc_value *place = &checker->quarantine[checker->quarantined++ % GC_QUARANTINE_OBJECTS];
        const gc_value released = *place;
        *place = object;
        object = released;
    }
    gc_look_end(gc_heap_of(mutator));
    unchecked_free(mutator, object);
}

void gc_free_walk_begin(gc_mutator *mutator) {
    gc_checked_mutator *state = state_of(mutator);
    if (state->in_free_walk) gc_misuse("gc_free_walk_begin inside a free walk");
    state->in_free_walk = true;
    unchecked_free_walk_begin(mutator);
}

void gc_free_walk_end(gc_mutator *mutator) {
    gc_checked_mutator *state = state_of(mutator);
    if (!state->in_free_walk) gc_misuse("gc_free_walk_end outside a free walk");
    state->in_free_walk = false;
    unchecked_free_walk_end(mutator);
}

void gc_poll(gc_mutator *mutator) {
    gc_reach_safe_point(mutator, "gc_poll");
    unchecked_poll(mutator);
}

void gc_collect_step(gc_mutator *mutator) {
    gc_reach_safe_point(mutator, "gc_collect_step");
    unchecked_collect_step(mutator);
}

void gc_collect(gc_mutator *mutator) {
    gc_reach_safe_point(mutator, "gc_collect");
    unchecked_collect(mutator);
}

gc_census gc_heap_reachable(gc_heap *heap) {
    if (!heap->options.check) gc_misuse("gc_heap_reachable needs the option `check`");
    const bool has_locked = gc_world_stop_for_this_thread(heap);
    const gc_census reachable = gc_verifier_count_reachable(heap);
    if (has_locked) gc_heap_unlock(heap);
    return reachable;
}

gc_census gc_heap_allocated(const gc_heap *heap) {
    gc_look_begin(heap);
    const gc_census allocated = gc_checker_of(heap)->allocated;
    gc_look_end(heap);
    return allocated;
}
