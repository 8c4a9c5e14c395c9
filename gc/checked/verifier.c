/* A second, simpler walk of the heap, sharing no code with any collector's.
 *
 * It numbers objects in the order it meets them and digests their shapes, data and edges by those numbers.
 * No address enters the digest, so a collection, moving or not, must leave it as it was. */
#include "gc/checked/checker.h"
#include "gc/core/roots.h"
#include "gc/parts/os.h"

typedef struct walk {
    gc_heap *heap;
    gc_checker *checker;
    const char *when;
    gc_census found;
    uint64_t digest;
} walk;

static void mix(walk *state, uint64_t word) {
    state->digest = (state->digest ^ word) * UINT64_C(0x9fb21c651e98df25);
    state->digest ^= state->digest >> 29;
}

static void enqueue(walk *state, gc_value reference) {
    gc_checker *checker = state->checker;
    if (state->found.objects == checker->queue_capacity) {
        const size_t bytes = checker->queue_capacity * sizeof *checker->queue;
        gc_value *larger = gc_checker_reserve(2 * bytes + GC_PAGE_BYTES);
        if (bytes) memcpy(larger, checker->queue, bytes);
        gc_os_release(checker->queue, bytes);
        checker->queue = larger;
        checker->queue_capacity = (2 * bytes + GC_PAGE_BYTES) / sizeof *larger;
    }
    checker->queue[state->found.objects++] = reference;
}

static void visit(void *context, gc_value *slot) {
    walk *state = context;
    if (!gc_is_reference(*slot)) {
        mix(state, slot->bits);
        return;
    }
    gc_address_entry *entry = gc_address_table_find(&state->checker->visited, slot->bits);
    if (!entry) {
        gc_layout layout;
        if (!gc_checker_find_layout(state->heap, *slot, &layout)) {
            if (gc_linked_plan.collector.abilities.needs_frees) return;
            gc_fault("%s, %s does not hold the reachable object at %p", state->when,
                     gc_linked_plan.collector.name, (void *)gc_object_of(*slot));
        }
        enqueue(state, *slot);
        entry = gc_address_table_put(&state->checker->visited, slot->bits);
        entry->number = state->found.objects;
        entry->layout = layout;
    }
    mix(state, entry->number * GC_WORD_BYTES);
}

static walk walk_graph(gc_heap *heap, const char *when) {
    walk state = {.heap = heap, .checker = gc_checker_of(heap), .when = when};
    gc_address_table_clear(&state.checker->visited);
    gc_scan_roots(heap, visit, &state);
    for (size_t next = 0; next < state.found.objects; next++) {
        const gc_value reference = state.checker->queue[next];
        const gc_layout layout = gc_address_table_find(&state.checker->visited, reference.bits)->layout;
        state.found.bytes += gc_layout_standard_bytes(layout);
        mix(&state, gc_layout_bytes(layout) ^ layout.map << 32);
        gc_value *words = (gc_value *)reference.bits + (state.checker->headerless ? 0 : 1);
        for (size_t word = 0, count = gc_layout_words(layout); word < count; word++) {
            if (gc_layout_has_slot(layout, word))
                visit(&state, &words[word]);
            else
                mix(&state, words[word].bits);
        }
    }
    return state;
}

/* Steps, sweeps and cascades are too many to walk the heap for each, and some come in mid-operation. */
static bool is_whole_collection(gc_cause cause) {
    return cause != GC_CAUSE_MARK_STEP && cause != GC_CAUSE_SWEEP && cause != GC_CAUSE_CASCADE &&
           cause != GC_CAUSE_FREE_WALK;
}

void gc_verifier_before_pause(gc_heap *heap, gc_cause cause) {
    gc_checker *checker = gc_checker_of(heap);
    checker->has_digest = heap->options.check && is_whole_collection(cause);
    if (checker->has_digest) checker->digest = walk_graph(heap, "before a collection").digest;
}

void gc_verifier_after_pause(gc_heap *heap, const gc_pause *pause) {
    const gc_checker *checker = gc_checker_of(heap);
    if (!heap->options.check || !(checker->has_digest || pause->ends_collection)) return;
    const uint64_t digest = walk_graph(heap, "after a collection").digest;
    if (checker->has_digest && digest != checker->digest)
        gc_fault("a %s collection by %s changed the reachable graph", gc_cause_name(pause->cause),
                 gc_linked_plan.collector.name);
}

gc_census gc_verifier_count_reachable(gc_heap *heap) {
    return walk_graph(heap, "on a walk from the roots").found;
}

void gc_verifier_release(gc_checker *checker) {
    gc_address_table_release(&checker->visited);
    gc_os_release(checker->queue, checker->queue_capacity * sizeof *checker->queue);
}
