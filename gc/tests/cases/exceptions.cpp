/* An exception can pass frames that are still pushed. */
#include <gclab/gc.h>

static void throw_from_depth(gc_mutator *mutator, int depth) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    if (gc_is_null(gc_new(mutator, &root, gc_array(1)))) throw -1;
    gc_free(mutator, gc_root_get(mutator, &root));
    if (depth == 0) throw depth;
    if (depth > 0) throw_from_depth(mutator, depth - 1);
    gc_frame_pop(mutator, &frame);
}

static bool an_exception_leaves_nothing(gc_heap *heap, gc_mutator *mutator) {
    const gc_frame_mark mark = gc_frames_save(mutator);
    try {
        throw_from_depth(mutator, 100);
    } catch (int depth) {
        gc_frames_unwind(mutator, mark);
        gc_collect(mutator);
        const gc_abilities abilities = gc_this_collector()->abilities;
        const bool is_exact = abilities.weak_objects && !abilities.conservative;
        return depth == 0 && (!is_exact || gc_heap_census(heap).objects == 0);
    }
    return false;
}

int main() {
    gc_options options = {};
    options.heap_bytes = 2 << 20;
    gc_heap *heap = gc_heap_create(&options, nullptr);
    gc_mutator *mutator = heap ? gc_mutator_attach(heap) : nullptr;
    const bool is_clean = mutator && an_exception_leaves_nothing(heap, mutator);
    gc_heap_destroy(heap);
    return is_clean ? 0 : 1;
}
