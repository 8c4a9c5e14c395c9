/* The allocator interface: one header for manual freeing, counting, tracing, moving and conservative
 * collectors. The collector is chosen when the program is compiled, so its fast paths inline. With
 * -DGCLAB_CHECKED every operation is a call that stops the program on misuse.
 *
 * A reference outside a root or a slot is borrowed. It may move at the next gc_new, gc_poll or collection.
 * Under counting it may die at the next store, copy, root write or frame pop. Hash with gc_hash, never by
 * address.
 */
#ifndef GCLAB_GC_H
#define GCLAB_GC_H

#include <gclab/heap.h>
#include <gclab/marks.h>
#include <gclab/pins.h>
#include <gclab/roots.h>
#include <gclab/threads.h>
#include <gclab/value.h>
#include <gclab/weak.h>

/* Of the interface. The minor version rises when something is added. */
#define GCLAB_VERSION_MAJOR 1
#define GCLAB_VERSION_MINOR 3

#ifdef __cplusplus
extern "C" {
#endif

/* Returns null, with the reason in `error`, for wrong settings or a budget too small to start in. */
GCLAB_API gc_heap *gc_heap_create(const gc_options *options, gc_error *error);
GCLAB_API void gc_heap_destroy(gc_heap *heap);

/* Gives the calling thread its handle. Null if max_mutators, by default one, are attached, or if this thread
 * has one that has not left. */
GCLAB_API gc_mutator *gc_mutator_attach(gc_heap *heap);
GCLAB_API void gc_mutator_detach(gc_mutator *mutator);

/* Puts a zeroed object in `root`, and returns it borrowed. Returns null when memory has run out; `root` then
 * keeps its value and the heap stays sound. */
GCLAB_API __attribute__((warn_unused_result)) gc_value gc_new(gc_mutator *mutator, gc_root *root,
                                                              gc_layout layout);

GCLAB_API gc_value gc_load(gc_mutator *mutator, gc_value object, size_t slot);
GCLAB_API void gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
/* A cheaper store, only for a still null slot of the newest object, before the next gc_new, gc_poll or
 * collection. */
GCLAB_API void gc_init(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
/* Copies `count` slots. The ranges may overlap. */
GCLAB_API void gc_copy(gc_mutator *mutator, gc_value to, size_t to_slot, gc_value from, size_t from_slot,
                       size_t count);

/* The plain data that starts at `word`. The pointer is borrowed, as the reference is. */
GCLAB_API void *gc_data(gc_mutator *mutator, gc_value object, size_t word);
GCLAB_API bool gc_same(gc_mutator *mutator, gc_value a, gc_value b);

/* These three take any tagged object. An untagged one, whose tag is 0, needs the ability `headers`. */
GCLAB_API unsigned gc_tag_of(gc_mutator *mutator, gc_value object);
/* In bytes, without the header, rounded up to whole words. */
GCLAB_API size_t gc_size_of(gc_mutator *mutator, gc_value object);
/* How many of its words are slots. */
GCLAB_API size_t gc_slots_of(gc_mutator *mutator, gc_value object);
/* False for a value that is no reference. `tag` is not 0. */
GCLAB_API bool gc_has_tag(gc_mutator *mutator, gc_value value, unsigned tag);

/* Of any value. An object keeps its hash for life, and shares it with few others. It never allocates. */
GCLAB_API uint32_t gc_hash(gc_mutator *mutator, gc_value value);

/* A constant. Guard with it any code that only walks a dead structure to free it. */
GCLAB_API bool gc_needs_frees(void);
/* Frees one object where frees are manual, and does nothing elsewhere. Roots and slots may go on holding the
 * reference, as long as the program does not follow it. */
GCLAB_API void gc_free(gc_mutator *mutator, gc_value object);
/* Bracket a walk that does nothing but free. Once it grows long it is reported as a pause. */
GCLAB_API void gc_free_walk_begin(gc_mutator *mutator);
GCLAB_API void gc_free_walk_end(gc_mutator *mutator);

/* Lets the collector do work that is due, and other threads collect. Call it in long stretches that do not
 * allocate. */
GCLAB_API void gc_poll(gc_mutator *mutator);
/* Does the smallest unit of work, due or not: a step of a cycle, a minor collection or else a full one. */
GCLAB_API void gc_collect_step(gc_mutator *mutator);
/* Collects the whole heap and settles all deferred work. */
GCLAB_API void gc_collect(gc_mutator *mutator);

#ifdef GCLAB_CHECKED
/* Walks the graph from the roots, leaving out freed objects. It needs the option `check`, and may be called
 * between operations or when a pause ends a collection. */
gc_census gc_heap_reachable(gc_heap *heap);
/* Every successful gc_new so far, with bytes as gc_layout_bytes counts them. */
gc_census gc_heap_allocated(const gc_heap *heap);
#else
#include <gclab/inline/operations.h>
#endif

#include <gclab/inline/measured.h>

#ifdef __cplusplus
}
#endif

#endif
