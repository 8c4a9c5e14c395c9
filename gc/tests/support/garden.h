/* A random graph with its model, which one thread at a time tends. A thread's roots are its hands: each holds
 * a plant of the garden, or nothing. Every value that is read from the heap is held against the model. */
#ifndef GC_TESTS_GARDEN_H
#define GC_TESTS_GARDEN_H

#include "suite.h"

#include <gclab/gc.h>

enum { PLANT_EDGES = 6, HANDS = 8 };
/* A gardener's roots after its hands. */
enum { SHELF_ROOT = HANDS, SCRATCH_ROOT, OTHER_SCRATCH_ROOT, GARDENER_ROOTS };

typedef struct plant {
    struct plant *edges[PLANT_EDGES], *next;
    uint64_t id; /* 0 while it is unused */
    uint64_t last_walk;
    gc_value address; /* when born or last walked */
    uint32_t bytes, hash;
    uint16_t edge_count, edge_stride, id_word, last_word;
    bool has_hash;
} plant;

/* All its plants hang from its shelf, an array in the heap, or from its gardener's hands. */
typedef struct garden {
    plant *plants, *unused, **shelf;
    size_t capacity, shelf_slots, bytes, most_bytes;
    uint64_t next_id, walks;
} garden;

typedef struct gardener {
    gc_mutator *mutator;
    gc_root *roots;
    garden *garden;
    plant *hands[HANDS];
    uint64_t random_state;
    bool is_walking; /* and so at no safepoint; other threads read it */
} gardener;

static inline size_t gardener_random(gardener *self, size_t bound) {
    self->random_state = self->random_state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (size_t)((self->random_state >> 32) * bound >> 32);
}

static inline gc_value gardener_get(const gardener *self, size_t root) {
    return gc_root_get(self->mutator, &self->roots[root]);
}

static inline void gardener_set(const gardener *self, size_t root, gc_value value) {
    gc_root_set(self->mutator, &self->roots[root], value);
}

/* It may not run out of memory. */
gc_value gardener_new(gardener *self, size_t root, gc_layout layout);

/* The most that one of `capacity` plants keeps alive. */
size_t garden_most_bytes(size_t capacity);
/* Makes it the gardener's, with a shelf that has `more_slots` after its own. */
void garden_open(gardener *self, garden *opened, size_t number, size_t capacity, size_t more_slots);
void garden_close(gardener *self);

/* One random operation. */
void garden_tend(gardener *self);
void garden_empty_hands(gardener *self);
void garden_expect(const gardener *self, gc_value value, const plant *expected);
/* Holds the whole graph against the model, and forgets or frees what is dead. */
void garden_walk(gardener *self);

#endif
