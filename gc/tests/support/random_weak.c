/* The random mutator's ephemerons, finalizers, hashes and pins. */
#include "random_program.h"

enum { LONGEST_CHAIN = 12, MOST_FINALIZERS = 40, TRIES_TO_FIND_ONE = 12 };

/* It prefers the newest objects, which are the likeliest to die soon. */
static twin any_key(mirror *heap) {
    const twin value = mirror_get(heap, any_working_root(heap));
    return twin_object(value) && one_in(2) ? value : any_reachable(heap);
}

static bool make_ephemeron(program *self, size_t root, twin key, twin value) {
    const twin weak = mirror_try_new_ephemeron(self->heap, root, any_tag(), key, value);
    if (!accept_outcome(self, twin_object(weak))) return false;
    store_somewhere(self->heap, weak);
    return true;
}

static void make_plain_ephemeron(program *self) {
    mirror *heap = self->heap;
    const twin key = any_key(heap), value = one_in(3) ? twin_null() : any_value(heap);
    make_ephemeron(self, any_working_root(heap), key, value);
}

/* Each value is the next key, and only its ephemeron keeps it. Some also point back to their own keys. */
static void make_chain(program *self) {
    mirror *heap = self->heap;
    const size_t key_root = any_working_root(heap), value_root = another_working_root(heap, key_root);
    mirror_set(heap, key_root, any_key(heap));
    for (size_t links = 1 + suite_random(LONGEST_CHAIN); links > 0; links--) {
        const twin value = mirror_try_new(heap, value_root, gc_mixed(2, GC_WORD_BYTES));
        if (!accept_outcome(self, twin_object(value))) return;
        const twin key = mirror_get(heap, key_root);
        if (one_in(4)) mirror_init(heap, value, 0, key);
        if (!make_ephemeron(self, key_root, key, value)) return;
        mirror_set(heap, key_root, mirror_get(heap, value_root));
    }
    mirror_set(heap, key_root, twin_null());
    mirror_set(heap, value_root, twin_null());
}

/* What it reads may have been unreachable, and then comes back to life. */
static void read_ephemeron(program *self) {
    mirror *heap = self->heap;
    for (size_t tries = 0; tries < TRIES_TO_FIND_ONE; tries++) {
        const twin weak = any_reachable(heap);
        if (!twin_object(weak)->is_ephemeron) continue;
        const twin found = mirror_read_weak(heap, weak, one_in(2) ? MODEL_KEY : MODEL_VALUE);
        if (twin_object(found) && one_in(4))
            make_ephemeron(self, any_working_root(heap), any_reachable(heap), found);
        else if (one_in(2))
            mirror_set(heap, any_working_root(heap), found);
        else
            store_somewhere(heap, found);
        return;
    }
}

static void add_finalizer(program *self) {
    mirror *heap = self->heap;
    if (suite_abilities().weak_objects && heap->graph.finalizers_added - heap->finalized >= MOST_FINALIZERS)
        return;
    const size_t root = any_working_root(heap);
    mirror_set(heap, root, any_key(heap));
    if (one_in(2) &&
        !make_ephemeron(self, another_working_root(heap, root), mirror_get(heap, root), twin_null()))
        return;
    if (!twin_object(mirror_get(heap, root))) return;
    accept_outcome(
        self, one_in(4) ? mirror_try_add_finalizer_with_token(heap, root, another_working_root(heap, root))
                        : mirror_try_add_finalizer(heap, mirror_get(heap, root)));
}

static void run_finalizers(program *self) {
    mirror *heap = self->heap;
    const size_t root = any_working_root(heap), token_root = another_working_root(heap, root);
    while (!one_in(8) && mirror_take_finalizer(heap, root, token_root)) {
        mirror_set(heap, token_root, twin_null());
        if (one_in(3)) store_somewhere(heap, mirror_get(heap, root));
        if (one_in(4)) accept_outcome(self, mirror_try_add_finalizer(heap, mirror_get(heap, root)));
    }
}

static void collect_exactly(program *self) {
    mirror *heap = self->heap;
    const size_t root = any_working_root(heap), token_root = another_working_root(heap, root);
    /* Ends any cycle, during which the queue could not be known to be empty. */
    if (suite_abilities().incremental) {
        mirror_collect(heap);
        for (size_t i = 0; i < MOST_FINALIZERS; i++) store_somewhere(heap, twin_null());
    }
    mirror_drain_and_collect(heap, root, token_root);
    run_finalizers(self);
}

void use_weak_objects(program *self) {
    const size_t percent = suite_random(100);
    if (percent < 30)
        make_plain_ephemeron(self);
    else if (percent < 38)
        make_chain(self);
    else if (percent < 72)
        read_ephemeron(self);
    else if (percent < 88)
        add_finalizer(self);
    else if (percent < 99 || self->plan.never_collects)
        run_finalizers(self);
    else
        collect_exactly(self);
}

void use_identity(program *self) {
    mirror *heap = self->heap;
    if (!one_in(6)) {
        mirror_hash(heap, any_key(heap));
        return;
    }
    const size_t pin = suite_random(MIRROR_PINS);
    mirror_unpin(heap, pin);
    if (one_in(2)) {
        mirror_pin_if_possible(heap, pin, any_key(heap));
        return;
    }
    const gc_layout layout = any_layout(self);
    if (!layout.map)
        accept_outcome(self, twin_object(mirror_try_new_pinned(heap, any_working_root(heap), layout, pin)));
}
