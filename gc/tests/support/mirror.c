#include "forecast.h"
#include "mirror_parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool barriers_bypassed;
static uintptr_t offset_of_first_word; /* from a reference; known only once barriers are bypassed */

bool mirror_is_checked(void) {
#ifdef GCLAB_CHECKED
    return true;
#else
    return false;
#endif
}

void mirror_bypass_barriers(void) {
    barriers_bypassed = true;
}

static void pause_begins(void *context) {
    mirror *self = context;
    EXPECT_THAT(!self->in_pause, "a pause began inside a pause");
    self->in_pause = true;
}

static void pause_ends(void *context, const gc_pause *pause) {
    mirror *self = context;
    EXPECT_THAT(self->in_pause, "a pause ended that had not begun");
    EXPECT(gc_cause_name(pause->cause));
    EXPECT_NUMBERS(pause->cause, <, MIRROR_MAX_CAUSES);
    if (self->held_to_budget && pause->used_bytes_before != GC_NOT_MEASURED)
        EXPECT_NUMBERS(pause->used_bytes_before, <=, self->heap_bytes);
    if (self->held_to_budget && pause->used_bytes_after != GC_NOT_MEASURED)
        EXPECT_NUMBERS(pause->used_bytes_after, <=, self->heap_bytes);
    self->in_pause = false;
    self->pauses++;
    self->pauses_by_cause[pause->cause]++;
    self->collections += pause->ends_collection;
}

void mirror_open(mirror *self, size_t heap_bytes) {
    mirror_open_with(self, (gc_options){.heap_bytes = heap_bytes, .check = mirror_is_checked()});
}

void mirror_open_with(mirror *self, gc_options options) {
    if (!options.settings) options.settings = suite_this_variant()->settings;
    options.heap_bytes += 3 * suite_this_variant()->claimed_bytes;
    options.listener = (gc_listener){.context = self, .pause_begins = pause_begins, .pause_ends = pause_ends};
    /* A check would find a missing barrier before the model could. */
    options.check &= !barriers_bypassed;
    *self = (mirror){
        .heap_bytes = options.max_heap_bytes ? options.max_heap_bytes : options.heap_bytes,
        .held_to_budget = !suite_abilities().outside_budget && !suite_abilities().needs_frees,
    };
    gc_error error;
    self->heap = gc_heap_create(&options, &error);
    EXPECT_THAT(self->heap, "no heap: %s", error.message);
    self->mutator = gc_mutator_attach(self->heap);
    EXPECT(self->mutator);

    /* Off the stack, where a conservative collector would find them without being told. */
    gc_root *globals = malloc(MIRROR_GLOBALS * sizeof *globals);
    EXPECT(globals);
    memset(globals, 0xf0, MIRROR_GLOBALS * sizeof *globals);
    gc_globals_add(self->mutator, &self->globals, globals, MIRROR_GLOBALS);
    for (size_t i = 0; i < MIRROR_GLOBALS; i++) self->roots[self->root_count++].real = &globals[i];
    mirror_push(self, &self->frame, self->frame_roots, (1U << (MIRROR_FIRST_ROOTS - MIRROR_GLOBALS)) - 1);

    if (!barriers_bypassed) return;
    const gc_value blob = mirror_new(self, 0, gc_blob(GC_WORD_BYTES)).real;
    offset_of_first_word = (uintptr_t)gc_data(self->mutator, blob, 0) - blob.bits;
    mirror_set(self, 0, twin_null());
}

/* A count that is too high would hide behind such a trace, unless the counts alone must free the graph. */
static bool has_trace_behind_counts(void) {
    const gc_abilities abilities = suite_abilities();
    return abilities.counts_references && abilities.reclaims_cycles && !abilities.generational;
}

/* Leaves one way to each object that slots lead to. It takes addresses from the last walk. */
static void cut_to_a_forest(mirror *self) {
    model *graph = &self->graph;
    model_begin_walk(graph);
    for (size_t root = 0; root < self->root_count; root++) model_reach(graph, self->roots[root].model);
    while (graph->to_visit) {
        const model_object *object = graph->to_visit;
        graph->to_visit = object->next_to_visit;
        for (size_t word = 0; word < model_slot_limit(object); word++) {
            if (!model_is_slot(object, word)) continue;
            if (model_is_reached(graph, object->words[word]))
                mirror_store(self, (twin){object->address, {(uintptr_t)object}}, word, twin_null());
            else
                model_reach(graph, object->words[word]);
        }
    }
}

