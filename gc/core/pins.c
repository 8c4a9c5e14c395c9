/* A pin is a root, and is on a list that a collector which evacuates by choice marks in place first. */
#include "gc/core/plan.h"

#include <gclab/gc.h>

bool gc_pin_link(gc_mutator *mutator, gc_pin *pin, gc_value object) {
    if (!gc_this_collector()->abilities.pins_any_object && !(gc_header_of(object) & GC_HEADER_LARGE))
        return false;
    gc_globals_add(mutator, &pin->globals, &pin->root, 1);
    gc_root_set(mutator, &pin->root, object);
    gc_heap *heap = gc_heap_of(mutator);
    gc_lists_lock(heap);
    pin->link = &heap->pins;
    pin->next = *pin->link;
    if (pin->next) pin->next->link = &pin->next;
    *pin->link = pin;
    gc_lists_unlock(heap);
    return true;
}

void gc_pin_unlink(gc_mutator *mutator, gc_pin *pin) {
    gc_lists_lock(gc_heap_of(mutator));
    *pin->link = pin->next;
    if (pin->next) pin->next->link = pin->link;
    pin->link = NULL;
    gc_lists_unlock(gc_heap_of(mutator));
    gc_globals_remove(mutator, &pin->globals);
}

gc_value gc_pinnable_make(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    if (layout.map) return gc_null();
    if (gc_this_collector()->abilities.pins_any_object) return gc_new(mutator, root, layout);
    gc_object *object = gc_heap_allocate_large(mutator, layout.values, layout.bytes);
    if (!object) return gc_null();
    object->header |= layout.tag << GC_HEADER_CLIENT_TAG_SHIFT;
    gc_root_set(mutator, root, gc_reference_to(object));
    return gc_reference_to(object);
}
