/* Snapshot marking and sweeping on a thread of its own, beside the program.
 *
 * Invariant: all that was reachable at the first handshake gets marked, or is in a barrier's log, by the
 * second. What is allocated between the two is black.
 *
 * The thread only marks and sweeps. All else is done by a mutator in a step, which is a pause, and there are
 * three in an ordinary cycle: one takes the snapshot, one ends the marking, and one takes over the swept
 * blocks. A mutator that outruns the thread takes more of them, and so does the thread's work for it. */
#include "gc/parts/concurrent/cycle.h"
#include "gc/parts/concurrent/head_start.h"

enum { STEP, MARK_STACK };

static const gc_setting settings[] = {
    [STEP] = {.name = "step",
              .kind = GC_SETTING_COUNT,
              .default_text = "2048",
              .minimum = 16,
              .maximum = 1e9,
              .meaning = "Work in one step that a mutator takes: a slot scanned counts 1, an object 4 and a "
                         "block swept 32"},
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    {0},
};

enum {
    POLL_BYTES = 256,
    /* A mutator comes by only once for each block, so one step each time may not keep up. */
    STEPS_IN_A_PAUSE = 8,
};

typedef struct concurrent {
    gc_cycle cycle;
    ptrdiff_t credit_bytes; /* a step is due when this is spent */
    size_t steps_in_pause;
    bool uses_thread; /* a cycle that only gc_collect_step has moved leaves it asleep */
} concurrent;

static gc_heap *heap_of(concurrent *self) {
    return &self->cycle.base.heap;
}

static void begin_pause(concurrent *self, gc_cause cause) {
    gc_pause_begin(heap_of(self), cause);
    gc_background_claim(&self->cycle.background);
    self->steps_in_pause = 0;
}

static void begin_step(concurrent *self) {
    gc_heap *heap = heap_of(self);
    const bool sweeps = self->cycle.phase == GC_CYCLE_SWEEPING;
    /* The end of a cycle may trim the side tables, or verify the heap. */
    if (sweeps && (gc_budget_resizes(&heap->budget) || heap->options.check)) gc_world_stop(heap);
    begin_pause(self, sweeps ? GC_CAUSE_SWEEP : GC_CAUSE_MARK_STEP);
}

/* What the thread cannot go on with, the mutators do: a step for each block that they allocate, at least. */
static void end_pause(concurrent *self) {
    const bool is_idle = self->cycle.phase == GC_CYCLE_IDLE;
    const bool thread_goes_on =
        self->uses_thread && self->cycle.background.has_thread && gc_cycle_has_background_work(&self->cycle);
    const bool falls_to_mutators = !is_idle && !thread_goes_on;
    if (is_idle) self->uses_thread = false;
    if (falls_to_mutators && self->credit_bytes > GC_CELL_BLOCK_BYTES)
        self->credit_bytes = GC_CELL_BLOCK_BYTES;
    heap_of(self)->work.multi_step_pauses += self->steps_in_pause > 1;
    gc_heap_set_work_due(heap_of(self), falls_to_mutators);
    gc_background_assign(&self->cycle.background, thread_goes_on);
    gc_background_release(&self->cycle.background);
    gc_pause_end(heap_of(self));
}

/* Credit is a share of the room as it was then, so it cannot be saved up. */
static void advance(concurrent *self) {
    const ptrdiff_t earned =
        (ptrdiff_t)gc_cycle_step(&self->cycle, (ptrdiff_t)gc_heap_setting(heap_of(self), STEP));
    self->credit_bytes = earned + (self->credit_bytes < 0 ? self->credit_bytes : 0);
    self->steps_in_pause++;
}

static void step(gc_heap *heap) {
    concurrent *self = (concurrent *)heap;
    begin_step(self);
    advance(self);
    end_pause(self);
}

static bool may_be_due(const concurrent *self) {
    return self->credit_bytes < 0 || gc_background_ran_dry(&self->cycle.background);
}

static void step_if_due(concurrent *self) {
    gc_cycle *cycle = &self->cycle;
    if (!may_be_due(self)) return;
    if (cycle->phase == GC_CYCLE_IDLE) {
        self->credit_bytes =
            (ptrdiff_t)gc_pacer_idle_credit(&cycle->pacer, gc_head_start_runway(&cycle->pacer));
        if (self->credit_bytes > 0) return;
    }
    begin_step(self);
    self->uses_thread = true;
    do advance(self);
    while (cycle->phase != GC_CYCLE_IDLE && self->credit_bytes < 0 &&
           (self->steps_in_pause < STEPS_IN_A_PAUSE ||
            gc_pacer_debt_outgrows_room(&cycle->pacer, self->credit_bytes)));
    end_pause(self);
    gc_world_resume(heap_of(self));
}

/* A poll counts as a little allocation, so a cycle ends even if the program allocates no more. */
static void poll(gc_heap *heap) {
    concurrent *self = (concurrent *)heap;
    self->credit_bytes -= POLL_BYTES;
    step_if_due(self);
}

static void finish_cycle(concurrent *self, gc_cause cause) {
    begin_pause(self, cause);
    do self->credit_bytes = (ptrdiff_t)gc_cycle_step(&self->cycle, PTRDIFF_MAX / 4);
    while (self->cycle.phase != GC_CYCLE_IDLE);
    self->steps_in_pause = SIZE_MAX;
    heap_of(self)->work.forced_collections += cause == GC_CAUSE_FORCED;
    end_pause(self);
}

