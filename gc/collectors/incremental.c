/* Tri-color marking and sweeping in bounded steps, between which the program runs.
 *
 * Objects allocated while marking are born black. The barrier keeps the marker from missing the others:
 *
 *   barrier    shades           invariant                                  roots are scanned
 *   snapshot   the old value    all that was reachable at the start        once, at the start
 *                               gets marked
 *   update     the new value    no black object points to a white one      until a scan finds nothing white
 *
 * A deep stack takes several steps to scan. Until that is done no object is black, new ones included, so only
 * writes to the roots already scanned need a barrier. Marking, and the snapshot, start when it is.
 */
#include "gc/parts/roots/seals.h"
#include "gc/parts/scheduling/pacer.h"
#include "gc/parts/tracing/marker_tracer.h"

enum { BARRIER, STEP, MARK_STACK };

static const gc_setting settings[] = {
    [BARRIER] = {.name = "barrier",
                 .kind = GC_SETTING_CHOICE,
                 .default_text = GC_SHADES_NEW_VALUE ? "update" : "snapshot",
                 .choices = "snapshot|update",
                 .selects_build = true,
                 .meaning = "While marking, a store shades the old value (Yuasa) or the new one (Dijkstra)"},
    [STEP] = {.name = "step",
              .kind = GC_SETTING_COUNT,
              .default_text = "auto",
              .minimum = 16,
              .maximum = 1e9,
              .meaning = "Work in one step: a slot scanned counts 1, an object 4 and a block swept 32; auto "
                         "is 2048, and half that in a heap over 256M"},
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    {0},
};

enum { BLOCK_UNITS = 32, POLL_BYTES = 256 };

typedef enum phase { IDLE, ROOTS, MARKING, SWEEPING } phase;

typedef struct incremental {
    gc_cell_heap base;
    gc_pacer pacer;
    phase phase;
    gc_phases marking;
    ptrdiff_t credit_bytes; /* a step is due when this is spent */
} incremental;

/* Whatever makes an object grey outside a step comes here, since an ephemeron may be waiting for it. */
static void shade(incremental *self, gc_value value) {
    if (GC_UNLIKELY(self->base.heap.weak.waiting))
        gc_phases_keep(&self->marking, value);
    else
        gc_marker_shade(&self->base.marker, value);
}

static void shade_slot(void *context, gc_value *slot) {
    shade(context, *slot);
}

void gc_barrier_shade(gc_mutator *mutator, gc_value reference) {
    incremental *self = (incremental *)mutator->base.heap;
    GC_ASSERT_HOT(self->phase == ROOTS || self->phase == MARKING);
    self->base.heap.work.barrier_slow_paths++;
    /* Most are black already, and this way those need no stack frame. */
    const gc_marking *state = &self->base.marker.hot;
    const size_t offset = reference.bits - (uintptr_t)state->start;
    if (offset < state->bytes && gc_bitmap_test(state->bits, offset / GC_WORD_BYTES)) return;
    shade(self, reference);
}

/* The program could store what it reads where the marker has been, so reading keeps it. */
gc_value gc_barrier_read_weak(gc_mutator *mutator, gc_value weak, size_t word) {
    incremental *self = (incremental *)mutator->base.heap;
    if (gc_phases_will_clear(&self->marking, gc_weak_fields(&self->base.heap.weak, weak))) return gc_null();
    const gc_value value = gc_object_of(weak)->words[word];
    gc_shade_if_marking(mutator, value);
    return value;
}

static void enter(incremental *self, phase next) {
    self->phase = next;
    self->base.cells.sets_marks_of_new_cells = next == MARKING;
    GC_EACH_MUTATOR (mutator, &self->base.heap) {
        ((gc_mutator *)mutator)->marking = next == MARKING;
    }
    gc_heap_set_work_due(&self->base.heap, next != IDLE);
}

/* In a heap far larger than any cache, nearly every object is a miss, and a unit takes about twice as long.
 */
static ptrdiff_t step_units(const incremental *self) {
    enum { USUAL_UNITS = 2048, BEYOND_CACHES_BYTES = 256 << 20 };
    const gc_heap *heap = &self->base.heap;
    if (gc_heap_setting(heap, STEP)) return (ptrdiff_t)gc_heap_setting(heap, STEP);
    return heap->budget.limit_bytes > BEYOND_CACHES_BYTES ? USUAL_UNITS / 2 : USUAL_UNITS;
}

