/* What the inlined operations call in the library. */
#ifndef GCLAB_INLINE_CALLS_H
#define GCLAB_INLINE_CALLS_H

#include <gclab/heap.h>
#include <gclab/inline/base.h>
#include <gclab/pins.h>

gc_heap *gc_heap_open(const gc_options *options, bool checked, gc_error *error);
void gc_heap_close(gc_heap *heap);
gc_mutator *gc_heap_attach(gc_heap *heap);
void gc_heap_detach(gc_mutator *mutator);

/* A zeroed object with its header, or null. */
gc_object *gc_heap_allocate_large(gc_mutator *mutator, size_t values, size_t bytes);

gc_value gc_ephemeron_make(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key, gc_value value);
/* Null if memory has run out; otherwise its record, or true if it needs none. */
gc_value gc_finalizer_make(gc_mutator *mutator, gc_value object, gc_value token);
bool gc_finalizer_take(gc_mutator *mutator, gc_root *object, gc_root *token);

bool gc_pin_link(gc_mutator *mutator, gc_pin *pin, gc_value object);
void gc_pin_unlink(gc_mutator *mutator, gc_pin *pin);
gc_value gc_pinnable_make(gc_mutator *mutator, gc_root *root, gc_layout layout);

/* Zeroes all but the header. */
gc_object *gc_zero_and_return(gc_object *object, size_t bytes);

void gc_mutator_poll(gc_mutator_base *mutator);
void gc_mutator_step(gc_mutator_base *mutator);
void gc_mutator_collect(gc_mutator_base *mutator);

void gc_world_leave(gc_mutator_base *mutator);
void gc_world_enter(gc_mutator_base *mutator);
/* Copies the registers, and the calling function's frame up to `end`, which change while it has left. */
void gc_stacks_save_frame(gc_mutator_base *mutator, const void *end);

#endif
