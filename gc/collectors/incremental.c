/* Tri-colour marking and sweeping in bounded steps, between which the program runs.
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
#include "gc/parts/scheduling/step_work.h"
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
              .meaning = "Work in one step: a slot scanned counts 1, an object from 1 to 16 by how likely it "
                         "is to miss the cache, and a block swept 24; auto is 1024"},
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    {0},
};

enum { USUAL_STEP_UNITS = 1024, POLL_BYTES = 256 };

typedef enum phase { IDLE, ROOTS, MARKING, SWEEPING } phase;

typedef struct incremental {
    gc_cell_heap base;
    gc_pacer pacer;
    phase phase;
    gc_phases marking;
    ptrdiff_t credit_bytes; /* a step is due when this is spent */
    size_t steps_in_pause;
    bool marker_is_cold; /* it has yet to run in this cycle, so its code, stack and queue are misses too */
    bool is_hurried;     /* the last step earned less than a cursor holds */
    gc_cell_cursor *rationed;
    unsigned long long withheld; /* from that cursor, so that the program comes by for each of its cells */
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
    /* Marking uses up the free cells, so pages are kept for the start of the sweep. */
    self->base.cells.spared_bytes = next == SWEEPING ? 0 : gc_pacer_reserve(&self->pacer);
    gc_heap_set_work_due(&self->base.heap, next != IDLE);
}

static ptrdiff_t step_units(const incremental *self) {
    const uint64_t given = gc_heap_setting(&self->base.heap, STEP);
    return given ? (ptrdiff_t)given : USUAL_STEP_UNITS;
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
    self->credit_bytes = 0; /* what was owed was marking */
}

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = gc_marker_keep,
    .trace = gc_step_trace,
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
    self->marker_is_cold = true;
    enter(self, MARKING);
}

static size_t mark_some(incremental *self, ptrdiff_t units) {
    if (self->marker_is_cold) units /= 2;
    self->marker_is_cold = false;
    if (!gc_pacer_advance(&self->pacer, &self->marking, units)) return gc_pacer_marking_credit(&self->pacer);
    return gc_pacer_sweeping_credit(&self->pacer, 1);
}

static size_t sweep_some(incremental *self, ptrdiff_t units) {
    const gc_step_swept swept = gc_step_sweep(&self->base, units);
    if (!swept.is_done) return gc_pacer_sweeping_credit(&self->pacer, swept.blocks);
    gc_sizing_after_collection(&self->base.heap);
    gc_pause_ends_collection(&self->base.heap);
    enter(self, IDLE);
    return 0;
}

/* One step of whichever phase it is. Returns the credit that it earned. */
static size_t advance(incremental *self, ptrdiff_t units) {
    if (self->phase == IDLE) begin_cycle(self);
    if (self->phase == MARKING) return mark_some(self, units);
    if (self->phase == SWEEPING) return sweep_some(self, units);
    scan_some_roots(self, units);
    return gc_pacer_marking_credit(&self->pacer);
}

static void end_rationing(incremental *self) {
    if (!self->withheld) return;
    self->rationed->free |= self->withheld;
    self->withheld = 0;
}

/* All that one call of the program's has to wait for is one pause, which end_pause ends. */
static void begin_pause(incremental *self, gc_cause cause) {
    end_rationing(self);
    if (!self->base.heap.is_paused) gc_pause_begin(&self->base.heap, cause);
}

static void end_pause(incremental *self) {
    if (!self->base.heap.is_paused) return;
    self->base.heap.work.multi_step_pauses += self->steps_in_pause > 1;
    self->steps_in_pause = 0;
    gc_pause_end(&self->base.heap);
}

static void take_step(incremental *self) {
    begin_pause(self, self->phase == SWEEPING ? GC_CAUSE_SWEEP : GC_CAUSE_MARK_STEP);
    self->steps_in_pause++;
    /* Credit is a share of the room as it was then, so it cannot be saved up. */
    if (self->credit_bytes > 0) self->credit_bytes = 0;
    const size_t earned_bytes = advance(self, step_units(self));
    self->credit_bytes += (ptrdiff_t)earned_bytes;
    self->is_hurried = self->phase != IDLE && earned_bytes < GC_STRETCH_BYTES;
}

