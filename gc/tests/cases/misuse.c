/* A checked build stops each misuse of the interface with a message that names it. */
#include "../support/suite.h"

#include <gclab/gc.h>

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* OBJECT holds the newest object: two slots, then two words of data. */
enum { OBJECT, OTHER, ROOTS };

typedef struct program {
    gc_heap *heap;
    gc_mutator *mutator;
    gc_frame frame;
    gc_root roots[ROOTS];
} program;

typedef void misuse(program *self, gc_mutator *mutator, gc_value object);

static misuse *this_misuse;

static gc_value make(program *self, size_t root, gc_layout layout) {
    const gc_value object = gc_new(self->mutator, &self->roots[root], layout);
    EXPECT(!gc_is_null(object));
    return object;
}

static void commit_misuse(void) {
    program self = {.heap = gc_heap_create(&(gc_options){.heap_bytes = 2 * MIB, .check = true}, NULL)};
    EXPECT(self.heap);
    self.mutator = gc_mutator_attach(self.heap);
    gc_frame_push(self.mutator, &self.frame, self.roots, ROOTS);
    this_misuse(&self, self.mutator, make(&self, OBJECT, gc_mixed(2, 2 * GC_WORD_BYTES)));
}

static void expect_stop(misuse *body, const char *words) {
    this_misuse = body;
    suite_outcome outcome;
    suite_isolate(commit_misuse, &outcome);
    const char *message = strstr(outcome.errors, "gclab: misuse: ");
    EXPECT_THAT(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT && message &&
                    strstr(message, words),
                "expected an abort that says '%s'; the wait status is %d, and it said: %s", words,
                outcome.status, outcome.errors);
}

#define MISUSE_CASE(name, applies, words)                                                                    \
    static misuse name;                                                                                      \
    SUITE_CASE(misuse_##name, DEFAULT_SETTINGS) {                                                            \
        suite_only_if(applies);                                                                              \
        expect_stop(name, words);                                                                            \
    }                                                                                                        \
    static void name(__attribute__((unused)) program *self, gc_mutator *mutator,                             \
                     __attribute__((unused)) gc_value object)

static bool reclaims_all_garbage(void) {
    return !suite_abilities().conservative && !suite_abilities().outside_budget;
}

static void kill_object(program *self, gc_value object) {
    gc_free(self->mutator, object);
    gc_root_set(self->mutator, &self->roots[OBJECT], gc_null());
    gc_collect(self->mutator);
}

MISUSE_CASE(load_from_a_dead_object, reclaims_all_garbage(), "stale") {
    kill_object(self, object);
    gc_load(mutator, object, 0);
}

MISUSE_CASE(root_set_to_a_dead_object, reclaims_all_garbage() && !gc_needs_frees(), "stale") {
    kill_object(self, object);
    gc_root_set(mutator, &self->roots[OTHER], object);
}

MISUSE_CASE(store_of_a_dead_object, reclaims_all_garbage() && !gc_needs_frees(), "stale") {
    /* The newer of the two, so that a sliding collector puts nothing in its place. */
    gc_root_set(mutator, &self->roots[OTHER], object);
    object = make(self, OBJECT, gc_array(40));
    kill_object(self, object);
    gc_store(mutator, gc_root_get(mutator, &self->roots[OTHER]), 0, object);
}

MISUSE_CASE(old_address_of_a_moved_object, suite_abilities().moves_objects, "stale") {
    /* A chain with garbage around each link, so that a collector that moves only for a reason has one. */
    for (int link = 0; link < 16; link++) {
        for (int i = 0; i < 200; i++) make(self, OTHER, gc_blob(100));
        object = make(self, OTHER, gc_array(1));
        gc_init(mutator, object, 0, gc_root_get(mutator, &self->roots[OBJECT]));
        gc_root_set(mutator, &self->roots[OBJECT], object);
    }
    gc_collect(mutator);
    if (gc_same(mutator, gc_root_get(mutator, &self->roots[OBJECT]), object)) gc_collect(mutator);
    gc_load(mutator, object, 0);
}

MISUSE_CASE(double_free, gc_needs_frees(), "stale") {
    gc_free(mutator, object);
    gc_free(mutator, object);
}

MISUSE_CASE(load_from_null, true, "null") {
    gc_load(mutator, gc_null(), 0);
}

MISUSE_CASE(store_into_an_integer, true, "immediate") {
    gc_store(mutator, gc_from_int(1234), 0, object);
}

MISUSE_CASE(load_past_the_end, true, "slot") {
    gc_load(mutator, object, 4);
}

MISUSE_CASE(store_into_plain_data, true, "slot") {
    gc_store(mutator, object, 2, object);
}

MISUSE_CASE(store_into_a_hole_in_a_map, true, "slot") {
    const gc_value record = make(self, OTHER, gc_record(3, 5));
    gc_store(mutator, record, 1, record);
}

MISUSE_CASE(copy_to_past_the_end, true, "slot") {
    gc_copy(mutator, object, 1, object, 0, 2);
}

