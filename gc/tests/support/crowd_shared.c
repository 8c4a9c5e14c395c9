/* What the threads of a crowd race for, and what must hold whichever wins. */
#include "crowd_parts.h"

/* A counter is a box that is replaced. Its hash is noted by the first to ask. Where frees are manual, it
 * keeps the box before it, which another thread may still be reading. */
enum { BOX_HASH, BOX_BEFORE, BOX_SLOTS, BOX_TAG = 11, NUMBER_TAG = 12 };

static bool finds_all_garbage(void) {
    return suite_abilities().weak_objects && !suite_abilities().conservative;
}

static uint64_t count_in(const member *self, gc_value box, size_t counter) {
    if (gc_is_null(box)) return 0;
    EXPECT(gc_has_tag(self->gardener.mutator, box, BOX_TAG));
    const uint64_t *words = gc_data(self->gardener.mutator, box, BOX_SLOTS);
    EXPECT_NUMBERS(words[1], ==, ~words[0] - counter);
    return words[0];
}

static void agree_on_hash(const member *self, gc_value box) {
    gc_mutator *mutator = self->gardener.mutator;
    const gc_value hash = gc_from_int(gc_hash(mutator, box));
    if (!gc_compare_and_swap(mutator, box, BOX_HASH, gc_null(), hash))
        EXPECT_NUMBERS(gc_load_acquire(mutator, box, BOX_HASH).bits, ==, hash.bits);
}

void member_count_up(member *self, size_t counter) {
    gc_mutator *mutator = self->gardener.mutator;
    const gc_value box = gardener_new(&self->gardener, SCRATCH_ROOT,
                                      gc_tagged(gc_mixed(BOX_SLOTS, 2 * sizeof(uint64_t)), BOX_TAG));
    uint64_t *words = gc_data(mutator, box, BOX_SLOTS);
    gc_value before;
    do {
        before = gc_load_acquire(mutator, member_board(self), counter);
        const uint64_t count = count_in(self, before, counter);
        EXPECT_NUMBERS(count, >=, self->last_seen[counter]);
        if (!gc_is_null(before)) agree_on_hash(self, before);
        words[0] = self->last_seen[counter] = count + 1;
        words[1] = ~words[0] - counter;
        if (gc_needs_frees()) gc_store(mutator, box, BOX_BEFORE, before);
    } while (!gc_compare_and_swap(mutator, member_board(self), counter, before, box));
    self->increments[counter]++;
    gardener_set(&self->gardener, SCRATCH_ROOT, gc_null());
}

static void new_number(member *self, size_t root, uint64_t number) {
    const gc_value object =
        gardener_new(&self->gardener, root, gc_tagged(gc_blob(sizeof number), NUMBER_TAG));
    *(uint64_t *)gc_data(self->gardener.mutator, object, 0) = number;
}

__attribute__((noinline)) static uint64_t number_in(const member *self, gc_value object) {
    EXPECT(gc_has_tag(self->gardener.mutator, object, NUMBER_TAG));
    return *(uint64_t *)gc_data(self->gardener.mutator, object, 0);
}

static gc_value on_shelf(const member *self, size_t slot) {
    const gardener *own = &self->gardener;
    return gc_load(own->mutator, gardener_get(own, SHELF_ROOT), own->garden->shelf_slots + slot);
}

__attribute__((noinline)) static void shelve(const member *self, size_t slot, gc_value value) {
    const gardener *own = &self->gardener;
    gc_store(own->mutator, gardener_get(own, SHELF_ROOT), own->garden->shelf_slots + slot, value);
}

/* Reading a key may revive it, so each orphan is read once. */
static void forget_orphan(member *self, size_t key, key_model *model) {
    if (!model->orphan_id) return;
    gc_mutator *mutator = self->gardener.mutator;
    const bool must_be_cleared =
        finds_all_garbage() &&
        __atomic_load_n(&self->crowd->last_collect_done, __ATOMIC_RELAXED) > model->dropped_after;
    const gc_value orphan = on_shelf(self, FIRST_ORPHAN + key);
    const gc_value old_key = gc_weak_key(mutator, orphan), value = gc_weak_value(mutator, orphan);
    if (gc_is_null(old_key)) {
        EXPECT(gc_is_null(value) && suite_abilities().weak_objects);
    } else {
        EXPECT_THAT(!must_be_cleared, "gc_collect has not cleared an ephemeron whose key was dead");
        EXPECT_NUMBERS(number_in(self, old_key), ==, model->orphan_id);
        EXPECT_NUMBERS(number_in(self, value), ==, ~model->orphan_id);
        gc_free(mutator, old_key);
        gc_free(mutator, value);
    }
    gc_free(mutator, orphan);
    shelve(self, FIRST_ORPHAN + key, gc_null());
    model->orphan_id = 0;
}

