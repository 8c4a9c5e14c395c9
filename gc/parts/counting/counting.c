#include "gc/parts/counting/counting.h"

#include "gc/parts/counting/cascade.h"
#include "gc/parts/counting/counted_weak.h"
#include "gc/parts/counting/recent_dead.h"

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
    if (&object->header != &mutator->nobody) spill_half((gc_counting_heap *)mutator->base.heap, object);
}

GC_OUT_OF_LINE static void apply_increments(gc_mutator *mutator) {
    gc_object *nobody = (gc_object *)&mutator->nobody;
    for (size_t i = 0; i < GC_WAITING_INCREMENTS; i++) {
        if (mutator->waiting[i] != nobody) gc_header_count_up(mutator, mutator->waiting[i]);
        mutator->waiting[i] = nobody;
    }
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

/* Most cascades are short. One that goes on becomes a pause, and then a loop of its own finishes it. */
typedef struct immediate_cascade {
    gc_cascade base;
    gc_mutator *mutator;
    ptrdiff_t untimed; /* frees, until it becomes a pause */
    bool is_long;      /* a constant in each loop. No increment waits, and the dead go to the cell space. */
    gc_cell_cursor dead_cells; /* which have yet to go there */
} immediate_cascade;

static inline gc_counting_heap *heap_of(gc_mutator *mutator) {
    return (gc_counting_heap *)mutator->base.heap;
}

static inline gc_object *gc_cascade_pass(gc_cascade *cascade, gc_object *object) {
    (void)cascade;
    return object;
}

/* Most of the dead are not written to, so their cache lines stay clean. */
static inline bool gc_cascade_drop(gc_cascade *cascade, gc_object *object) {
    const immediate_cascade *state = (immediate_cascade *)cascade;
    const uint64_t header = object->header;
    GC_ASSERT_HOT(header >= GC_COUNT_ONE);
    if (header >= 2 * GC_COUNT_ONE) {
        object->header = header - GC_COUNT_ONE;
        return false;
    }
    if (!state->is_long && GC_UNLIKELY(gc_cancel_increment(state->mutator, object))) return false;
    if (GC_LIKELY(!(header & (GC_HEADER_SPARE | GC_HEADER_WATCHED)))) return true;
    object->header = header - GC_COUNT_ONE;
    return is_dead(heap_of(state->mutator), object);
}

GC_INLINE void free_dead_cells(const immediate_cascade *state) {
    gc_cell_space_free_cells(&heap_of(state->mutator)->base.cells, state->dead_cells);
}

/* Neighbours often die together, and then cost the cell space one update between them. */
GC_INLINE void add_dead_cell(immediate_cascade *state, gc_object *object) {
    char *stretch = (char *)object - (uintptr_t)object % GC_STRETCH_BYTES;
    if (stretch != state->dead_cells.stretch) {
        free_dead_cells(state);
        state->dead_cells = (gc_cell_cursor){.stretch = stretch};
    }
    state->dead_cells.free |= gc_bit((uintptr_t)object / GC_WORD_BYTES);
}

static inline void gc_cascade_free(gc_cascade *cascade, gc_object *object, uint64_t header) {
    immediate_cascade *state = (immediate_cascade *)cascade;
    if (GC_UNLIKELY(header & GC_HEADER_LARGE))
        gc_large_space_free(&state->mutator->base.heap->large, object);
    else if (state->is_long)
        add_dead_cell(state, object);
    else if (!gc_recent_dead_push(state->mutator, object, header))
        gc_cell_space_free(&heap_of(state->mutator)->base.cells, object);
}

static inline void gc_cascade_weigh(gc_cascade *cascade, ptrdiff_t frees) {
    immediate_cascade *state = (immediate_cascade *)cascade;
    if (state->is_long) return;
    state->untimed -= frees;
    if (GC_UNLIKELY(state->untimed <= 0) && state->untimed + frees > 0)
        gc_pause_begin(state->mutator->base.heap, GC_CAUSE_CASCADE);
}

GC_INLINE void end_cascade(const immediate_cascade *state) {
    state->mutator->decrements += state->base.updates;
    if (state->untimed <= 0) gc_pause_end(state->mutator->base.heap);
}

/* A value may be the last reference to another key, so this loops where it might have recursed. */
GC_OUT_OF_LINE static void drop_cleared_values(gc_mutator *mutator, size_t updates, ptrdiff_t untimed) {
    gc_counting_heap *self = heap_of(mutator);
    gc_object *stack[GC_CASCADE_STACK];
    immediate_cascade state = {{.stack = stack, .updates = updates}, mutator, untimed};
    for (gc_weak *fields; (fields = self->cleared);) {
        self->cleared = fields->next;
        const gc_value value = fields->value;
        fields->value = gc_null();
        gc_cascade_weigh(&state.base, 1);
        const gc_value ephemeron = gc_weak_reference(&self->base.heap.weak, fields);
        gc_cascade_from(&state.base, gc_cascade_lose(&state.base, value));
        gc_cascade_from(&state.base, gc_cascade_lose(&state.base, ephemeron));
    }
    end_cascade(&state);
}

/* Returns the updates of the whole cascade. */
GC_FLATTEN static size_t finish_long_cascade(gc_mutator *mutator, gc_cascade so_far, gc_object *dead) {
    immediate_cascade state = {
        {so_far.stack, so_far.stacked, so_far.listed, so_far.updates}, mutator, .is_long = true};
    apply_increments(mutator);
    gc_cascade_from(&state.base, dead);
    free_dead_cells(&state);
    return state.base.updates;
}

GC_FLATTEN static void cascade_from(gc_mutator *mutator, gc_object *object) {
    gc_object *stack[GC_CASCADE_STACK];
    immediate_cascade state = {{.stack = stack}, mutator, GC_UNTIMED_FREES};
    gc_object *dead = is_dead(heap_of(mutator), object) ? object : NULL;
    while (dead && state.untimed > 0) dead = gc_cascade_step(&state.base, dead);
    if (GC_UNLIKELY(dead)) state.base.updates = finish_long_cascade(mutator, state.base, dead);
    if (GC_UNLIKELY(heap_of(mutator)->cleared))
        drop_cleared_values(mutator, state.base.updates, state.untimed);
    else
        end_cascade(&state);
}

/* An object that refers to nothing needs no cascade. */
void gc_count_reached_zero(gc_mutator *mutator, gc_object *object) {
    enum { UNUSUAL = GC_HEADER_MAPPED | GC_HEADER_LARGE | GC_HEADER_SPARE | GC_HEADER_WATCHED };
    const uint64_t header = object->header;
    if (gc_cancel_increment(mutator, object)) {
        object->header = header + GC_COUNT_ONE;
        return;
    }
    if (GC_LIKELY(!(header & UNUSUAL))) {
        size_t slots = gc_header_shape(header);
        while (slots && !gc_is_reference(object->words[slots - 1])) slots--;
        if (!slots && gc_recent_dead_push(mutator, object, header)) return;
    }
    cascade_from(mutator, object);
}

void gc_counting_gather_free_cells(gc_counting_heap *self) {
    gc_pause_begin(&self->base.heap, GC_CAUSE_SWEEP);
    gc_recent_dead_free(&self->base);
    gc_cell_space_begin_sweep(&self->base.cells);
    gc_cell_space_sweep(&self->base.cells, SIZE_MAX);
    gc_pause_end(&self->base.heap);
}

static uint64_t updates_of(const gc_mutator *mutator) {
    return mutator->increments + mutator->decrements;
}

void gc_counting_add_work(const gc_heap *heap, gc_work *work) {
    gc_cell_heap_add_work(heap, work);
    GC_EACH_MUTATOR (mutator, heap) work->count_updates += updates_of((const gc_mutator *)mutator);
}

bool gc_counting_attach(gc_mutator *mutator) {
    for (size_t i = 0; i < GC_WAITING_INCREMENTS; i++) mutator->waiting[i] = (gc_object *)&mutator->nobody;
    return gc_cell_heap_attach(mutator);
}

void gc_counting_retire(gc_mutator *mutator) {
    apply_increments(mutator);
    gc_recent_dead_free(&heap_of(mutator)->base);
    gc_cell_heap_retire(mutator);
    mutator->base.heap->work.count_updates += updates_of(mutator);
    mutator->increments = mutator->decrements = 0;
}
