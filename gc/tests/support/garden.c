#include "garden.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PLANT_TAG = 9, BYTES_FOR_EACH_PLANT = 128, LARGE_WORDS = 1100, ID_SHIFT = 48 };

__attribute__((noinline)) gc_value gardener_new(gardener *self, size_t root, gc_layout layout) {
    const gc_value object = gc_new(self->mutator, &self->roots[root], layout);
    EXPECT_THAT(!gc_is_null(object), "%zu bytes were refused", gc_layout_bytes(layout));
    return object;
}

size_t garden_most_bytes(size_t capacity) {
    return capacity * BYTES_FOR_EACH_PLANT + (size_t)2 * LARGE_WORDS * GC_WORD_BYTES;
}

void garden_open(gardener *self, garden *opened, size_t number, size_t capacity, size_t more_slots) {
    *opened = (garden){
        .plants = calloc(capacity, sizeof(plant)),
        .shelf = calloc(capacity / 4, sizeof(plant *)),
        .capacity = capacity,
        .shelf_slots = capacity / 4,
        .most_bytes = capacity * BYTES_FOR_EACH_PLANT,
        .next_id = (uint64_t)(number + 1) << ID_SHIFT,
    };
    EXPECT(opened->plants && opened->shelf);
    self->garden = opened;
    gardener_new(self, SHELF_ROOT, gc_array(opened->shelf_slots + more_slots));
}

static uint64_t *word_of(const gardener *self, gc_value object, size_t word) {
    return gc_data(self->mutator, object, word);
}

__attribute__((noinline)) void garden_expect(const gardener *self, gc_value value, const plant *expected) {
    if (!expected) {
        EXPECT_THAT(gc_is_null(value), "an empty slot or root holds %#" PRIxPTR, value.bits);
        return;
    }
    EXPECT_THAT(gc_is_reference(value) && *word_of(self, value, expected->id_word) == expected->id &&
                    *word_of(self, value, expected->last_word) == ~expected->id,
                "object %#" PRIx64 " is not at %#" PRIxPTR, expected->id, value.bits);
}

static gc_value in_hand(const gardener *self, size_t hand) {
    const gc_value value = gardener_get(self, hand);
    garden_expect(self, value, self->hands[hand]);
    return value;
}

static void reach(const gardener *self, gc_value value, plant *expected, plant **to_visit) {
    garden_expect(self, value, expected);
    if (!expected) return;
    if (expected->last_walk == self->garden->walks) {
        EXPECT_THAT(value.bits == expected->address.bits, "object %#" PRIx64 " is in two places",
                    expected->id);
        return;
    }
    expected->last_walk = self->garden->walks;
    expected->address = value;
    expected->next = *to_visit;
    *to_visit = expected;
}

static void sweep(const gardener *self) {
    garden *own = self->garden;
    own->unused = NULL;
    for (plant *each = own->plants; each < own->plants + own->capacity; each++) {
        if (each->last_walk == own->walks) continue;
        if (each->id) {
            gc_free(self->mutator, each->address);
            own->bytes -= each->bytes;
        }
        each->id = 0;
        each->next = own->unused;
        own->unused = each;
    }
}

void garden_walk(gardener *self) {
    garden *own = self->garden;
    __atomic_store_n(&self->is_walking, true, __ATOMIC_RELAXED);
    own->walks++;
    plant *to_visit = NULL;
    for (size_t hand = 0; hand < HANDS; hand++)
        reach(self, gardener_get(self, hand), self->hands[hand], &to_visit);
    const gc_value shelf = gardener_get(self, SHELF_ROOT);
    for (size_t slot = 0; slot < own->shelf_slots; slot++)
        reach(self, gc_load(self->mutator, shelf, slot), own->shelf[slot], &to_visit);
    while (to_visit) {
        const plant *from = to_visit;
        to_visit = from->next;
        for (size_t edge = 0; edge < from->edge_count; edge++)
            reach(self, gc_load(self->mutator, from->address, edge * from->edge_stride), from->edges[edge],
                  &to_visit);
    }
    __atomic_store_n(&self->is_walking, false, __ATOMIC_RELAXED);
    sweep(self);
}

__attribute__((noinline)) static void store(const gardener *self, gc_value object, size_t slot,
                                            gc_value value) {
    gc_store(self->mutator, object, slot, value);
}

void garden_empty_hands(gardener *self) {
    for (size_t hand = 0; hand < HANDS; hand++) {
        gardener_set(self, hand, gc_null());
        self->hands[hand] = NULL;
    }
}

/* Empties one in `spacing` of the shelf's slots. */
static void prune(gardener *self, size_t spacing) {
    garden *own = self->garden;
    for (size_t slot = gardener_random(self, spacing); slot < own->shelf_slots; slot += spacing) {
        store(self, gardener_get(self, SHELF_ROOT), slot, gc_null());
        own->shelf[slot] = NULL;
    }
    garden_empty_hands(self);
    garden_walk(self);
}

static bool has_room(const garden *own) {
    size_t unused = 0;
    for (const plant *each = own->unused; each; each = each->next) unused++;
    return unused >= own->capacity / 4 && own->bytes <= own->most_bytes / 4 * 3;
}

void garden_close(gardener *self) {
    garden_walk(self);
    prune(self, 1);
    EXPECT_NUMBERS(self->garden->bytes, ==, 0);
    gc_free(self->mutator, gardener_get(self, SHELF_ROOT));
    gardener_set(self, SHELF_ROOT, gc_null());
    free(self->garden->plants);
    free(self->garden->shelf);
    self->garden = NULL;
}