static void expect_counts_to_have_freed_all_but_cycles(mirror *self) {
    model_begin_walk(&self->graph);
    model_sweep(&self->graph, true, NULL, NULL);
    EXPECT_NUMBERS(gc_heap_census(self->heap).objects, <=, self->graph.held.objects);
}

void mirror_close(mirror *self) {
    mirror_collect(self);
    if (has_trace_behind_counts()) cut_to_a_forest(self);
    for (size_t pin = 0; pin < MIRROR_PINS; pin++) mirror_unpin(self, pin);
    gc_root *globals = self->roots[0].real;
    gc_frame_pop(self->mutator, &self->frame);
    gc_globals_remove(self->mutator, &self->globals);
    free(globals);
    self->root_count = 0;
    if (has_trace_behind_counts()) expect_counts_to_have_freed_all_but_cycles(self);
    mirror_collect(self);

    const gc_work work = gc_heap_work(self->heap);
    if (self->held_to_budget) EXPECT_NUMBERS(work.peak_footprint_bytes, <=, self->heap_bytes);
    if (work.collections != GC_NOT_MEASURED) EXPECT_NUMBERS(work.collections, ==, self->collections);
    gc_mutator_detach(self->mutator);
    gc_heap_destroy(self->heap);
    EXPECT(!self->in_pause);
    model_destroy(&self->graph);
}

twin mirror_load(mirror *self, twin object, size_t slot) {
    const twin value = {gc_load(self->mutator, object.real, slot), twin_object(object)->words[slot]};
    EXPECT_THAT(twin_is_alike(value), "slot %zu of object %" PRIu64 " has changed, to %#" PRIxPTR, slot,
                twin_object(object)->number, value.real.bits);
    return value;
}

/* The length of the run of plain data that starts at `word`. */
static size_t data_bytes_at(const model_object *object, size_t word) {
    if (object->layout.map) return model_is_slot(object, word) ? 0 : GC_WORD_BYTES;
    return word == object->layout.values ? object->layout.bytes : 0;
}

static void expect_same_data(mirror *self, twin value, size_t word) {
    const model_object *object = twin_object(value);
    const size_t bytes = data_bytes_at(object, word);
    EXPECT_THAT(!bytes || memcmp(gc_data(self->mutator, value.real, word), &object->words[word], bytes) == 0,
                "the data from word %zu of object %" PRIu64 " (%zu bytes in all) is not what it should be",
                word, object->number, gc_layout_bytes(object->layout));
}

static void expect_zero_and_fill(mirror *self, twin value) {
    model_object *object = twin_object(value);
    for (size_t word = 0; word <= model_slot_limit(object) && word < model_word_count(object); word++) {
        if (model_is_slot(object, word)) mirror_load(self, value, word);
        const size_t bytes = data_bytes_at(object, word);
        if (bytes == 0) continue;
        expect_same_data(self, value, word);
        /* Half of these words are aligned as references are, and so crash a collector that follows them. */
        for (size_t i = 0; i * GC_WORD_BYTES < bytes; i++)
            object->words[word + i].bits = (object->number << 24 | (word + i)) * 0x9e3779b97f4a7c14;
        memcpy(gc_data(self->mutator, value.real, word), &object->words[word], bytes);
    }
}

static void expect_same_description(mirror *self, twin value) {
    const model_object *object = twin_object(value);
    const gc_layout layout = object->layout;
    if (object->has_hash) EXPECT_NUMBERS(gc_hash(self->mutator, value.real), ==, object->hash);
    if (!layout.tag && !suite_abilities().headers) return;
    EXPECT_NUMBERS(gc_tag_of(self->mutator, value.real), ==, layout.tag);
    EXPECT_NUMBERS(gc_size_of(self->mutator, value.real), ==, model_word_count(object) * GC_WORD_BYTES);
    EXPECT_NUMBERS(gc_slots_of(self->mutator, value.real), ==,
                   layout.values + (size_t)__builtin_popcountll(layout.map));
}

