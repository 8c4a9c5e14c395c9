/* The checked operations on weak objects and pins. */
#include "gc/checked/operations.h"

enum { KEY, VALUE, ROOTS };

/* A stress collection comes before the library's own call has protected them. */
static void protect_and_stress(gc_mutator *mutator, gc_frame *frame, gc_root roots[ROOTS], gc_value key,
                               gc_value value, const char *operation) {
    gc_layout layout;
    gc_require_object(mutator, key, operation, &layout);
    gc_require_value(mutator, value, operation);
    gc_frame_push(mutator, frame, roots, ROOTS);
    gc_root_set(mutator, &roots[KEY], key);
    gc_root_set(mutator, &roots[VALUE], value);
    gc_before_allocation(mutator, operation);
}

/* In a look, for an object that the library has made by itself. */
static void note_if_headerless(gc_heap *heap, gc_value object, size_t bytes) {
    gc_checker *checker = gc_checker_of(heap);
    if (checker->headerless && heap->options.check && gc_is_reference(object))
        gc_address_table_put(&checker->layouts, object.bits)->layout = gc_blob(bytes);
}

/* `record` is a finalizer's, if it is a reference. */
static void note_own_objects(gc_heap *heap, gc_value record) {
    gc_look_begin(heap);
    gc_lists_lock(heap);
    note_if_headerless(heap, record, GC_WEAK_BYTES);
    for (size_t i = 0; i < GC_WEAK_TABLES; i++)
        note_if_headerless(heap, (gc_value){heap->weak.table_roots[i].word},
                           heap->weak.table_buckets[i] * sizeof(gc_weak *));
    gc_lists_unlock(heap);
    gc_look_end(heap);
}

static gc_value make_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key, gc_value value,
                               const char *operation) {
    gc_require_root(mutator, root, operation);
    if (tag > GC_TAG_MAX) gc_misuse("%s is given %u, which is no tag", operation, tag);
    gc_frame frame;
    gc_root roots[ROOTS];
    protect_and_stress(mutator, &frame, roots, key, value, operation);
    const gc_root before = *root;
    gc_value made = unchecked_new_ephemeron(mutator, root, tag, gc_root_get(mutator, &roots[KEY]),
                                            gc_root_get(mutator, &roots[VALUE]));
    note_own_objects(gc_require_heap(mutator), gc_null());
    made = gc_after_allocation(mutator, root, before, made, gc_ephemeron_layout(tag));
    gc_frame_pop(mutator, &frame);
    return made;
}

gc_value gc_new_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key, gc_value value) {
    return make_ephemeron(mutator, root, tag, key, value, "gc_new_ephemeron");
}

gc_value gc_new_weak(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value target) {
    return make_ephemeron(mutator, root, tag, target, gc_null(), "gc_new_weak");
}

static void require_ephemeron(gc_mutator *mutator, gc_value object, const char *operation) {
    gc_layout layout;
    if (gc_require_object(mutator, object, operation, &layout) && !gc_layout_is_ephemeron(layout))
        gc_misuse("%s on an object that is no ephemeron or weak reference", operation);
}

gc_value gc_weak_key(gc_mutator *mutator, gc_value weak) {
    require_ephemeron(mutator, weak, "gc_weak_key");
    return unchecked_weak_key(mutator, weak);
}

gc_value gc_weak_value(gc_mutator *mutator, gc_value weak) {
    require_ephemeron(mutator, weak, "gc_weak_value");
    return unchecked_weak_value(mutator, weak);
}

bool gc_finalizer_add(gc_mutator *mutator, gc_value object, gc_value token) {
    gc_frame frame;
    gc_root roots[ROOTS];
    protect_and_stress(mutator, &frame, roots, object, token, "gc_finalizer_add");
    const gc_value record =
        gc_finalizer_make(mutator, gc_root_get(mutator, &roots[KEY]), gc_root_get(mutator, &roots[VALUE]));
    note_own_objects(gc_heap_of(mutator), record);
    gc_frame_pop(mutator, &frame);
    return !gc_is_null(record);
}

bool gc_finalizer_next(gc_mutator *mutator, gc_root *object, gc_root *token) {
    gc_require_root(mutator, object, "gc_finalizer_next");
    if (token) gc_require_root(mutator, token, "gc_finalizer_next");
    if (object == token) gc_misuse("gc_finalizer_next is given one root for both the object and its token");
    gc_heap *heap = gc_require_heap(mutator);
    if ((!gc_heap_is_shared(heap) || gc_world_is_held_by_this_thread(heap)) && heap->is_paused)
        gc_misuse("gc_finalizer_next inside a pause");
    return unchecked_finalizer_next(mutator, object, token);
}

/* It reads nothing of `pin`, which may be uninitialised. */
static void note_pin(gc_heap *heap, const gc_pin *pin, gc_value object) {
    gc_address_table *pins = &gc_checker_of(heap)->pins;
    gc_look_begin(heap);
    if (gc_address_table_find(pins, (uintptr_t)pin)) gc_misuse("a pin is added twice");
    gc_address_table_put(pins, (uintptr_t)pin)->number = object.bits;
    gc_look_end(heap);
}

/* Returns where its object was. */
static gc_value forget_pin(gc_heap *heap, const gc_pin *pin) {
    gc_address_table *pins = &gc_checker_of(heap)->pins;
    gc_look_begin(heap);
    gc_address_entry *entry = gc_address_table_find(pins, (uintptr_t)pin);
    if (!entry) gc_misuse("gc_pin_remove on a pin that was not added, or has been moved");
    const gc_value object = {entry->number};
    gc_address_table_remove(pins, entry);
    gc_look_end(heap);
    return object;
}

bool gc_pin_add(gc_mutator *mutator, gc_pin *pin, gc_value object) {
    gc_layout layout;
    gc_require_object(mutator, object, "gc_pin_add", &layout);
    note_pin(gc_heap_of(mutator), pin, object);
    if (unchecked_pin_add(mutator, pin, object)) return true;
    forget_pin(gc_heap_of(mutator), pin);
    return false;
}

void gc_pin_remove(gc_mutator *mutator, gc_pin *pin) {
    const gc_value object = forget_pin(gc_require_heap(mutator), pin);
    if (object.bits != pin->root.word) gc_fault("%s moved a pinned object", gc_this_collector()->name);
    gc_layout layout;
    gc_require_object(mutator, object, "gc_pin_remove", &layout);
    unchecked_pin_remove(mutator, pin);
}

gc_value gc_new_pinnable(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    gc_require_root(mutator, root, "gc_new_pinnable");
    if (layout.map && gc_layout_is_possible(layout))
        gc_misuse("gc_new_pinnable of a record whose slots are not all at its start");
    gc_before_allocation(mutator, "gc_new_pinnable");
    const gc_root before = *root;
    return gc_after_allocation(mutator, root, before, unchecked_new_pinnable(mutator, root, layout), layout);
}