/* Now and then a record with scattered slots, a long object, or a large one. */
static gc_layout choose_shape(gardener *self, plant *made) {
    const size_t kind = gardener_random(self, 1024), edges = gardener_random(self, PLANT_EDGES + 1);
    made->edge_count = (uint16_t)edges;
    if (kind >= 896 && edges >= 2) {
        made->edge_stride = 2;
        made->id_word = 1;
        made->last_word = (uint16_t)(2 * edges - 1);
        return gc_record(2 * edges, UINT64_MAX / 3 >> (64 - 2 * edges));
    }
    const size_t words = kind == 0 ? LARGE_WORDS : kind < 16 ? gardener_random(self, 300) : kind % 4;
    made->edge_stride = (uint16_t)(edges && kind < 16 ? 1 + words / edges : 1);
    made->id_word = (uint16_t)(edges * made->edge_stride);
    made->last_word = (uint16_t)(made->id_word + 1 + (made->edge_stride > 1 ? 0 : words));
    return gc_mixed(made->id_word, (size_t)(made->last_word + 1 - made->id_word) * GC_WORD_BYTES);
}

static void sow(gardener *self, size_t hand, size_t other) {
    garden *own = self->garden;
    if (!own->unused || own->bytes > own->most_bytes) {
        garden_walk(self);
        for (size_t spacing = 4; !has_room(own); spacing /= 2) prune(self, spacing);
    }
    plant *made = own->unused;
    own->unused = made->next;
    *made = (plant){.id = own->next_id++};
    const gc_layout layout = gc_tagged(choose_shape(self, made), PLANT_TAG);
    made->bytes = (uint32_t)gc_layout_standard_bytes(layout);
    own->bytes += made->bytes;
    made->address = gardener_new(self, hand, layout);
    EXPECT_NUMBERS(
        *word_of(self, made->address, made->id_word) | *word_of(self, made->address, made->last_word), ==, 0);
    *word_of(self, made->address, made->id_word) = made->id;
    *word_of(self, made->address, made->last_word) = ~made->id;
    self->hands[hand] = made;
    if (!made->edge_count) return;
    gc_init(self->mutator, made->address, 0, in_hand(self, other));
    made->edges[0] = self->hands[other];
}

typedef struct place {
    gc_value object;
    size_t slot;
    plant **model;
} place;

/* A slot of what the hand holds, or else of the shelf. */
static place choose_place(gardener *self, size_t hand) {
    plant *owner = self->hands[hand];
    if (!owner || !owner->edge_count || gardener_random(self, 3) == 0) {
        const size_t slot = gardener_random(self, self->garden->shelf_slots);
        return (place){gardener_get(self, SHELF_ROOT), slot, &self->garden->shelf[slot]};
    }
    const size_t edge = gardener_random(self, owner->edge_count);
    return (place){in_hand(self, hand), edge * owner->edge_stride, &owner->edges[edge]};
}

/* Moving an edge leaves the hand with what may be the only reference, which is what a marker can miss. */
static void take(gardener *self, size_t hand, place from, bool moves) {
    const gc_value value = gc_load(self->mutator, from.object, from.slot);
    garden_expect(self, value, *from.model);
    if (!*from.model) return;
    gardener_set(self, SCRATCH_ROOT, from.object);
    gardener_set(self, hand, value);
    self->hands[hand] = *from.model;
    if (moves) {
        store(self, from.object, from.slot, gc_null());
        *from.model = NULL;
    }
    gardener_set(self, SCRATCH_ROOT, gc_null());
}

static void put(gardener *self, size_t hand, place to) {
    const gc_value value = in_hand(self, hand), old = gc_load(self->mutator, to.object, to.slot);
    garden_expect(self, old, *to.model);
    const size_t way = gardener_random(self, 16);
    if (way == 0) {
        gc_store_release(self->mutator, to.object, to.slot, value);
    } else if (way == 1) {
        EXPECT(!gc_compare_and_swap(self->mutator, to.object, to.slot, gc_from_int(1), value));
        EXPECT(gc_compare_and_swap(self->mutator, to.object, to.slot, old, value));
    } else {
        store(self, to.object, to.slot, value);
    }
    *to.model = self->hands[hand];
}

static void copy_on_shelf(gardener *self) {
    enum { COUNT = 4 };
    garden *own = self->garden;
    const size_t to = gardener_random(self, own->shelf_slots - COUNT);
    const size_t from = gardener_random(self, own->shelf_slots - COUNT);
    const gc_value shelf = gardener_get(self, SHELF_ROOT);
    gc_copy(self->mutator, shelf, to, shelf, from, COUNT);
    __builtin_memmove(own->shelf + to, own->shelf + from, COUNT * sizeof(plant *));
    garden_expect(self, gc_load(self->mutator, shelf, to), own->shelf[to]);
}

static void identify(gardener *self, size_t hand) {
    const gc_value object = in_hand(self, hand);
    plant *held = self->hands[hand];
    if (!held) return;
    const uint32_t hash = gc_hash(self->mutator, object);
    if (held->has_hash) EXPECT_NUMBERS(hash, ==, held->hash);
    held->hash = hash;
    held->has_hash = true;
    EXPECT(gc_has_tag(self->mutator, object, PLANT_TAG));
    EXPECT_NUMBERS(gc_size_of(self->mutator, object), ==, held->bytes - GC_WORD_BYTES);
}

void garden_tend(gardener *self) {
    const size_t choice = gardener_random(self, (size_t)64 * HANDS * HANDS);
    const size_t kind = choice / HANDS / HANDS, hand = choice % HANDS, other = choice / HANDS % HANDS;
    if (kind < 20)
        sow(self, hand, other);
    else if (kind < 40)
        take(self, hand, choose_place(self, other), kind < 23);
    else if (kind < 61)
        put(self, hand, choose_place(self, other));
    else if (kind < 62)
        copy_on_shelf(self);
    else
        identify(self, hand);
}