MISUSE_CASE(copy_from_a_range_that_wraps, true, "slot") {
    gc_copy(mutator, object, 0, object, SIZE_MAX, 2);
}

MISUSE_CASE(data_of_a_slot, true, "gc_data") {
    gc_data(mutator, object, 1);
}

MISUSE_CASE(data_past_the_end, true, "gc_data") {
    gc_data(mutator, object, 5);
}

MISUSE_CASE(init_after_another_allocation, true, "gc_init") {
    make(self, OTHER, gc_array(1));
    gc_init(mutator, gc_root_get(mutator, &self->roots[OBJECT]), 0, gc_from_int(1));
}

MISUSE_CASE(init_after_a_poll, true, "gc_init") {
    gc_poll(mutator);
    gc_init(mutator, gc_root_get(mutator, &self->roots[OBJECT]), 0, gc_from_int(1));
}

MISUSE_CASE(init_after_a_collection, true, "gc_init") {
    gc_collect(mutator);
    gc_init(mutator, gc_root_get(mutator, &self->roots[OBJECT]), 0, gc_from_int(1));
}

MISUSE_CASE(init_of_a_filled_slot, true, "gc_init") {
    gc_init(mutator, object, 0, gc_from_int(1));
    gc_init(mutator, object, 0, gc_from_int(2));
}

MISUSE_CASE(frames_popped_out_of_order, true, "frame") {
    gc_frame inner;
    gc_root root;
    gc_frame_push(mutator, &inner, &root, 1);
    gc_frame_pop(mutator, &self->frame);
}

MISUSE_CASE(frame_popped_twice, true, "frame") {
    gc_frame_pop(mutator, &self->frame);
    gc_frame_pop(mutator, &self->frame);
}

MISUSE_CASE(frame_left_pushed_at_detach, true, "frame") {
    gc_mutator_detach(mutator);
}

MISUSE_CASE(unwinding_to_a_popped_frame, true, "has been popped") {
    const gc_frame_mark mark = gc_frames_save(mutator);
    gc_frame_pop(mutator, &self->frame);
    gc_frame_push(mutator, &self->frame, self->roots, ROOTS);
    gc_frames_unwind(mutator, mark);
}

MISUSE_CASE(unwinding_to_another_coroutine, true, "did not save") {
    const gc_frame_mark mark = gc_frames_save(mutator);
    gc_coroutine other;
    gc_coroutine_add(mutator, &other, NULL, 0);
    gc_coroutine_switch(mutator, &other);
    gc_frames_unwind(mutator, mark);
}

MISUSE_CASE(running_coroutine_removed, true, "running coroutine") {
    gc_coroutine other;
    gc_coroutine_add(mutator, &other, NULL, 0);
    gc_coroutine_switch(mutator, &other);
    gc_coroutine_remove(mutator, &other);
}

MISUSE_CASE(switch_to_a_removed_coroutine, true, "not added") {
    gc_coroutine other;
    gc_coroutine_add(mutator, &other, NULL, 0);
    gc_coroutine_remove(mutator, &other);
    gc_coroutine_switch(mutator, &other);
}

MISUSE_CASE(range_longer_than_its_array, true, "capacity") {
    gc_range range;
    gc_root roots[2];
    gc_range_add(mutator, &range, roots, 2);
    gc_range_resize(mutator, &range, 3);
}

MISUSE_CASE(root_past_the_length_of_its_range, true, "range's length") {
    gc_range range;
    gc_root roots[2];
    gc_range_add(mutator, &range, roots, 2);
    gc_range_resize(mutator, &range, 1);
    gc_root_set(mutator, &roots[1], object);
}

MISUSE_CASE(range_added_twice, true, "added twice") {
    gc_range range;
    gc_range_add(mutator, &range, NULL, 0);
    gc_range_add(mutator, &range, NULL, 0);
}

MISUSE_CASE(frame_too_wide, true, "frame") {
    gc_frame frame;
    gc_root roots[GC_FRAME_MAX_ROOTS + 1];
    gc_frame_push(mutator, &frame, roots, GC_FRAME_MAX_ROOTS + 1);
}

MISUSE_CASE(root_that_is_in_no_frame, true, "root") {
    gc_root loose = {0};
    gc_root_set(mutator, &loose, object);
}

MISUSE_CASE(globals_removed_that_were_never_added, true, "globals") {
    gc_globals globals = {0};
    gc_globals_remove(mutator, &globals);
}

MISUSE_CASE(store_of_a_word_that_is_no_value, true, "no value") {
    gc_store(mutator, object, 0, (gc_value){object.bits + 4});
}

MISUSE_CASE(mutator_used_after_detach, true, "gc_mutator_detach") {
    gc_frame_pop(mutator, &self->frame);
    gc_mutator_detach(mutator);
    gc_poll(mutator);
}

MISUSE_CASE(allocation_inside_a_free_walk, true, "free walk") {
    gc_free_walk_begin(mutator);
    make(self, OTHER, gc_array(1));
}