static void step(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    take_step(self);
    end_pause(self);
}

/* Where allocations come too seldom for one step each to keep up. */
static void catch_up(incremental *self, size_t bytes) {
    if (bytes <= GC_STRETCH_BYTES || self->credit_bytes >= 0) return;
    for (size_t more = gc_pacer_more_steps(&self->pacer, bytes, (size_t)-self->credit_bytes);
         more > 0 && self->phase != IDLE && self->credit_bytes < 0; more--)
        take_step(self);
}

/* Before an allocation of `bytes`. It is one step, as a rule. */
static void pay_debt(incremental *self, size_t bytes) {
    if (self->phase == IDLE) {
        const size_t runway_bytes = gc_pacer_runway(&self->pacer, step_units(self));
        self->credit_bytes = (ptrdiff_t)gc_pacer_idle_credit(&self->pacer, runway_bytes);
        if (self->credit_bytes > 0) return;
    }
    take_step(self);
    catch_up(self, bytes);
}

/* A poll counts as a little allocation, so a cycle ends even if the program allocates no more. */
static void poll(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    self->credit_bytes -= POLL_BYTES;
    if (self->credit_bytes < 0) pay_debt(self, 0);
    end_pause(self);
}

static void finish_cycle(incremental *self, gc_cause cause) {
    end_pause(self);
    begin_pause(self, cause);
    do advance(self, PTRDIFF_MAX / 4);
    while (self->phase != IDLE);
    gc_residency_return_surplus(&self->base.heap.budget);
    self->credit_bytes = 0;
    self->base.heap.work.forced_collections += cause == GC_CAUSE_FORCED;
    self->steps_in_pause = SIZE_MAX;
    end_pause(self);
}

/* A cycle under way keeps whatever died since it began, so a whole one has to follow it. */
static void collect(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    if (self->phase != IDLE) finish_cycle(self, GC_CAUSE_FULL);
    finish_cycle(self, GC_CAUSE_FULL);
}

static gc_object *try_allocate(gc_mutator *mutator, gc_layout layout, gc_cell_search search) {
    incremental *self = (incremental *)mutator->base.heap;
    gc_cell_space *cells = &self->base.cells;
    const size_t bytes = gc_layout_standard_bytes(layout);
    if (gc_layout_is_small(layout))
        return gc_cell_space_allocate_further(cells, &mutator->cells, bytes, search);
    const bool has_pages = gc_budget_available(&self->base.heap.budget) >=
                           gc_large_space_bytes_for(&self->base.heap.large, layout.values, bytes);
    if (!has_pages && search != GC_CELLS_ANYWHERE) return NULL;
    gc_object *object = gc_cell_space_allocate_large(cells, layout);
    if (object && self->phase == ROOTS) gc_large_of(object)->epoch--; /* white */
    return object;
}

/* A short search for a block to borrow is part of a step. All that comes after it is more than a step. */
static gc_object *search_heap(gc_mutator *mutator, gc_layout layout) {
    incremental *self = (incremental *)mutator->base.heap;
    begin_pause(self, GC_CAUSE_SWEEP);
    gc_object *object = try_allocate(mutator, layout, GC_CELLS_NEARBY);
    for (; !object && self->phase == SWEEPING; object = try_allocate(mutator, layout, GC_CELLS_NEARBY))
        take_step(self);
    if (object) return object;
    self->steps_in_pause = SIZE_MAX;
    return try_allocate(mutator, layout, GC_CELLS_ANYWHERE);
}

/* There is no room at hand. If there is none to find either, the steps have fallen behind. */
GC_OUT_OF_LINE static gc_object *allocate_in_need(gc_mutator *mutator, gc_layout layout) {
    incremental *self = (incremental *)mutator->base.heap;
    gc_object *object = search_heap(mutator, layout);
    for (bool was_whole = false; !object && !was_whole;
         object = try_allocate(mutator, layout, GC_CELLS_ANYWHERE)) {
        was_whole = self->phase == IDLE;
        finish_cycle(self, GC_CAUSE_FORCED);
    }
    return object;
}

