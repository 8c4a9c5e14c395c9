/* The verifier's own way to the roots. It reads what the program registered, one root at a time, and trusts
 * nothing that a collector notes about them, such as which it has scanned before. */
#include "gc/checked/checker.h"

typedef void root_visitor(void *context, const gc_root *root);

static void walk_sets(const gc_globals *set, root_visitor *visit, void *context) {
    for (; set; set = set->next)
        for (size_t i = 0; i < set->count; i++) visit(context, &set->roots[i]);
}

static void walk_frames(const gc_frame *frame, root_visitor *visit, void *context) {
    for (; frame; frame = frame->caller)
        for (size_t i = 0; i < GC_FRAME_MAX_ROOTS; i++)
            if (frame->map >> i & 1) visit(context, &gc_frame_roots(frame)[i]);
}

void gc_walk_roots(const gc_heap *heap, root_visitor *visit, void *context) {
    walk_sets(heap->roots.globals, visit, context);
    walk_sets(heap->roots.ranges, visit, context);
    for (const gc_mutator_base *mutator = heap->mutators; mutator; mutator = mutator->next) {
        visit(context, &mutator->roots.returned);
        walk_frames(mutator->roots.frames, visit, context);
        for (const gc_coroutine *each = mutator->roots.suspended; each; each = each->next)
            walk_frames(each->frames, visit, context);
    }
}