/* The steps of the phase ROOTS have done it. */
static void keep_roots(void *marker) {
    GC_ASSERT(((incremental *)gc_marker_heap(marker))->phase == ROOTS);
}

static bool keep_new_roots(void *marker) {
    if (GC_SHADES_NEW_VALUE) {
        incremental *self = (incremental *)gc_marker_heap(marker);
        if (!gc_seals_scan_some(&self->base.heap, shade_slot, self, step_units(self))) return true;
    }
    return gc_marker_has_grey(marker);
}

static void begin_sweep(void *marker) {
    incremental *self = (incremental *)gc_marker_heap(marker);
    GC_ASSERT(!gc_marker_has_grey(marker));
    gc_seals_break(&self->base.heap);
    gc_cell_space_end_marking(&self->base.cells);
    enter(self, SWEEPING);
}

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = gc_marker_keep,
    .trace = gc_marker_trace,
    .survived = gc_marker_survived,
    .keep_new_roots = keep_new_roots,
    .reclaim = begin_sweep,
};

static void begin_cycle(incremental *self) {
    GC_ASSERT(gc_cell_space_is_swept(&self->base.cells));
    gc_weak_drop_needless_tables(&self->base.heap.weak);
    gc_pacer_begin_marking(&self->pacer);
    gc_cell_space_begin_marking(&self->base.cells, &self->base.marker);
    enter(self, ROOTS);
}

static void scan_some_roots(incremental *self, ptrdiff_t units) {
    if (!gc_seals_scan_some(&self->base.heap, shade_slot, self, units)) {
        self->base.marker.worked_units += (uint64_t)units;
        return;
    }
    if (!GC_SHADES_NEW_VALUE) gc_seals_break(&self->base.heap);
    gc_cell_space_retire(&self->base.cells);
    self->marking = gc_marker_phases(&self->base.marker, &tracer, GC_OLD);
    gc_phases_begin(&self->marking);
    enter(self, MARKING);
}

static size_t mark_some(incremental *self, ptrdiff_t units) {
    if (!gc_pacer_advance(&self->pacer, &self->marking, units)) return gc_pacer_marking_credit(&self->pacer);
    return gc_pacer_sweeping_credit(&self->pacer, 1);
}

static size_t sweep_some(incremental *self, ptrdiff_t units) {
    gc_cell_space *cells = &self->base.cells;
    const size_t blocks = gc_divide_up((size_t)units, BLOCK_UNITS);
    gc_cell_space_sweep(cells, blocks);
    const bool large_is_swept = gc_large_space_sweep_some(&self->base.heap.large, blocks);
    if (large_is_swept && gc_cell_space_is_swept(cells)) {
        gc_sizing_after_collection(&self->base.heap);
        gc_pause_ends_collection(&self->base.heap);
        enter(self, IDLE);
    }
    return gc_pacer_sweeping_credit(&self->pacer, blocks);
}

/* One step of whichever phase it is. Returns the credit that it earned. */
static size_t advance(incremental *self, ptrdiff_t units) {
    if (self->phase == IDLE) begin_cycle(self);
    if (self->phase == ROOTS) scan_some_roots(self, units);
    if (self->phase == ROOTS) return gc_pacer_marking_credit(&self->pacer);
    return self->phase == MARKING ? mark_some(self, units) : sweep_some(self, units);
}

static void begin_step(incremental *self) {
    gc_pause_begin(&self->base.heap, self->phase == SWEEPING ? GC_CAUSE_SWEEP : GC_CAUSE_MARK_STEP);
}

static void step(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    begin_step(self);
    /* Credit is a share of the room as it was then, so it cannot be saved up. */
    if (self->credit_bytes > 0) self->credit_bytes = 0;
    self->credit_bytes += (ptrdiff_t)advance(self, step_units(self));
    gc_pause_end(heap);
}

/* One step, as a rule. */
GC_OUT_OF_LINE static void pay_debt(incremental *self) {
    if (self->phase == IDLE) {
        self->credit_bytes = (ptrdiff_t)gc_pacer_idle_credit(&self->pacer);
        if (self->credit_bytes > 0) return;
    }
    begin_step(self);
    size_t steps = 0;
    do {
        self->credit_bytes += (ptrdiff_t)advance(self, step_units(self));
        steps++;
    } while (self->phase != IDLE && gc_pacer_debt_outgrows_room(&self->pacer, self->credit_bytes));
    self->base.heap.work.multi_step_pauses += steps > 1;
    gc_pause_end(&self->base.heap);
}

