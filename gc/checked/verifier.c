/* A second, simpler walk of the heap, sharing no code with any collector's. It goes out in three rings:
 *
 *   1. What the roots reach, with the value of each ephemeron whose key they reach too. It numbers these
 *      objects in the order it meets them, and digests their shapes, tags, hashes, data and edges by those
 *      numbers. No address enters the digest, so a collection, moving or not, must leave it as it was.
 *   2. What finalizers keep. With the first ring, that is what a full collection would leave.
 *   3. The keys and values of ephemerons that may be cleared, and have not been.
 *
 * The program can still get at all three, so the heap must hold every object in them. */
#include "gc/checked/checker.h"

typedef struct walk {
    gc_heap *heap;
    gc_checker *checker;
    const char *when;
    gc_census found;
    size_t scanned;
    uint64_t digest;
} walk;

typedef struct findings {
    uint64_t digest; /* of the first ring */
    gc_census kept;  /* the first two */
} findings;

static void mix(walk *state, uint64_t word) {
    state->digest = (state->digest ^ word) * UINT64_C(0x9fb21c651e98df25);
    state->digest ^= state->digest >> 29;
}

static gc_visit *visit_numbered(const walk *state, size_t number) {
    return (gc_visit *)state->checker->queue.start + (number - 1);
}

static void enqueue(walk *state, gc_value reference) {
    gc_checker_array_fit(&state->checker->queue, ++state->found.objects * sizeof(gc_visit));
    *visit_numbered(state, state->found.objects) = (gc_visit){.reference = reference};
}

/* False for an object that the program has freed, which roots and slots may go on holding. */
static bool require_held(const walk *state, gc_value reference, gc_layout *layout) {
    if (gc_checker_find_layout(state->heap, reference, layout)) return true;
    if (gc_linked_plan.collector.abilities.needs_frees) return false;
    gc_fault("%s, %s does not hold the reachable object at %p", state->when, gc_linked_plan.collector.name,
             (void *)gc_object_of(reference));
}

static void visit(walk *state, gc_value value) {
    if (!gc_is_reference(value)) {
        mix(state, value.bits);
        return;
    }
    gc_address_entry *entry = gc_address_table_find(&state->checker->visited, value.bits);
    if (!entry) {
        gc_layout layout;
        if (!require_held(state, value, &layout)) return;
        enqueue(state, value);
        entry = gc_address_table_put(&state->checker->visited, value.bits);
        entry->number = state->found.objects;
        entry->layout = layout;
    }
    mix(state, entry->number * GC_WORD_BYTES);
}

static void visit_root(void *context, const gc_root *root) {
    walk *state = context;
    const gc_value value = {root->word};
    const gc_weak_objects *weak = &state->heap->weak;
    /* The table of waiting ephemerons is the collector's scratch space, and no object of the program's. */
    if ((uintptr_t)root - (uintptr_t)weak->table_roots >= sizeof weak->table_roots)
        visit(state, value);
    else if (gc_is_reference(value))
        require_held(state, value, &(gc_layout){0});
}

static const gc_value *words_of(const walk *state, gc_value reference) {
    return (const gc_value *)reference.bits + (state->checker->headerless ? 0 : 1);
}

static const gc_weak *ephemeron_numbered(const walk *state, size_t number) {
    return (const gc_weak *)words_of(state, visit_numbered(state, number)->reference);
}

static void visit_key_and_value(walk *state, size_t number) {
    const gc_weak *fields = ephemeron_numbered(state, number);
    mix(state, number);
    visit(state, fields->key);
    visit(state, fields->value);
}

static void scan_ephemeron(walk *state, size_t number) {
    gc_checker *checker = state->checker;
    const gc_weak *fields = ephemeron_numbered(state, number);
    if (gc_is_null(fields->key)) {
        if (!gc_is_null(fields->value)) gc_fault("%s, an ephemeron has a value and no key", state->when);
    } else if (gc_address_table_find(&checker->visited, fields->key.bits)) {
        visit_key_and_value(state, number);
    } else {
        gc_address_entry *key = gc_address_table_put(&checker->awaited, fields->key.bits);
        visit_numbered(state, number)->next_waiter = key->number;
        key->number = number;
    }
}

