/* eqv?, equal? and hashing. Nothing here allocates in the heap, so references stay as they are. */
#include "workloads/scheme/runtime/machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* As in Adams and Dybvig, "Efficient nondestructive equality checking for trees and graphs": long runs of
 * plain comparison, between short ones that remember what they have assumed equal. */
enum { PLAIN_STEPS = 1000, REMEMBERING_STEPS = 20, FIRST_CAPACITY = 64, MOST_HASHED_SLOTS = 64 };

typedef struct pending {
    gc_value a, b;
    size_t slot;
} pending;

/* An entry of a union-find forest, in a table by `object`. */
typedef struct class_link {
    gc_value object, parent;
} class_link;

typedef struct comparison {
    machine *vm;
    class_link *links;
    size_t link_count, capacity;
    ptrdiff_t steps; /* plain ones while it is positive */
    uint32_t random;
} comparison;

static bool have_same_data(machine *vm, gc_value a, gc_value b) {
    const size_t bytes = gc_size_of(vm->mutator, a);
    return bytes == gc_size_of(vm->mutator, b) &&
           memcmp(gc_data(vm->mutator, a, 0), gc_data(vm->mutator, b, 0), bytes) == 0;
}

bool numbers_are_equivalent(machine *vm, gc_value a, gc_value b) {
    const unsigned tag = gc_tag_of(vm->mutator, a);
    if ((tag != TAG_FLOAT && tag != TAG_RATIO) || gc_tag_of(vm->mutator, b) != tag) return false;
    return have_same_data(vm, a, b) ||
           (tag == TAG_FLOAT && isnan(*float_of(vm->mutator, a)) && isnan(*float_of(vm->mutator, b)));
}

static class_link *link_of(comparison *self, gc_value object) {
    for (size_t i = gc_hash(self->vm->mutator, object);; i++) {
        class_link *each = &self->links[i & (self->capacity - 1)];
        if (gc_is_null(each->object) || gc_same(self->vm->mutator, each->object, object)) return each;
    }
}

static void make_room_for_link(comparison *self) {
    if (2 * self->link_count < self->capacity) return;
    class_link *old = self->links;
    const size_t old_capacity = self->capacity;
    self->capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    self->links = calloc(self->capacity, sizeof *old);
    if (!self->links) out_of_memory(self->vm);
    for (size_t i = 0; old && i < old_capacity; i++)
        if (!gc_is_null(old[i].object)) *link_of(self, old[i].object) = old[i];
    free(old);
}

static gc_value class_of(comparison *self, gc_value object) {
    for (class_link *link; !gc_is_null((link = link_of(self, object))->object); object = link->parent) {
        const class_link *above = link_of(self, link->parent);
        if (!gc_is_null(above->object)) link->parent = above->parent;
    }
    return object;
}

static bool is_assumed_equal(comparison *self, gc_value a, gc_value b) {
    if (--self->steps >= 0) return false;
    make_room_for_link(self);
    a = class_of(self, a);
    b = class_of(self, b);
    if (gc_same(self->vm->mutator, a, b)) {
        self->steps = 0;
        return true;
    }
    *link_of(self, a) = (class_link){a, b};
    self->link_count++;
    if (self->steps < -REMEMBERING_STEPS)
        self->steps = ((self->random = self->random * 1664525 + 1013904223) >> 16) % PLAIN_STEPS;
    return false;
}

static bool are_equal(comparison *self, gc_value a, gc_value b) {
    static pending *stack;
    static size_t capacity;
    gc_mutator *mutator = self->vm->mutator;
    for (size_t depth = 0;;) {
        if (!gc_same(mutator, a, b)) {
            if (!gc_is_reference(a) || !gc_is_reference(b)) return false;
            const unsigned tag = gc_tag_of(mutator, a);
            if (tag != gc_tag_of(mutator, b)) return false;
            if (tag != TAG_PAIR && tag != TAG_VECTOR) {
                if (!(tag == TAG_STRING || tag == TAG_BYTES ? have_same_data(self->vm, a, b)
                                                            : numbers_are_equivalent(self->vm, a, b)))
                    return false;
            } else if (gc_slots_of(mutator, a) != gc_slots_of(mutator, b)) {
                return false;
            } else if (gc_slots_of(mutator, a) > 0 && !is_assumed_equal(self, a, b)) {
                if (depth == capacity) {
                    pending *larger =
                        reallocarray(stack, capacity = 2 * capacity + FIRST_CAPACITY, sizeof *stack);
                    if (!larger) out_of_memory(self->vm);
                    stack = larger;
                }
                stack[depth++] = (pending){a, b, 0};
            }
        }
        if (depth == 0) return true;
        pending *top = &stack[depth - 1];
        a = gc_load(mutator, top->a, top->slot);
        b = gc_load(mutator, top->b, top->slot);
        if (++top->slot == gc_slots_of(mutator, top->a)) depth--;
    }
}

PRIMITIVE(is_equal) {
    comparison state = {vm, .steps = PLAIN_STEPS};
    const bool result = are_equal(&state, ARGUMENT(0), ARGUMENT(1));
    if (state.links) free(state.links);
    return gc_from_bool(result);
}

/* It follows `*slots` slots at most. If `slots` is null, it agrees with eqv?. */
static uint32_t hash_of(machine *vm, gc_value value, int *slots) {
    const unsigned tag = gc_is_reference(value) ? gc_tag_of(vm->mutator, value) : 0;
    if (tag == TAG_FLOAT && isnan(*float_of(vm->mutator, value))) return tag;
    if (tag == TAG_FLOAT || tag == TAG_RATIO || (slots && (tag == TAG_STRING || tag == TAG_BYTES)))
        return hash_bytes(gc_data(vm->mutator, value, 0), gc_size_of(vm->mutator, value));
    if (!slots || (tag != TAG_PAIR && tag != TAG_VECTOR)) return gc_hash(vm->mutator, value);
    uint32_t hash = tag;
    for (size_t slot = 0; slot < gc_slots_of(vm->mutator, value) && --*slots > 0; slot++)
        hash = (hash << 5 | hash >> 27) * 0x9e3779b1U ^ hash_of(vm, gc_load(vm->mutator, value, slot), slots);
    return hash;
}

PRIMITIVE(eqv_hash) {
    return gc_from_int(hash_of(vm, ARGUMENT(0), NULL));
}
PRIMITIVE(equal_hash) {
    return gc_from_int(hash_of(vm, ARGUMENT(0), &(int){MOST_HASHED_SLOTS}));
}

const primitive equality_primitives[] = {
    {"equal?", 2, is_equal}, {"%eqv-hash", 1, eqv_hash}, {"%equal-hash", 1, equal_hash}, {0}};
