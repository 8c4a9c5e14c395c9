/* The verifier's own way to the roots. It reads what the program registered, one root at a time, and trusts
 * nothing that a collector notes about them, such as which it has scanned before. */
#include "gc/checked/checker.h"

void gc_walk_roots(const gc_heap *heap, void (*visit)(void *context, const gc_root *root), void *context) {
    for (const gc_globals *globals = heap->roots.globals; globals; globals = globals->next)
        for (size_t i = 0; i < globals->count; i++) visit(context, &globals->roots[i]);
    for (const gc_mutator_base *mutator = heap->mutators; mutator; mutator = mutator->next)
        for (const gc_frame *frame = mutator->roots.frames; frame; frame = frame->caller)
            for (size_t i = 0; i < GC_FRAME_MAX_ROOTS; i++)
                if (frame->map >> i & 1) visit(context, &frame->roots[i]);
}