void mirror_hash(mirror *self, twin object) {
    expect_same_description(self, object);
    twin_object(object)->hash = gc_hash(self->mutator, object.real);
    twin_object(object)->has_hash = true;
}

twin mirror_adopt(mirror *self, size_t root, gc_layout layout, gc_value real) {
    EXPECT_THAT(!self->in_pause, "a pause has not ended");
    if (gc_is_null(real)) {
        mirror_get(self, root);
        return twin_null();
    }
    mirror_root_numbered(self, root)->model.bits = (uintptr_t)model_add(&self->graph, layout, real);
    self->allocated.objects++;
    self->allocated.bytes += gc_layout_bytes(layout);
    const twin value = mirror_get(self, root);
    EXPECT(gc_same(self->mutator, real, value.real));
    expect_same_description(self, value);
    return value;
}

twin mirror_try_new(mirror *self, size_t root, gc_layout layout) {
    const twin value = mirror_adopt(self, root, layout,
                                    gc_new(self->mutator, mirror_root_numbered(self, root)->real, layout));
    if (twin_object(value)) expect_zero_and_fill(self, value);
    return value;
}

void mirror_unpin(mirror *self, size_t pin) {
    if (twin_object(self->pins[pin].object)) gc_pin_remove(self->mutator, &self->pins[pin].real);
    self->pins[pin].object = twin_null();
}

static bool try_pin(mirror *self, size_t pin, twin object) {
    EXPECT(!twin_object(self->pins[pin].object));
    if (!gc_pin_add(self->mutator, &self->pins[pin].real, object.real)) return false;
    self->pins[pin].object = object;
    return true;
}

void mirror_pin_if_possible(mirror *self, size_t pin, twin object) {
    EXPECT(try_pin(self, pin, object) || !suite_abilities().pins_any_object);
}

twin mirror_try_new_pinned(mirror *self, size_t root, gc_layout layout, size_t pin) {
    const twin value = mirror_adopt(
        self, root, layout, gc_new_pinnable(self->mutator, mirror_root_numbered(self, root)->real, layout));
    if (!twin_object(value)) return value;
    expect_zero_and_fill(self, value);
    EXPECT(try_pin(self, pin, value));
    return value;
}

twin mirror_new(mirror *self, size_t root, gc_layout layout) {
    const twin value = mirror_try_new(self, root, layout);
    if (twin_object(value)) return value;
    mirror_verify(self);
    suite_fail(__FILE__, __LINE__, "no room for %zu bytes in a heap of %zu that need hold only %" PRIu64,
               gc_layout_bytes(layout), self->heap_bytes, self->graph.held.bytes);
}

static gc_value *raw_slot(twin object, size_t slot) {
    return (gc_value *)(object.real.bits + offset_of_first_word) + slot;
}

void mirror_store(mirror *self, twin object, size_t slot, twin value) {
    if (barriers_bypassed)
        *raw_slot(object, slot) = value.real;
    else
        gc_store(self->mutator, object.real, slot, value.real);
    twin_object(object)->words[slot] = value.model;
}

void mirror_init(mirror *self, twin object, size_t slot, twin value) {
    gc_init(self->mutator, object.real, slot, value.real);
    twin_object(object)->words[slot] = value.model;
}

void mirror_copy(mirror *self, twin to, size_t to_slot, twin from, size_t from_slot, size_t count) {
    if (barriers_bypassed)
        memmove(raw_slot(to, to_slot), raw_slot(from, from_slot), count * GC_WORD_BYTES);
    else
        gc_copy(self->mutator, to.real, to_slot, from.real, from_slot, count);
    memmove(&twin_object(to)->words[to_slot], &twin_object(from)->words[from_slot], count * GC_WORD_BYTES);
}

void mirror_write(mirror *self, twin object, size_t word, uintptr_t data) {
    memcpy(gc_data(self->mutator, object.real, word), &data, sizeof data);
    twin_object(object)->words[word].bits = data;
}

void mirror_poll(mirror *self) {
    gc_poll(self->mutator);
    EXPECT_THAT(!self->in_pause, "a pause has not ended");
}

