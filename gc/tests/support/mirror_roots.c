/* The mirror's frames, ranges and coroutines. */
#include "mirror_parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t mirror_all_roots(const mirror *self) {
    size_t count = self->root_count;
    for (const mirror_shelf *shelf = self->shelves; shelf; shelf = shelf->next) count += shelf->count;
    return count;
}

mirror_root *mirror_root_numbered(mirror *self, size_t root) {
    if (root < self->root_count) return &self->roots[root];
    root -= self->root_count;
    mirror_shelf *shelf = self->shelves;
    for (; shelf && root >= shelf->count; shelf = shelf->next) root -= shelf->count;
    EXPECT(shelf);
    return &shelf->roots[root];
}

twin mirror_get(mirror *self, size_t root) {
    const mirror_root *place = mirror_root_numbered(self, root);
    const twin value = {gc_root_get(self->mutator, place->real), place->model};
    EXPECT_THAT(twin_is_alike(value), "root %zu has changed, to %#" PRIxPTR, root, value.real.bits);
    return value;
}

void mirror_set(mirror *self, size_t root, twin value) {
    mirror_root *place = mirror_root_numbered(self, root);
    gc_root_set(self->mutator, place->real, value.real);
    place->model = value.model;
}

/* Frames go to the running coroutine, if there is one. */
static size_t *frame_root_count(mirror *self) {
    return self->running ? &self->running->shelf.count : &self->root_count;
}

void mirror_push(mirror *self, gc_frame *frame, gc_root *roots, uint64_t map) {
    if ((map & (map + 1)) == 0)
        gc_frame_push(self->mutator, frame, roots, (size_t)__builtin_popcountll(map));
    else
        gc_frame_push_mapped(self->mutator, frame, roots, map);
    mirror_root *places = self->running ? self->running->shelf.roots : self->roots;
    for (size_t *count = frame_root_count(self); map; map &= map - 1) {
        gc_root *root = &roots[__builtin_ctzll(map)];
        EXPECT_NUMBERS(*count, <, self->running ? (size_t)MIRROR_SHELF_ROOTS : MIRROR_MAX_ROOTS);
        EXPECT(gc_is_null(gc_root_get(self->mutator, root)));
        places[(*count)++] = (mirror_root){.real = root};
    }
}

void mirror_pop(mirror *self, gc_frame *frame, uint64_t map) {
    gc_frame_pop(self->mutator, frame);
    *frame_root_count(self) -= (size_t)__builtin_popcountll(map);
}

twin mirror_return(mirror *self, gc_frame *frame, uint64_t map, twin value) {
    value.real = gc_frame_return(self->mutator, frame, value.real);
    *frame_root_count(self) -= (size_t)__builtin_popcountll(map);
    if (suite_abilities().counts_references) self->returned = value.model;
    EXPECT(twin_is_alike(value));
    return value;
}

mirror_mark mirror_save(mirror *self) {
    return (mirror_mark){gc_frames_save(self->mutator), *frame_root_count(self)};
}

void mirror_unwind(mirror *self, mirror_mark mark) {
    gc_frames_unwind(self->mutator, mark.real);
    *frame_root_count(self) = mark.root_count;
}

static void add_shelf(mirror *self, mirror_shelf *shelf) {
    *shelf =
        (mirror_shelf){.next = self->shelves, .roots = malloc(MIRROR_SHELF_ROOTS * sizeof *shelf->roots)};
    EXPECT(shelf->roots);
    self->shelves = shelf;
}

static void remove_shelf(mirror *self, const mirror_shelf *shelf) {
    mirror_shelf **link = &self->shelves;
    while (*link != shelf) link = &(*link)->next;
    *link = shelf->next;
    free(shelf->roots);
}

/* Off the stack, and full of what would crash a collector that read past the length. */
static gc_root *new_storage(void) {
    gc_root *storage = malloc(MIRROR_SHELF_ROOTS * sizeof *storage);
    EXPECT(storage);
    memset(storage, 0xf0, MIRROR_SHELF_ROOTS * sizeof *storage);
    return storage;
}

void mirror_range_add(mirror *self, mirror_range *range) {
    range->storage = new_storage();
    gc_range_add(self->mutator, &range->real, range->storage, MIRROR_SHELF_ROOTS);
    add_shelf(self, &range->shelf);
}

void mirror_range_resize(mirror *self, mirror_range *range, size_t length) {
    gc_range_resize(self->mutator, &range->real, length);
    EXPECT_NUMBERS(gc_range_length(self->mutator, &range->real), ==, length);
    for (size_t i = range->shelf.count; i < length; i++)
        range->shelf.roots[i] = (mirror_root){.real = &range->storage[i]};
    range->shelf.count = length;
}

void mirror_range_move(mirror *self, mirror_range *range) {
    gc_root *storage = new_storage();
    memcpy(storage, range->storage, range->shelf.count * sizeof *storage);
    free(range->storage);
    range->storage = storage;
    gc_range_move(self->mutator, &range->real, storage, MIRROR_SHELF_ROOTS);
    for (size_t i = 0; i < range->shelf.count; i++) range->shelf.roots[i].real = &storage[i];
}

void mirror_range_remove(mirror *self, mirror_range *range) {
    gc_range_remove(self->mutator, &range->real);
    free(range->storage);
    remove_shelf(self, &range->shelf);
}

void mirror_coroutine_add(mirror *self, mirror_coroutine *coroutine) {
    gc_coroutine_add(self->mutator, &coroutine->real, NULL, 0);
    add_shelf(self, &coroutine->shelf);
}

void mirror_coroutine_switch(mirror *self, mirror_coroutine *to) {
    gc_coroutine_switch(self->mutator, to ? &to->real : NULL);
    self->running = to;
}

void mirror_coroutine_remove(mirror *self, mirror_coroutine *coroutine) {
    gc_coroutine_remove(self->mutator, &coroutine->real);
    remove_shelf(self, &coroutine->shelf);
}
