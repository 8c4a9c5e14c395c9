/* The mirror's ephemerons and finalizers. */
#include "forecast.h"
#include "mirror_parts.h"

#include <inttypes.h>
#include <string.h>

/* A token that is an object has one slot, and then its finalizer's number. */
enum { TOKEN_SLOT, TOKEN_NUMBER };

static bool has_weak_objects(const mirror *self) {
    return suite_abilities().weak_objects && (self->graph.ephemerons || self->graph.finalizers);
}

static void begin_at_roots(mirror *self) {
    model_begin_walk(&self->graph);
    for (size_t i = 0; i < self->root_count; i++) model_reach(&self->graph, self->roots[i].model);
    for (const mirror_shelf *shelf = self->shelves; shelf; shelf = shelf->next)
        for (size_t i = 0; i < shelf->count; i++) model_reach(&self->graph, shelf->roots[i].model);
    for (size_t i = 0; i < MIRROR_PINS; i++) model_reach(&self->graph, self->pins[i].object.model);
}

void mirror_note_what_may_die(mirror *self) {
    if (!has_weak_objects(self)) return;
    begin_at_roots(self);
    forecast_what_may_die(&self->graph);
}

void mirror_note_what_must_die(mirror *self, bool queue_was_empty) {
    if (!has_weak_objects(self) || suite_abilities().conservative) return;
    mirror_note_what_may_die(self);
    const bool by_counts = mirror_leaks_cycles();
    /* A cleared ephemeron lets go of its value, which may be another's key. */
    do {
        begin_at_roots(self);
        model_reach(&self->graph, self->returned);
    } while (forecast_what_must_die(&self->graph, by_counts, queue_was_empty) && by_counts);
}

twin mirror_try_new_ephemeron(mirror *self, size_t root, unsigned tag, twin key, twin value) {
    gc_root *place = mirror_root_numbered(self, root)->real;
    const gc_value real = gc_is_null(value.real)
                              ? gc_new_weak(self->mutator, place, tag, key.real)
                              : gc_new_ephemeron(self->mutator, place, tag, key.real, value.real);
    const twin weak = mirror_adopt(self, root, gc_tagged(gc_blob(GC_WEAK_BYTES), tag), real);
    if (twin_object(weak)) model_make_ephemeron(&self->graph, twin_object(weak), key.model, value.model);
    return weak;
}

void mirror_observe(mirror *self, twin weak, twin *key, twin *value) {
    model_object *object = twin_object(weak);
    key->real = gc_weak_key(self->mutator, weak.real);
    value->real = gc_weak_value(self->mutator, weak.real);
    if (gc_is_null(key->real) && object->words[MODEL_KEY].bits) {
        EXPECT_THAT(object->may_be_cleared, "ephemeron %" PRIu64 " was cleared while its key was reachable",
                    object->number);
        model_clear(object);
    }
    object->may_be_cleared = false;
    key->model = object->words[MODEL_KEY];
    value->model = object->words[MODEL_VALUE];
    EXPECT_THAT(twin_is_alike(*key), "ephemeron %" PRIu64 " should have been cleared", object->number);
    EXPECT_THAT(twin_is_alike(*value), "the value of ephemeron %" PRIu64 " has changed, to %#" PRIxPTR,
                object->number, value->real.bits);
}

twin mirror_read_weak(mirror *self, twin weak, model_field field) {
    mirror_note_what_may_die(self);
    twin key, value;
    mirror_observe(self, weak, &key, &value);
    return field == MODEL_KEY ? key : value;
}

static bool add_finalizer(mirror *self, twin object, twin token) {
    const bool is_added = gc_finalizer_add(self->mutator, object.real, token.real);
    EXPECT_THAT(!self->in_pause, "a pause has not ended");
    /* Where none is ever queued, the program may as well free the object. */
    if (is_added && suite_abilities().weak_objects)
        model_add_finalizer(&self->graph, object.model, token.model);
    return is_added;
}

bool mirror_try_add_finalizer(mirror *self, twin object) {
    return add_finalizer(self, object, twin_of(gc_from_int((intptr_t)self->graph.finalizers_added)));
}

bool mirror_try_add_finalizer_with_token(mirror *self, size_t object_root, size_t token_root) {
    const twin token = mirror_try_new(self, token_root, gc_mixed(1, GC_WORD_BYTES));
    if (!twin_object(token)) return false;
    mirror_init(self, token, TOKEN_SLOT, mirror_get(self, object_root));
    mirror_write(self, token, TOKEN_NUMBER, self->graph.finalizers_added);
    const bool is_added = add_finalizer(self, mirror_get(self, object_root), token);
    mirror_set(self, token_root, twin_null());
    return is_added;
}

static uint64_t number_in(mirror *self, gc_value token) {
    if (gc_is_int(token)) return (uint64_t)gc_to_int(token);
    EXPECT_THAT(gc_is_reference(token), "a finalizer's token has changed, to %#" PRIxPTR, token.bits);
    uint64_t number;
    memcpy(&number, gc_data(self->mutator, token, TOKEN_NUMBER), sizeof number);
    return number;
}

/* In the middle of an incremental cycle, the queue may hold more than it gives. */
static bool queue_hides_nothing(const mirror *self) {
    return !suite_abilities().incremental || self->pauses == self->pauses_at_last_collect;
}

static void note_empty_queue(mirror *self) {
    for (model_finalizer *each = self->graph.finalizers; each; each = each->next) {
        EXPECT_THAT(!each->must_be_queued, "the finalizer of object %" PRIu64 " should have been queued",
                    model_object_of(each->object)->number);
        each->may_be_queued = false;
    }
}

bool mirror_take_finalizer(mirror *self, size_t object_root, size_t token_root) {
    mirror_note_what_may_die(self);
    mirror_root *object = mirror_root_numbered(self, object_root),
                *token = mirror_root_numbered(self, token_root);
    if (!gc_finalizer_next(self->mutator, object->real, token->real)) {
        if (queue_hides_nothing(self)) note_empty_queue(self);
        return false;
    }
    const uint64_t number = number_in(self, gc_root_get(self->mutator, token->real));
    model_finalizer finalizer;
    EXPECT_THAT(model_remove_finalizer(&self->graph, number, &finalizer),
                "finalizer %" PRIu64 " was never added, or has been taken before", number);
    EXPECT_THAT(finalizer.may_be_queued, "object %" PRIu64 " was finalized while it was reachable",
                model_object_of(finalizer.object)->number);
    forecast_from_queueing(&self->graph, &finalizer);
    object->model = finalizer.object;
    token->model = finalizer.token;
    mirror_get(self, object_root);
    mirror_get(self, token_root);
    self->finalized++;
    return true;
}

void mirror_drain_and_collect(mirror *self, size_t object_root, size_t token_root) {
    do {
        mirror_set(self, object_root, twin_null());
        mirror_set(self, token_root, twin_null());
    } while (mirror_take_finalizer(self, object_root, token_root));
    mirror_collect_knowing(self, queue_hides_nothing(self));
}
