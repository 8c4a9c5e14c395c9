/* Leaving frames other than by popping each: jumps, and values that are returned past a pop. */
#include "../support/client.h"

#include <setjmp.h>
#include <string.h>

static void expect_objects(size_t count) {
    gc_collect(client.mutator);
    if (client_finds_all_garbage()) EXPECT_NUMBERS(gc_heap_census(client.heap).objects, ==, count);
}

static void number_into(gc_root *root, size_t number) {
    gc_root_set(client.mutator, root, client_new_numbered(CLIENT_SCRATCH, number));
    client_drop(CLIENT_SCRATCH);
}

static jmp_buf handler;

/* Each level also writes its caller's root, and shares an object that outlives the jump. */
__attribute__((noinline)) static void descend(gc_root *callers, size_t depth, bool jumps) {
    gc_frame frame;
    gc_root roots[3];
    gc_frame_push_mapped(client.mutator, &frame, roots, 5);
    gc_root_set(client.mutator, &roots[0], client_get(0));
    number_into(&roots[2], 0);
    number_into(callers, depth);
    if (depth) descend(&roots[2], depth - 1, jumps);
    if (jumps) longjmp(handler, 1);
    gc_frame_pop(client.mutator, &frame);
}

__attribute__((noinline)) static void overwrite_dead_stack(void) {
    char dead[128 * KIB];
    memset(dead, 0xd0, sizeof dead);
    __asm__ volatile("" : : "r"(dead) : "memory");
}

static void descend_and_catch(gc_frame_mark mark, gc_root *root, size_t depth) {
    if (!setjmp(handler)) descend(root, depth, true);
    overwrite_dead_stack();
    gc_frames_unwind(client.mutator, mark);
}

SUITE_CASE(a_jump_gives_up_frames_whose_memory_is_gone, EVERY_CHOICE) {
    client_open((gc_options){.heap_bytes = 4 * MIB});
    client_new_numbered(0, 42);
    gc_frame outer, inner;
    gc_root older, newer;
    gc_frame_push(client.mutator, &outer, &older, 1);
    const gc_frame_mark outer_mark = gc_frames_save(client.mutator);
    gc_frame_push(client.mutator, &inner, &newer, 1);
    const gc_frame_mark inner_mark = gc_frames_save(client.mutator);
    for (size_t depth = 0; depth < 600; depth = 2 * depth + 1) {
        descend(&newer, depth, false);
        descend_and_catch(inner_mark, &newer, depth);
        EXPECT_NUMBERS(client_number_of(gc_root_get(client.mutator, &newer)), ==, depth);
        expect_objects(2);
    }
    descend_and_catch(outer_mark, &older, 9);
    expect_objects(2);
    gc_frame_pop(client.mutator, &outer);
    expect_objects(1);
    EXPECT_NUMBERS(client_number_of(client_get(0)), ==, 42);
    client_drop(0);
    expect_objects(0);
}

__attribute__((noinline)) static gc_value make(size_t number, size_t depth) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(client.mutator, &frame, &root, 1);
    if (depth) return gc_frame_return(client.mutator, &frame, make(number, depth - 1));
    number_into(&root, number);
    return gc_frame_return(client.mutator, &frame, gc_root_get(client.mutator, &root));
}

SUITE_CASE(a_returned_value_outlives_its_frame_and_does_not_leak, EVERY_CHOICE) {
    client_open((gc_options){.heap_bytes = 2 * MIB});
    for (size_t i = 0; i < 100; i++) {
        make(0, 0);
        const gc_value made = make(i, i % 4);
        client_drop(0);
        client_set(0, made);
        client_churn(KIB);
        EXPECT_NUMBERS(client_number_of(client_get(0)), ==, i);
    }
    make(0, 1);
    expect_objects(1);
}

SUITE_CASE(an_ignored_result_does_not_crowd_out_the_next_object, DEFAULT_SETTINGS) {
    suite_only_if(client_finds_all_garbage());
    client_open((gc_options){.heap_bytes = 4 * MIB});
    for (size_t i = 0; i < 3; i++) {
        gc_frame frame;
        gc_root root;
        gc_frame_push(client.mutator, &frame, &root, 1);
        const gc_value made = gc_new(client.mutator, &root, gc_blob(5 * MIB / 2));
        EXPECT(!gc_is_null(gc_frame_return(client.mutator, &frame, made)));
    }
}