/* A poll counts as a little allocation, so a cycle ends even if the program allocates no more. */
static void poll(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    self->credit_bytes -= POLL_BYTES;
    if (self->credit_bytes < 0) pay_debt(self);
}

static void finish_cycle(incremental *self, gc_cause cause) {
    gc_pause_begin(&self->base.heap, cause);
    do advance(self, PTRDIFF_MAX / 4);
    while (self->phase != IDLE);
    gc_residency_return_surplus(&self->base.heap.budget);
    self->credit_bytes = 0;
    self->base.heap.work.forced_collections += cause == GC_CAUSE_FORCED;
    self->base.heap.work.multi_step_pauses++;
    gc_pause_end(&self->base.heap);
}

/* A cycle under way keeps whatever died since it began, so a whole one has to follow it. */
static void collect(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    if (self->phase != IDLE) finish_cycle(self, GC_CAUSE_FULL);
    finish_cycle(self, GC_CAUSE_FULL);
}

static gc_object *try_allocate(gc_mutator *mutator, gc_layout layout) {
    incremental *self = (incremental *)mutator->base.heap;
    if (gc_layout_is_small(layout))
        return gc_cell_space_allocate(&self->base.cells, &mutator->cells, gc_layout_standard_bytes(layout));
    gc_object *object = gc_cell_space_allocate_large(&self->base.cells, layout);
    if (object && self->phase == ROOTS) gc_large_of(object)->epoch--; /* white */
    return object;
}

/* The steps have fallen behind. */
GC_OUT_OF_LINE static gc_object *allocate_by_force(gc_mutator *mutator, gc_layout layout) {
    incremental *self = (incremental *)mutator->base.heap;
    gc_object *object = NULL;
    if (self->phase != IDLE) {
        finish_cycle(self, GC_CAUSE_FORCED);
        object = try_allocate(mutator, layout);
    }
    if (object) return object;
    finish_cycle(self, GC_CAUSE_FORCED);
    return try_allocate(mutator, layout);
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    incremental *self = (incremental *)mutator->base.heap;
    if (GC_UNLIKELY(self->credit_bytes < 0)) pay_debt(self);
    gc_object *object = gc_cell_space_allocate(&self->base.cells, &mutator->cells, bytes);
    if (GC_UNLIKELY(!object)) return allocate_by_force(mutator, gc_blob(bytes - GC_WORD_BYTES));
    const size_t waiting = gc_count_bits(mutator->cells.of_class[gc_cell_class(&mutator->cells, bytes)].free);
    self->credit_bytes -= (ptrdiff_t)((1 + waiting) * bytes);
    return object;
}

static gc_object *allocate_large(gc_mutator *mutator, gc_layout layout) {
    incremental *self = (incremental *)mutator->base.heap;
    gc_pacer_note_large(&self->pacer, gc_layout_bytes(layout));
    /* Before the debt is weighed against the room, or it would be paid in one pause. */
    if (gc_budget_available(&self->base.heap.budget) < gc_layout_bytes(layout))
        gc_sizing_grow_if_early(&self->base.heap.budget, gc_layout_bytes(layout));
    self->credit_bytes -= (ptrdiff_t)gc_round_up(gc_layout_bytes(layout), GC_PAGE_BYTES);
    if (self->credit_bytes < 0) pay_debt(self);
    gc_object *object = try_allocate(mutator, layout);
    return object ? object : allocate_by_force(mutator, layout);
}

static bool attach(gc_mutator *mutator) {
    mutator->marking = ((incremental *)mutator->base.heap)->phase == MARKING;
    return gc_cell_heap_attach(mutator);
}

static bool start(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    self->base.marker.owner = heap;
    gc_pacer_open(&self->pacer, &self->base);
    return gc_cell_space_open(&self->base.cells, heap, GC_MARKS_APART, &self->base.marker,
                              gc_heap_setting(heap, MARK_STACK));
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "incremental",
            .summary = "Tri-color marking and sweeping in bounded steps, paced by allocation",
            .abilities = {.reclaims_cycles = true,
                          .incremental = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(incremental),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = attach,
    .retire = gc_cell_heap_retire,
    .allocate_large = allocate_large,
    .collect = collect,
    .step = step,
    .poll = poll,
    .holds = gc_cell_heap_holds,
    .count = gc_cell_heap_count,
    .add_work = gc_cell_heap_add_work,
};
