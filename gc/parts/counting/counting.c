#include "gc/parts/counting/counting.h"

#include "gc/parts/counting/cascade.h"
#include "gc/parts/counting/counted_weak.h"

enum {
    HALF_COUNT = 1 << 15,
    /* For references from roots, which the heap's size does not bound. */
    SPARE_SPILLS = 64,
};

bool gc_counting_open(gc_counting_heap *self) {
    gc_budget *budget = &self->base.heap.budget;
    self->spill_capacity = budget->most_bytes / GC_WORD_BYTES / HALF_COUNT + SPARE_SPILLS;
    self->spills = gc_budget_take_table(budget, self->spill_capacity * sizeof *self->spills);
    return self->spills != NULL;
}

/* A linear search will do: an object comes here once in 32,768 updates. */
static gc_spill *find_spill(gc_counting_heap *self, const gc_object *object) {
    for (size_t i = 0; i < self->spill_count; i++)
        if (self->spills[i].object == object) return &self->spills[i];
    return NULL;
}

/* An object that has the spare bit and no entry found the table full. Its count never reaches zero. */
static void spill_half(gc_counting_heap *self, gc_object *object) {
    if (!(object->header & GC_HEADER_SPARE) && self->spill_count < self->spill_capacity)
        self->spills[self->spill_count++] = (gc_spill){object, 0};
    gc_spill *spill = find_spill(self, object);
    if (spill) spill->halves++;
    object->header = (object->header | GC_HEADER_SPARE) + HALF_COUNT * GC_COUNT_ONE;
}

void gc_count_wrapped(gc_mutator *mutator, gc_object *object) {
    spill_half((gc_counting_heap *)mutator->base.heap, object);
}

void gc_counting_add_reference(gc_counting_heap *self, gc_object *object) {
    self->base.heap.work.count_updates++;
    object->header += GC_COUNT_ONE;
    if (object->header < GC_COUNT_ONE) spill_half(self, object);
}

void gc_counting_forget_object(gc_counting_heap *self, gc_object *object) {
    if (!(object->header & GC_HEADER_SPARE)) return;
    gc_spill *spill = find_spill(self, object);
    if (spill) *spill = self->spills[--self->spill_count];
    object->header ^= GC_HEADER_SPARE;
}

GC_OUT_OF_LINE static void take_back_half(gc_counting_heap *self, gc_object *object) {
    object->header += HALF_COUNT * GC_COUNT_ONE;
    gc_spill *spill = find_spill(self, object);
    if (spill && --spill->halves == 0) gc_counting_forget_object(self, object);
}

/* For an object whose header's count is zero. */
static inline bool is_dead(gc_counting_heap *self, gc_object *object) {
    if (GC_LIKELY(!(object->header & (GC_HEADER_SPARE | GC_HEADER_WATCHED)))) return true;
    if (!(object->header & GC_HEADER_SPARE)) return gc_counted_weak_let_die(self, object);
    take_back_half(self, object);
    return false;
}

void gc_counting_forget_reference(gc_counting_heap *self, gc_object *object) {
    self->base.heap.work.count_updates++;
    GC_ASSERT_HOT(object->header >= GC_COUNT_ONE);
    object->header -= GC_COUNT_ONE;
    if (object->header < GC_COUNT_ONE && (object->header & GC_HEADER_SPARE)) take_back_half(self, object);
}

static inline bool gc_cascade_drop(gc_cascade *state, gc_object *object) {
    GC_ASSERT_HOT(object->header >= GC_COUNT_ONE);
    object->header -= GC_COUNT_ONE;
    return object->header < GC_COUNT_ONE && is_dead((gc_counting_heap *)state->heap, object);
}

static inline void gc_cascade_free(gc_cascade *state, gc_object *object, uint64_t header) {
    if (GC_UNLIKELY(header & GC_HEADER_LARGE))
        gc_large_space_free(&state->heap->large, object);
    else
        gc_cell_space_free(&((gc_cell_heap *)state->heap)->cells, object);
}

/* A cascade becomes a pause once it is long. */
static inline void gc_cascade_weigh(gc_cascade *state, ptrdiff_t frees) {
    const bool was_untimed = state->untimed > 0;
    state->untimed -= frees;
    if (GC_UNLIKELY(was_untimed && state->untimed <= 0)) gc_pause_begin(state->heap, GC_CAUSE_CASCADE);
}

GC_INLINE void end_cascade(gc_mutator *mutator, const gc_cascade *state) {
    mutator->count_updates += state->updates;
    if (state->untimed <= 0) gc_pause_end(state->heap);
}

static void drop(gc_cascade *state, gc_value value) {
    if (gc_cascade_kills(state, value)) gc_cascade_from(state, gc_object_of(value));
}

/* A value may be the last reference to another key, so this loops where it might have recursed. */
GC_OUT_OF_LINE static void drop_cleared_values(gc_mutator *mutator, size_t updates, ptrdiff_t untimed) {
    gc_counting_heap *self = (gc_counting_heap *)mutator->base.heap;
    gc_cascade state = {.heap = &self->base.heap, .updates = updates, .untimed = untimed};
    for (gc_weak *fields; (fields = self->cleared);) {
        self->cleared = fields->next;
        const gc_value value = fields->value;
        fields->value = gc_null();
        gc_cascade_weigh(&state, 1);
        drop(&state, value);
        drop(&state, gc_weak_reference(&state.heap->weak, fields));
    }
    end_cascade(mutator, &state);
}

GC_FLATTEN void gc_count_reached_zero(gc_mutator *mutator, gc_object *object) {
    gc_cascade state = {.heap = mutator->base.heap, .untimed = GC_UNTIMED_FREES};
    gc_counting_heap *self = (gc_counting_heap *)state.heap;
    if (is_dead(self, object)) gc_cascade_from(&state, object);
    if (GC_UNLIKELY(self->cleared))
        drop_cleared_values(mutator, state.updates, state.untimed);
    else
        end_cascade(mutator, &state);
}

void gc_counting_gather_free_cells(gc_counting_heap *self) {
    gc_pause_begin(&self->base.heap, GC_CAUSE_SWEEP);
    gc_cell_space_begin_sweep(&self->base.cells);
    gc_cell_space_sweep(&self->base.cells, SIZE_MAX);
    gc_pause_end(&self->base.heap);
}

void gc_counting_add_work(const gc_heap *heap, gc_work *work) {
    gc_cell_heap_add_work(heap, work);
    GC_EACH_MUTATOR (mutator, heap) work->count_updates += ((const gc_mutator *)mutator)->count_updates;
}

void gc_counting_retire(gc_mutator *mutator) {
    gc_cell_heap_retire(mutator);
    mutator->base.heap->work.count_updates += mutator->count_updates;
    mutator->count_updates = 0;
}
