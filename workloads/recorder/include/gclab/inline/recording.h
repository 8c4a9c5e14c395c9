/* Fast paths of the recording build: those of marksweep, whose objects never move, and a call to the recorder
 * wherever counting would see a reference come or go. The program is linked with libgclab-recorder. */
#ifndef GCLAB_INLINE_RECORDING_H
#define GCLAB_INLINE_RECORDING_H

#include <gclab/inline/calls.h>
#include <gclab/inline/plain_cells.h>

#define GC_BARRIER
#define GC_BARRIER_AFTER_SWAP
#define GC_COUNTS_ROOTS

void gc_recorded_root_added(gc_value object);
void gc_recorded_root_dropped(gc_value object);
void gc_recorded_store(const gc_object *owner, const gc_value *slot, gc_value value);
gc_value gc_recorded_new(gc_mutator *mutator, gc_root *root, gc_layout layout);

GC_INLINE void gc_count_up(gc_mutator *mutator, gc_value value) {
    (void)mutator;
    if (gc_is_reference(value)) gc_recorded_root_added(value);
}

GC_INLINE void gc_count_down(gc_mutator *mutator, gc_value value) {
    (void)mutator;
    if (gc_is_reference(value)) gc_recorded_root_dropped(value);
}

/* Nothing waits here, as a trace keeps the order of the program's writes. */
GC_INLINE void gc_count_up_soon(gc_mutator *mutator, gc_value value) {
    gc_count_up(mutator, value);
}

GC_INLINE void gc_count_down_or_cancel(gc_mutator *mutator, gc_value value) {
    gc_count_down(mutator, value);
}

GC_INLINE bool gc_allocate_small_above(gc_mutator *mutator, unsigned long long floor, size_t bytes,
                                       gc_object **object) {
    return gc_cell_take_above(&mutator->cells, floor, bytes, object);
}

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    (void)mutator;
    *slot = value;
    gc_recorded_store(owner, slot, value);
}

GC_INLINE void gc_barrier_after_swap(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value old,
                                     gc_value value) {
    (void)mutator, (void)old;
    gc_recorded_store(owner, slot, value);
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    (void)mutator, (void)value;
}

GC_INLINE bool gc_barrier_is_idle(const gc_mutator *mutator, const gc_object *owner) {
    (void)mutator, (void)owner;
    return false;
}

/* No fast path is told a new object's layout, or the slot that gc_init fills. So operations.h defines those
 * two under other names: a macro GC_REPLACED_NAME shifts its own into the place of the usual one. */
#define GC_REPLACED_new , gc_unrecorded_new
#define GC_REPLACED_init , gc_unrecorded_init
#define GC_SECOND_OF(first, second, ...) second
#define GC_SECOND(...) GC_SECOND_OF(__VA_ARGS__)
#define GC_OPERATION(name) GC_SECOND(GC_REPLACED_##name, gc_##name, none)

GC_INLINE gc_value gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    return gc_recorded_new(mutator, root, layout);
}

GC_INLINE void gc_init(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    (void)mutator;
    gc_object *owner = gc_object_of(object);
    owner->words[slot] = value;
    if (gc_is_reference(value)) gc_recorded_store(owner, &owner->words[slot], value);
}

/* These allocate or write roots inside the library, which has the plain fast paths. */
__typeof__(gc_ephemeron_make) gc_recorded_ephemeron_make;
__typeof__(gc_finalizer_make) gc_recorded_finalizer_make;
__typeof__(gc_finalizer_take) gc_recorded_finalizer_take;
__typeof__(gc_pin_link) gc_recorded_pin_link;
__typeof__(gc_pin_unlink) gc_recorded_pin_unlink;
__typeof__(gc_pinnable_make) gc_recorded_pinnable_make;

#ifndef GCLAB_LIBRARY
#define gc_ephemeron_make gc_recorded_ephemeron_make
#define gc_finalizer_make gc_recorded_finalizer_make
#define gc_finalizer_take gc_recorded_finalizer_take
#define gc_pin_link gc_recorded_pin_link
#define gc_pin_unlink gc_recorded_pin_unlink
#define gc_pinnable_make gc_recorded_pinnable_make
#endif

#endif