/* A cycle under way keeps whatever died since it began, so a whole one has to follow it. */
static void collect(gc_heap *heap) {
    concurrent *self = (concurrent *)heap;
    if (self->cycle.phase != GC_CYCLE_IDLE) finish_cycle(self, GC_CAUSE_FULL);
    finish_cycle(self, GC_CAUSE_FULL);
}

static bool has_room_at_hand(const concurrent *self, gc_mutator *mutator, gc_layout layout) {
    const gc_cell_heap *base = &self->cycle.base;
    const size_t bytes = gc_layout_standard_bytes(layout),
                 available = gc_budget_available(&base->heap.budget);
    if (!gc_layout_is_small(layout))
        return available >= gc_large_space_bytes_for(&base->heap.large, layout.values, bytes);
    return available >= GC_CELL_BLOCK_BYTES ||
           gc_cell_space_has_block_for(&base->cells, gc_cell_class(&mutator->cells, bytes));
}

static gc_object *try_allocate(concurrent *self, gc_mutator *mutator, gc_layout layout,
                               gc_cell_search search) {
    gc_cell_space *cells = &self->cycle.base.cells;
    const size_t served_before = cells->served_bytes;
    gc_object *object = NULL;
    if (gc_layout_is_small(layout)) {
        object =
            gc_cell_space_allocate_further(cells, &mutator->cells, gc_layout_standard_bytes(layout), search);
    } else if (search == GC_CELLS_ANYWHERE || has_room_at_hand(self, mutator, layout)) {
        object = gc_cell_space_allocate_large(cells, layout);
        if (object && self->cycle.phase == GC_CYCLE_ROOTS) gc_large_of(object)->epoch--; /* white */
    }
    self->credit_bytes -= (ptrdiff_t)(cells->served_bytes - served_before);
    return object;
}

/* Borrowing and growing reach into what the thread works on, so in a cycle they wait for the baton. */
static gc_object *search_heap(concurrent *self, gc_mutator *mutator, gc_layout layout) {
    if (self->cycle.phase == GC_CYCLE_IDLE) return try_allocate(self, mutator, layout, GC_CELLS_ANYWHERE);
    begin_step(self);
    gc_sweeper_hand_over(&self->cycle.sweeper, &self->cycle.base.cells, 0);
    gc_object *object = try_allocate(self, mutator, layout, GC_CELLS_ANYWHERE);
    end_pause(self);
    return object;
}

GC_OUT_OF_LINE static gc_object *allocate_in_need(concurrent *self, gc_mutator *mutator, gc_layout layout) {
    gc_object *object = NULL;
    if (self->cycle.phase == GC_CYCLE_SWEEPING) {
        begin_step(self);
        do advance(self);
        while (self->cycle.phase == GC_CYCLE_SWEEPING && !has_room_at_hand(self, mutator, layout));
        end_pause(self);
        object = try_allocate(self, mutator, layout, GC_CELLS_AT_HAND);
    }
    if (!object) object = search_heap(self, mutator, layout);
    for (bool was_whole = false; !object && !was_whole; object = search_heap(self, mutator, layout)) {
        was_whole = self->cycle.phase == GC_CYCLE_IDLE;
        finish_cycle(self, GC_CAUSE_FORCED);
    }
    return object;
}

static gc_object *allocate(gc_mutator *mutator, gc_layout layout) {
    concurrent *self = (concurrent *)gc_heap_of(mutator);
    if (!gc_layout_is_small(layout)) gc_pacer_note_large(&self->cycle.pacer, gc_layout_bytes(layout));
    step_if_due(self);
    gc_object *object = try_allocate(self, mutator, layout, GC_CELLS_AT_HAND);
    return GC_LIKELY(object) ? object : allocate_in_need(self, mutator, layout);
}

/* A lone mutator shares the blocks at hand with nobody, and taking a lock waits for all its recent stores. */
GC_OUT_OF_LINE static gc_object *allocate_from_next_block(gc_mutator *mutator, size_t bytes) {
    gc_heap *heap = gc_heap_of(mutator);
    concurrent *self = (concurrent *)heap;
    const gc_layout layout = gc_blob(bytes - GC_WORD_BYTES);
    const bool needs_no_lock = heap->options.max_mutators == 1 && !may_be_due(self);
    gc_object *object = needs_no_lock ? try_allocate(self, mutator, layout, GC_CELLS_AT_HAND) : NULL;
    if (object) return object;
    gc_heap_lock(heap, &mutator->base);
    object = allocate(mutator, layout);
    gc_heap_unlock(heap);
    return object;
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_cycle *cycle = (gc_cycle *)gc_heap_of(mutator);
    gc_safepoint(&mutator->base);
    gc_object *object = gc_background_ran_dry(&cycle->background)
                            ? NULL
                            : gc_cell_space_allocate_held(&cycle->base.cells, &mutator->cells, bytes);
    return GC_LIKELY(object) ? object : allocate_from_next_block(mutator, bytes);
}

static bool start(gc_heap *heap) {
    return gc_cycle_open((gc_cycle *)heap, gc_heap_setting(heap, MARK_STACK));
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "concurrent",
            .summary = "Snapshot marking and sweeping on a thread of its own",
            .abilities = {.reclaims_cycles = true,
                          .incremental = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true,
                          .several_mutators = true,
                          .concurrent = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(concurrent),
    .mutator_bytes = sizeof(gc_logging_mutator),
    .start = start,
    .stop = gc_cycle_close,
    .attach = gc_cycle_attach,
    .detach = gc_cycle_detach,
    .retire = gc_cell_heap_retire,
    .allocate_large = allocate,
    .collect = collect,
    .step = step,
    .poll = poll,
    .holds = gc_cell_heap_holds,
    .count = gc_cycle_count,
    .add_work = gc_cycle_add_work,
};