void mirror_step(mirror *self) {
    gc_collect_step(self->mutator);
    EXPECT_THAT(!self->in_pause, "a pause has not ended");
}

static void reach(mirror *self, twin value) {
    model_object *object = twin_object(value);
    if (!object) return;
    const bool is_reached = model_is_reached(&self->graph, value.model);
    if (is_reached || !suite_abilities().moves_objects)
        EXPECT_THAT(gc_same(self->mutator, object->address, value.real),
                    "object %" PRIu64 " has two addresses", object->number);
    if (is_reached) return;
    model_reach(&self->graph, value.model);
    object->address = value.real;
    self->reachable.objects++;
    self->reachable.bytes += gc_layout_standard_bytes(object->layout);
}

static void visit(mirror *self, twin owner) {
    const model_object *object = twin_object(owner);
    expect_same_description(self, owner);
    if (object->is_ephemeron) {
        twin key, value;
        mirror_observe(self, owner, &key, &value);
        reach(self, key);
        reach(self, value);
        return;
    }
    for (size_t word = 0; word <= model_slot_limit(object) && word < model_word_count(object); word++) {
        if (model_is_slot(object, word))
            reach(self, mirror_load(self, owner, word));
        else
            expect_same_data(self, owner, word);
    }
}

static void walk_both_graphs(mirror *self) {
    model *graph = &self->graph;
    model_begin_walk(graph);
    self->reachable = (gc_census){0};
    /* By the address that it had when it was pinned, which every other way to it must then give. */
    for (size_t pin = 0; pin < MIRROR_PINS; pin++) reach(self, self->pins[pin].object);
    for (size_t root = 0, count = mirror_all_roots(self); root < count; root++)
        reach(self, mirror_get(self, root));
    while (graph->to_visit) {
        const model_object *object = graph->to_visit;
        graph->to_visit = object->next_to_visit;
        visit(self, (twin){object->address, {(uintptr_t)object}});
    }
}

static void free_by_hand(void *mutator, gc_value address) {
    gc_free(mutator, address);
}

void mirror_verify(mirror *self) {
    if (mirror_leaks_cycles()) mirror_note_what_must_die(self, false);
    mirror_note_what_may_die(self);
    walk_both_graphs(self);
    model_reach(&self->graph, self->returned);
    gc_free_walk_begin(self->mutator);
    model_sweep(&self->graph, mirror_leaks_cycles(), gc_needs_frees() ? free_by_hand : NULL, self->mutator);
    gc_free_walk_end(self->mutator);
}

void mirror_collect_knowing(mirror *self, bool queue_is_empty) {
    gc_collect(self->mutator);
    EXPECT_THAT(!self->in_pause, "a pause has not ended");
    /* Giving up the count on a returned value may have queued a finalizer first. */
    queue_is_empty &= !model_object_of(self->returned);
    self->returned = (model_value){0};
    self->pauses_at_last_collect = self->pauses;
    mirror_note_what_must_die(self, queue_is_empty);
    mirror_verify(self);
    if (!forecast_is_in_doubt(&self->graph) || (mirror_leaks_cycles() && queue_is_empty)) {
        expect_census(self->heap, self->graph.held);
    } else if (!suite_abilities().conservative) {
        EXPECT_NUMBERS(gc_heap_census(self->heap).objects, <=, self->graph.held.objects);
    }
}

void mirror_collect(mirror *self) {
    mirror_collect_knowing(self, false);
}

void expect_census(gc_heap *heap, gc_census expected) {
    const gc_census census = gc_heap_census(heap);
    /* GC_NOT_MEASURED passes these two. */
    EXPECT_NUMBERS(census.objects, >=, expected.objects);
    EXPECT_NUMBERS(census.bytes, >=, expected.bytes);
    if (suite_abilities().conservative || suite_abilities().outside_budget) return;
    /* Only the checked build counts what malloc holds. */
    if (gc_needs_frees() && !mirror_is_checked()) return;
    EXPECT_NUMBERS(census.objects, ==, expected.objects);
    if (!gc_needs_frees() || census.bytes != GC_NOT_MEASURED)
        EXPECT_NUMBERS(census.bytes, ==, expected.bytes);
}
