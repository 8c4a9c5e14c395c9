/* The header compiles as C++, and its functions link from there. */
#include <gclab/gc.h>

static bool keeps_a_number(gc_mutator *mutator) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(mutator, &frame, &root, 1);
    const gc_value box = gc_new(mutator, &root, gc_array(1));
    bool kept = !gc_is_null(box);
    if (kept) {
        gc_store(mutator, box, 0, gc_from_int(7));
        gc_collect(mutator);
        kept = gc_to_int(gc_load(mutator, gc_root_get(mutator, &root), 0)) == 7;
        gc_free(mutator, gc_root_get(mutator, &root));
    }
    gc_frame_pop(mutator, &frame);
    return kept;
}

int main() {
    uint64_t bytes = 0;
    if (!gc_size_parse("2M", &bytes) || !gc_this_collector()->name) return 1;
    gc_options options = {};
    options.heap_bytes = bytes;
    gc_heap *heap = gc_heap_create(&options, nullptr);
    const bool kept = heap && keeps_a_number(gc_mutator_attach(heap));
    gc_heap_destroy(heap);
    return kept ? 0 : 1;
}
