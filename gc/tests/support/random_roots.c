/* The random mutator's calls, exceptions, ranges and coroutines. */
#include "random_program.h"

#include <setjmp.h>
#include <string.h>

enum { FRAME_WORDS = 6, DEEPEST_CALL = 12, OPERATIONS_PER_RESUME = 12, SHALLOW = 24, SMALL_CHANGE = 4 };

typedef struct handler {
    struct handler *outer;
    jmp_buf jump;
    mirror_mark mark;
    size_t depth;
} handler;

void add_ranges_and_coroutines(program *self) {
    for (size_t i = 0; i < RANDOM_RANGES; i++) mirror_range_add(self->heap, &self->ranges[i]);
    for (size_t i = 0; i < RANDOM_COROUTINES; i++)
        mirror_coroutine_add(self->heap, &self->coroutines[i].chain);
}

void remove_ranges_and_coroutines(program *self) {
    for (size_t i = 0; i < RANDOM_RANGES; i++) mirror_range_remove(self->heap, &self->ranges[i]);
    for (size_t i = 0; i < RANDOM_COROUTINES; i++)
        mirror_coroutine_remove(self->heap, &self->coroutines[i].chain);
}

/* A new one is held by nothing but the frame. */
static void return_a_value(program *self, gc_frame *frame, uint64_t map) {
    mirror *heap = self->heap;
    const size_t root = heap->root_count - 1;
    if (one_in(2)) accept_outcome(self, twin_object(mirror_try_new(heap, root, any_layout(self))));
    store_somewhere(heap, mirror_return(heap, frame, map, mirror_get(heap, root)));
}

void call_with_frame(program *self) {
    if (self->depth >= DEEPEST_CALL) return;
    mirror *heap = self->heap;
    const uint64_t map = suite_random(1 << FRAME_WORDS);
    const uintptr_t plain = any_reachable(heap).real.bits;
    gc_frame frame;
    gc_root roots[FRAME_WORDS];
    for (size_t i = 0; i < FRAME_WORDS; i++) roots[i].word = plain;
    mirror_push(heap, &frame, roots, map);
    self->depth++;
    run_until_return(self);
    self->depth--;
    if (self->plan.uses_everything && one_in(2))
        return_a_value(self, &frame, map);
    else
        mirror_pop(heap, &frame, map);
    for (size_t i = 0; i < FRAME_WORDS; i++)
        EXPECT_THAT(map >> i & 1 || roots[i].word == plain, "a word outside the frame's map has changed");
}

static void call_with_handler(program *self) {
    handler here = {.outer = self->handlers, .mark = mirror_save(self->heap), .depth = self->depth};
    self->handlers = &here;
    if (setjmp(here.jump))
        mirror_unwind(self->heap, here.mark);
    else
        call_with_frame(self);
    self->handlers = here.outer;
    self->depth = here.depth;
}

static void throw_to_a_handler(program *self) {
    handler *catcher = self->handlers;
    if (!catcher) return;
    while (catcher->outer && one_in(3)) catcher = catcher->outer;
    if (one_in(2)) mirror_unwind(self->heap, catcher->mark);
    longjmp(catcher->jump, 1);
}

static size_t any_new_length(const program *self, size_t length, size_t deepest) {
    const size_t most = self->plan.deep_stacks ? deepest : SHALLOW;
    const size_t raised = length + suite_random(2 * SMALL_CHANGE + 1);
    if (!one_in(6) && raised >= SMALL_CHANGE && raised <= most) return raised - SMALL_CHANGE;
    return most - suite_random((one_in(2) ? most : most / 4) + 1);
}

static void change_range(program *self, mirror_range *range) {
    mirror *heap = self->heap;
    if (one_in(40)) {
        mirror_range_remove(heap, range);
        mirror_range_add(heap, range);
    } else if (one_in(12)) {
        mirror_range_move(heap, range);
    } else {
        mirror_range_resize(heap, range, any_new_length(self, range->shelf.count, MIRROR_SHELF_ROOTS));
    }
}

static void change_depth(mirror *heap, random_coroutine *coroutine, size_t depth) {
    for (; coroutine->depth < depth; coroutine->depth++) {
        __typeof__(*coroutine->calls) *call = &coroutine->calls[coroutine->depth];
        call->before = mirror_save(heap);
        call->map = suite_random(1 << COROUTINE_FRAME_WORDS);
        mirror_push(heap, &call->frame, call->roots, call->map);
    }
    if (depth < coroutine->depth && one_in(2)) {
        /* As after a longjmp, when other calls have used the stack. */
        for (size_t i = depth; i < coroutine->depth; i++) {
            memset(&coroutine->calls[i].frame, 0xf0, sizeof coroutine->calls[i].frame);
            memset(coroutine->calls[i].roots, 0xf0, sizeof coroutine->calls[i].roots);
        }
        mirror_unwind(heap, coroutine->calls[depth].before);
        coroutine->depth = depth;
    }
    while (coroutine->depth > depth) {
        coroutine->depth--;
        mirror_pop(heap, &coroutine->calls[coroutine->depth].frame, coroutine->calls[coroutine->depth].map);
    }
}

static void resume_coroutines(program *self) {
    do {
        random_coroutine *coroutine = &self->coroutines[suite_random(RANDOM_COROUTINES)];
        if (&coroutine->chain == self->heap->running) break;
        if (one_in(16)) {
            mirror_coroutine_remove(self->heap, &coroutine->chain);
            mirror_coroutine_add(self->heap, &coroutine->chain);
            coroutine->depth = 0;
        }
        mirror_coroutine_switch(self->heap, &coroutine->chain);
        for (size_t i = 0; i < OPERATIONS_PER_RESUME; i++) {
            if (one_in(4))
                change_depth(self->heap, coroutine, any_new_length(self, coroutine->depth, COROUTINE_DEPTH));
            do_simple_operation(self);
        }
    } while (one_in(3));
    mirror_coroutine_switch(self->heap, NULL);
}

void use_roots(program *self) {
    const size_t percent = suite_random(100);
    if (percent < 50)
        change_range(self, &self->ranges[suite_random(RANDOM_RANGES)]);
    else if (percent < 65)
        resume_coroutines(self);
    else if (percent < 90)
        call_with_handler(self);
    else
        throw_to_a_handler(self);
}
