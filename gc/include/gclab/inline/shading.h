/* Fast paths: size-class allocation, and a barrier that shades a reference while marking is under way. */
#ifndef GCLAB_INLINE_SHADING_H
#define GCLAB_INLINE_SHADING_H

#include <gclab/inline/marking_cells.h>

#ifdef GCLAB_UPDATE_BARRIER
enum { GC_SHADES_NEW_VALUE = true };
#else
enum { GC_SHADES_NEW_VALUE = false };
#endif

GC_INLINE void gc_barrier_store(gc_mutator *mutator, gc_object *owner, gc_value *slot, gc_value value) {
    (void)owner;
    gc_shade_if_marking(mutator, GC_SHADES_NEW_VALUE ? value : *slot);
    *slot = value;
}

GC_INLINE void gc_barrier_init(gc_mutator *mutator, gc_value value) {
    if (GC_SHADES_NEW_VALUE) gc_shade_if_marking(mutator, value);
}

#endif
