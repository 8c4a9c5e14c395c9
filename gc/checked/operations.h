/* What the checked operations share. Include it first: it takes the fast paths as unchecked_NAME. */
#ifndef GC_CHECKED_OPERATIONS_H
#define GC_CHECKED_OPERATIONS_H

#define GCLAB_CHECKED
#define GC_CHECKED_OPERATIONS
#define GC_OPERATION(name) unchecked_##name

#include "gc/checked/checker.h"
#include "gc/parts/tracing/scan.h"

#include <gclab/inline/operations.h>

/* Each stops the program on misuse, naming `operation`. */
gc_heap *gc_require_heap(gc_mutator *mutator);
void gc_require_value(gc_mutator *mutator, gc_value value, const char *operation);
void gc_require_root(gc_mutator *mutator, const gc_root *root, const char *operation);
void gc_require_no_frames(gc_mutator *mutator);
/* False where the layout cannot be known. */
bool gc_require_object(gc_mutator *mutator, gc_value object, const char *operation, gc_layout *layout);

/* Whatever may collect calls the first. Whatever allocates calls the other two around that. */
void gc_reach_safe_point(gc_mutator *mutator, const char *operation);
void gc_before_allocation(gc_mutator *mutator, const char *operation);
/* `before` is what `root` held. Returns the object, or null if it is null or passes a metered budget. */
gc_value gc_after_allocation(gc_mutator *mutator, gc_root *root, gc_root before, gc_value object,
                             gc_layout layout);

#endif