void member_drop_key(member *self, size_t key) {
    gc_mutator *mutator = self->gardener.mutator;
    key_model *model = &((plot *)self->gardener.garden)->keys[key];
    forget_orphan(self, key, model);
    if (!model->id) return;
    const gc_value ephemeron = on_shelf(self, FIRST_EPHEMERON + key);
    EXPECT_THAT(gc_same(mutator, gc_weak_key(mutator, ephemeron), on_shelf(self, FIRST_KEY + key)),
                "an ephemeron has lost its live key");
    EXPECT_NUMBERS(number_in(self, gc_weak_value(mutator, ephemeron)), ==, ~model->id);
    if (model->token) __atomic_store_n(model->token, TOKEN_OF_DROPPED_KEY, __ATOMIC_RELAXED);
    shelve(self, FIRST_ORPHAN + key, ephemeron);
    shelve(self, FIRST_EPHEMERON + key, gc_null());
    shelve(self, FIRST_KEY + key, gc_null());
    *model = (key_model){.orphan_id = model->id,
                         .dropped_after = __atomic_load_n(&self->crowd->collects_begun, __ATOMIC_RELAXED)};
}

/* A key's id is its token's number, and above that a serial number. */
enum { SERIAL_SHIFT = 16 };

void member_renew_key(member *self, size_t key) {
    member_drop_key(self, key);
    gardener *own = &self->gardener;
    plot *tended = (plot *)own->garden;
    key_model *model = &tended->keys[key];
    const size_t token = (size_t)(tended - self->crowd->plots) * TOKENS + gardener_random(own, TOKENS);
    model->id = ++own->garden->next_id << SERIAL_SHIFT | token;
    new_number(self, SCRATCH_ROOT, model->id);
    shelve(self, FIRST_KEY + key, gardener_get(own, SCRATCH_ROOT));
    new_number(self, SCRATCH_ROOT, ~model->id);
    const gc_value ephemeron =
        gc_new_ephemeron(own->mutator, &own->roots[SCRATCH_ROOT], 0, on_shelf(self, FIRST_KEY + key),
                         gardener_get(own, SCRATCH_ROOT));
    EXPECT(!gc_is_null(ephemeron));
    shelve(self, FIRST_EPHEMERON + key, ephemeron);
    gardener_set(own, SCRATCH_ROOT, gc_null());
    token_state *state = &self->crowd->tokens[token];
    if (!suite_abilities().weak_objects || __atomic_load_n(state, __ATOMIC_RELAXED) != TOKEN_UNUSED) return;
    __atomic_store_n(state, TOKEN_OF_LIVE_KEY, __ATOMIC_RELAXED);
    model->token = state;
    EXPECT(gc_finalizer_add(own->mutator, on_shelf(self, FIRST_KEY + key), gc_from_int((intptr_t)token)));
}

void member_finalize(member *self) {
    gardener *own = &self->gardener;
    while (gc_finalizer_next(own->mutator, &own->roots[SCRATCH_ROOT], &own->roots[OTHER_SCRATCH_ROOT])) {
        const size_t token = (size_t)gc_to_int(gardener_get(own, OTHER_SCRATCH_ROOT));
        EXPECT_NUMBERS(number_in(self, gardener_get(own, SCRATCH_ROOT)) % (1 << SERIAL_SHIFT), ==, token);
        EXPECT_THAT(__atomic_exchange_n(&self->crowd->tokens[token], TOKEN_UNUSED, __ATOMIC_RELAXED) ==
                        TOKEN_OF_DROPPED_KEY,
                    "an object is finalized alive, or twice");
    }
    gardener_set(own, SCRATCH_ROOT, gc_null());
}

void member_collect(member *self) {
    const uint64_t number = __atomic_add_fetch(&self->crowd->collects_begun, 1, __ATOMIC_RELAXED);
    gc_collect(self->gardener.mutator);
    __atomic_store_n(&self->crowd->last_collect_done, number, __ATOMIC_RELAXED);
}

void member_settle_accounts(member *self) {
    gc_mutator *mutator = self->gardener.mutator;
    crowd *all = self->crowd;
    for (size_t counter = 0; counter < COUNTERS; counter++) {
        uint64_t increments = 0;
        for (size_t i = 0; i < CROWD_MAX_THREADS; i++) increments += all->members[i].increments[counter];
        gc_value box = gc_load(mutator, member_board(self), counter);
        EXPECT_NUMBERS(count_in(self, box, counter), ==, increments);
        for (gc_value before; !gc_is_null(box); box = before) {
            before = gc_load(mutator, box, BOX_BEFORE);
            gc_free(mutator, box);
        }
    }
    gc_free(mutator, member_board(self));
    gc_root_set(mutator, &all->board, gc_null());
    gc_collect(mutator);
    member_finalize(self);
    if (!finds_all_garbage()) return;
    for (size_t token = 0; token < sizeof all->tokens / sizeof *all->tokens; token++)
        EXPECT_THAT(all->tokens[token] == TOKEN_UNUSED, "a dead object has not been finalized");
    gc_collect(mutator);
    /* Counting alone leaves the dead cycles. */
    if (suite_abilities().reclaims_cycles) EXPECT_NUMBERS(gc_heap_census(all->heap).objects, ==, 0);
}