static gc_cell_cursor *cursor_for(gc_mutator *mutator, size_t bytes) {
    return &mutator->cells.of_class[gc_cell_class(&mutator->cells, bytes)];
}

/* For an object, and for the cells that the program can take after it without coming by. */
static void charge(incremental *self, const gc_cell_cursor *cursor, size_t bytes) {
    self->credit_bytes -= (ptrdiff_t)((1 + gc_count_bits(cursor->free)) * bytes);
}

GC_OUT_OF_LINE static gc_object *allocate_small(gc_mutator *mutator, size_t bytes) {
    incremental *self = (incremental *)mutator->base.heap;
    const gc_layout layout = gc_blob(bytes - GC_WORD_BYTES);
    gc_cell_cursor *cursor = cursor_for(mutator, bytes);
    end_rationing(self);
    if (self->credit_bytes < 0) pay_debt(self, bytes);
    gc_object *object = NULL;
    if (!gc_cell_take(&mutator->cells, bytes, &object))
        object = try_allocate(mutator, layout, GC_CELLS_AT_HAND);
    if (!object) object = allocate_in_need(mutator, layout);
    end_pause(self);
    if (self->is_hurried && self->credit_bytes < 0) {
        self->rationed = cursor;
        self->withheld = cursor->free;
        cursor->free = 0;
    }
    charge(self, cursor, bytes);
    return object;
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    incremental *self = (incremental *)mutator->base.heap;
    gc_object *object = self->credit_bytes < 0 || self->withheld
                            ? NULL
                            : gc_cell_space_allocate_held(&self->base.cells, &mutator->cells, bytes);
    if (GC_UNLIKELY(!object)) return allocate_small(mutator, bytes);
    charge(self, cursor_for(mutator, bytes), bytes);
    return object;
}

static gc_object *allocate_large(gc_mutator *mutator, gc_layout layout) {
    incremental *self = (incremental *)mutator->base.heap;
    gc_budget *budget = &self->base.heap.budget;
    const size_t bytes = gc_round_up(
        gc_large_space_bytes_for(&self->base.heap.large, layout.values, gc_layout_standard_bytes(layout)),
        GC_PAGE_BYTES);
    gc_pacer_note_large(&self->pacer, bytes);
    /* Before the debt is weighed against the room, or it would be paid in one pause. */
    if (gc_budget_available(budget) < bytes) gc_sizing_grow_if_early(budget, bytes);
    if (self->credit_bytes < (ptrdiff_t)bytes) pay_debt(self, bytes);
    /* Zeroing the object is the program's work. */
    if (gc_budget_available(budget) >= bytes) end_pause(self);
    gc_object *object = try_allocate(mutator, layout, GC_CELLS_AT_HAND);
    if (!object) object = allocate_in_need(mutator, layout);
    end_pause(self);
    self->credit_bytes -= (ptrdiff_t)bytes;
    return object;
}

static bool attach(gc_mutator *mutator) {
    mutator->marking = ((incremental *)mutator->base.heap)->phase == MARKING;
    return gc_cell_heap_attach(mutator);
}

static void retire(gc_mutator *mutator) {
    end_rationing((incremental *)mutator->base.heap);
    gc_cell_heap_retire(mutator);
}

static void count(gc_heap *heap, gc_census *census) {
    end_rationing((incremental *)heap);
    gc_cell_heap_count(heap, census);
}

static bool start(gc_heap *heap) {
    incremental *self = (incremental *)heap;
    self->base.marker.owner = heap;
    self->base.cells.keeps_lists = true;
    gc_pacer_open(&self->pacer, &self->base);
    return gc_cell_space_open(&self->base.cells, heap, GC_MARKS_APART, &self->base.marker,
                              gc_heap_setting(heap, MARK_STACK));
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "incremental",
            .summary = "Tri-colour marking and sweeping in bounded steps, paced by allocation",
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
    .retire = retire,
    .allocate_large = allocate_large,
    .collect = collect,
    .step = step,
    .poll = poll,
    .holds = gc_cell_heap_holds,
    .count = count,
    .add_work = gc_cell_heap_add_work,
};
