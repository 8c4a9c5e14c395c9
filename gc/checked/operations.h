/* What the checked operations share. Include it first: it takes the fast paths as unchecked_NAME. */
#ifndef GC_CHECKED_OPERATIONS_H
#define GC_CHECKED_OPERATIONS_H

#define GCLAB_CHECKED
#define GC_CHECKED_OPERATIONS
#define GC_OPERATION(name) unchecked_##name

#include "gc/checked/checker.h"
#include "gc/parts/scan.h"

#include <gclab/inline/operations.h>

/* Each stops the program on misuse, naming `operation`. */
gc_heap *gc_require_heap(gc_mutator *mutator);
void gc_require_value(gc_mutator *mutator, gc_value value, const char *operation);
void gc_require_root(gc_mutator *mutator, const gc_root *root, const char *operation);
void gc_require_no_frames(gc_mutator *mutator);

#endif