static void wake_ephemerons(walk *state, gc_value key) {
    gc_checker *checker = state->checker;
    const gc_address_entry *entry = gc_address_table_find(&checker->awaited, key.bits);
    for (size_t number = entry ? entry->number : 0; number;
         number = visit_numbered(state, number)->next_waiter)
        visit_key_and_value(state, number);
}

static void scan(walk *state, size_t number, bool keys_are_strong) {
    const gc_value reference = visit_numbered(state, number)->reference;
    const gc_layout layout = gc_address_table_find(&state->checker->visited, reference.bits)->layout;
    state->found.bytes += gc_layout_standard_bytes(layout);
    mix(state, gc_layout_bytes(layout) ^ layout.map << 24 ^ layout.tag << 56);
    if (gc_linked_plan.collector.abilities.moves_objects)
        mix(state, gc_object_of(reference)->header >> GC_HEADER_SHAPE_SHIFT);
    if (state->checker->awaited.count) wake_ephemerons(state, reference);
    if (gc_layout_is_ephemeron(layout)) {
        (keys_are_strong ? visit_key_and_value : scan_ephemeron)(state, number);
        return;
    }
    const gc_value *words = words_of(state, reference);
    for (size_t word = 0, count = gc_layout_words(layout); word < count; word++) {
        if (gc_layout_has_slot(layout, word))
            visit(state, words[word]);
        else if (!visit_numbered(state, number)->is_pinned)
            mix(state, words[word].bits);
    }
}

static void scan_the_rest(walk *state, bool keys_are_strong) {
    while (state->scanned < state->found.objects) scan(state, ++state->scanned, keys_are_strong);
}

static void visit_records(walk *state, const gc_weak *first) {
    for (const gc_weak *record = first; record; record = record->next) {
        const gc_value reference = gc_weak_reference(&state->heap->weak, record);
        if (!state->checker->headerless && gc_header_is_ephemeron(gc_object_of(reference)->header)) continue;
        visit(state, reference);
        visit(state, record->key);
        visit(state, record->value);
    }
}

static void visit_finalizers(walk *state) {
    const gc_weak_objects *weak = &state->heap->weak;
    for (size_t kind = GC_WEAK_QUEUED; kind <= GC_WEAK_FINALIZER; kind++)
        for (size_t age = 0; age < GC_AGES; age++) visit_records(state, weak->lists[kind][age]);
    /* Immediate counting keeps them in the table, among the ephemerons. */
    for (size_t i = 0; !weak->is_resolving && i <= weak->table.mask; i++)
        visit_records(state, weak->table.buckets[i]);
}

static void visit_awaited_keys(walk *state) {
    const gc_address_table *awaited = &state->checker->awaited;
    for (size_t i = 0; awaited->count && i < awaited->capacity; i++)
        if (awaited->entries[i].address) visit(state, (gc_value){awaited->entries[i].address});
}

/* A thread that has left, or the kernel, may write their data during a collection. */
static void note_pinned(walk *state) {
    for (const gc_pin *pin = state->heap->pins; pin; pin = pin->next) {
        const gc_address_entry *entry = gc_address_table_find(&state->checker->visited, pin->root.word);
        if (entry) visit_numbered(state, entry->number)->is_pinned = true;
    }
}

static findings walk_graph(gc_heap *heap, const char *when) {
    walk state = {.heap = heap, .checker = gc_checker_of(heap), .when = when};
    gc_address_table_clear(&state.checker->visited);
    gc_address_table_clear(&state.checker->awaited);
    const bool keys_are_strong = !gc_linked_plan.collector.abilities.weak_objects;
    gc_walk_roots(heap, visit_root, &state);
    note_pinned(&state);
    scan_the_rest(&state, keys_are_strong);
    findings result = {.digest = state.digest};

    visit_finalizers(&state);
    scan_the_rest(&state, keys_are_strong);
    result.kept = state.found;

    visit_awaited_keys(&state);
    scan_the_rest(&state, true);
    return result;
}

void gc_verifier_before_pause(gc_heap *heap, gc_cause cause) {
    gc_checker *checker = gc_checker_of(heap);
    checker->has_digest = heap->options.check && gc_is_whole_collection(cause);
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
    return walk_graph(heap, "on a walk from the roots").kept;
}

void gc_verifier_release(gc_checker *checker) {
    gc_address_table_release(&checker->visited);
    gc_address_table_release(&checker->awaited);
    gc_checker_array_release(&checker->queue);
}
