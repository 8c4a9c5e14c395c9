#include "gc/parts/concurrent/cycle.h"

#include "gc/parts/concurrent/head_start.h"
#include "gc/parts/concurrent/white_marker.h"
#include "gc/parts/roots/seals.h"

enum {
    /* A slice is about ten microseconds. Longer ones keep a mutator waiting for the baton. */
    SLICE_UNITS = 2048,
    SLICE_BUFFERS = 8,
    /* In a marker's units: sweeping a block or a large object, and releasing a run of blocks. */
    BLOCK_UNITS = 32,
    RUN_UNITS = 8,
};

static gc_cycle *cycle_of(gc_mutator *mutator) {
    return (gc_cycle *)gc_heap_of(mutator);
}

static gc_log_buffer *buffer_of(gc_mutator_base *mutator) {
    return &((gc_logging_mutator *)mutator)->buffer;
}

static void read_buffer(gc_cycle *self, gc_log_buffer *buffer) {
    gc_white_marker_keep_all(&self->base.marker, buffer->entries, buffer->count);
    buffer->count = 0;
}

static void read_log(gc_cycle *self, size_t buffers) {
    for (const gc_log_buffer *oldest; buffers > 0 && (oldest = gc_barrier_log_oldest(&self->log));
         buffers--) {
        gc_white_marker_keep_all(&self->base.marker, oldest->entries, oldest->count);
        gc_barrier_log_drop_oldest(&self->log);
    }
}

/* In a stop. No mutator is then in the middle of a barrier, so nothing that has been logged is left. */
static void read_all_that_is_logged(gc_cycle *self) {
    read_log(self, SIZE_MAX);
    GC_ASSERT(self->log.read == self->log.added);
    GC_EACH_MUTATOR (mutator, &self->base.heap) read_buffer(self, buffer_of(mutator));
}

/* A store is no safepoint, so this may not take the heap's lock. */
static void help_with_log(gc_cycle *self, gc_mutator_base *mutator) {
    gc_own_pause_begin(mutator);
    gc_background_claim(&self->background);
    read_buffer(self, buffer_of(mutator));
    read_log(self, SLICE_BUFFERS);
    gc_background_call(&self->background);
    gc_background_release(&self->background);
    gc_own_pause_end(mutator, GC_CAUSE_MARK_STEP);
}

GC_OUT_OF_LINE static void flush(gc_mutator *mutator) {
    gc_cycle *self = cycle_of(mutator);
    gc_count_slow_barrier(&mutator->base);
    if (gc_barrier_log_add(&self->log, buffer_of(&mutator->base))) {
        if (mutator->marking) gc_background_call(&self->background);
    } else if (mutator->marking) {
        help_with_log(self, &mutator->base);
    } else {
        /* Until the snapshot, allocation writes the marks, so only a stop may shade. */
        atomic_store_explicit(&self->lost_root_writes, true, memory_order_relaxed);
        buffer_of(&mutator->base)->count = 0;
    }
}

void gc_barrier_shade(gc_mutator *mutator, gc_value reference) {
    gc_log_buffer *buffer = buffer_of(&mutator->base);
    buffer->entries[buffer->count++] = reference;
    if (GC_UNLIKELY(buffer->count == GC_LOG_ENTRIES)) flush(mutator);
}

/* The program could store what it reads where the marker has been, so reading keeps it. */
gc_value gc_barrier_read_weak(gc_mutator *mutator, gc_value weak, size_t word) {
    const gc_cycle *self = cycle_of(mutator);
    const gc_weak *fields = gc_weak_fields(&self->base.heap.weak, weak);
    const gc_value value = gc_phases_will_clear(&self->marking, fields) ? gc_null() : gc_words_of(weak)[word];
    gc_shade_if_marking(mutator, value);
    return value;
}

static void set_marking(gc_cycle *self, bool marking) {
    self->phase = marking ? GC_CYCLE_MARKING : GC_CYCLE_SWEEPING;
    self->base.cells.sets_marks_of_new_cells = !marking;
    GC_EACH_MUTATOR (mutator, &self->base.heap) ((gc_mutator *)mutator)->marking = marking;
}

/* The steps of the phase before have done it. */
static void keep_roots(void *marker) {
    GC_ASSERT(((gc_cycle *)gc_marker_heap(marker))->phase == GC_CYCLE_ROOTS);
}

static void begin_sweep(void *marker) {
    gc_cycle *self = (gc_cycle *)gc_marker_heap(marker);
    GC_ASSERT(!gc_marker_has_grey(marker));
    gc_head_start_fit_runway(&self->pacer,
                             gc_excess(self->base.cells.served_bytes, self->served_at_snapshot));
    gc_cell_space_end_marking(&self->base.cells);
    set_marking(self, false);
}

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = gc_white_marker_keep,
    .trace = gc_white_marker_trace,
    .survived = gc_white_marker_survived,
    .reclaim = begin_sweep,
};

static void begin(gc_cycle *self) {
    gc_weak_drop_needless_tables(&self->base.heap.weak);
    gc_pacer_begin_marking(&self->pacer);
    gc_cell_space_begin_marking(&self->base.cells, &self->base.marker);
    self->phase = GC_CYCLE_ROOTS;
}

static void shade_root(void *marker, gc_value *root) {
    gc_white_marker_keep(marker, *root);
}

static size_t scan_roots(gc_cycle *self, ptrdiff_t units) {
    gc_heap *heap = &self->base.heap;
    read_all_that_is_logged(self);
    if (atomic_exchange_explicit(&self->lost_root_writes, false, memory_order_relaxed)) {
        gc_seals_break(heap);
        units = PTRDIFF_MAX;
    }
    if (!gc_seals_scan_some(heap, shade_root, &self->base.marker, units)) {
        self->base.marker.worked_units += (uint64_t)units;
        return gc_pacer_marking_credit(&self->pacer);
    }
    gc_seals_break(heap);
    gc_cell_space_retire(&self->base.cells);
    self->marking = gc_marker_phases(&self->base.marker, &tracer, GC_OLD);
    gc_phases_begin(&self->marking);
    set_marking(self, true);
    self->served_at_snapshot = self->base.cells.served_bytes;
    return gc_head_start_credit(&self->pacer);
}

static size_t mark(gc_cycle *self, ptrdiff_t units) {
    read_all_that_is_logged(self);
    if (!gc_pacer_advance(&self->pacer, &self->marking, units)) return gc_pacer_marking_credit(&self->pacer);
    return gc_head_start_for_sweep(&self->pacer);
}

static void publish_work(gc_cycle *self) {
    atomic_store_explicit(&self->traced_bytes, self->base.marker.traced_bytes, memory_order_relaxed);
    atomic_store_explicit(&self->swept_bytes, self->base.cells.swept_bytes, memory_order_relaxed);
}

static size_t sweep(gc_cycle *self, size_t units) {
    gc_heap *heap = &self->base.heap;
    gc_cell_space *cells = &self->base.cells;
    const size_t blocks = gc_divide_up(units, BLOCK_UNITS);
    gc_sweeper_sweep(&self->sweeper, cells, blocks);
    const bool is_handed_over = gc_sweeper_hand_over(&self->sweeper, cells, gc_divide_up(units, RUN_UNITS));
    const bool large_is_swept = gc_large_space_sweep_some(&heap->large, blocks);
    if (!is_handed_over || !large_is_swept || !gc_cell_space_is_swept(cells))
        return gc_pacer_sweeping_credit(&self->pacer, blocks);
    gc_sizing_after_collection(heap);
    /* Left to allocation, it would trim the side tables under the marker's hands. */
    gc_residency_return_surplus(&heap->budget);
    gc_pause_ends_collection(heap);
    self->phase = GC_CYCLE_IDLE;
    return gc_head_start_rest(&self->pacer);
}

size_t gc_cycle_step(gc_cycle *self, ptrdiff_t units) {
    if (self->phase == GC_CYCLE_IDLE) begin(self);
    const size_t credit_bytes = self->phase == GC_CYCLE_ROOTS     ? scan_roots(self, units)
                                : self->phase == GC_CYCLE_MARKING ? mark(self, units)
                                                                  : sweep(self, (size_t)units);
    publish_work(self);
    return credit_bytes;
}

bool gc_cycle_has_background_work(const gc_cycle *self) {
    if (self->phase == GC_CYCLE_SWEEPING) return !gc_cell_space_is_swept(&self->base.cells);
    return self->phase == GC_CYCLE_MARKING &&
           (gc_marker_has_grey(&self->base.marker) || gc_barrier_log_oldest(&self->log));
}

static bool work_in_background(gc_heap *heap) {
    gc_cycle *self = (gc_cycle *)heap;
    if (self->phase == GC_CYCLE_MARKING) {
        read_log(self, SLICE_BUFFERS);
        gc_white_marker_trace(&self->base.marker, &(ptrdiff_t){SLICE_UNITS}, heap->weak.waiting > 0);
    } else if (self->phase == GC_CYCLE_SWEEPING) {
        gc_sweeper_sweep(&self->sweeper, &self->base.cells, SLICE_UNITS / BLOCK_UNITS);
    }
    publish_work(self);
    return gc_cycle_has_background_work(self);
}

bool gc_cycle_open(gc_cycle *self, size_t mark_stack_bytes) {
    gc_heap *heap = &self->base.heap;
    self->base.marker.owner = heap;
    self->base.cells.sets_marks_of_new_cells = true;
    gc_head_start_open(&self->pacer, &self->base);
    return gc_barrier_log_open(&self->log, &heap->budget) &&
           gc_cell_space_open(&self->base.cells, heap, GC_MARKS_INVERTED, &self->base.marker,
                              mark_stack_bytes) &&
           gc_background_start(&self->background, heap, work_in_background);
}

void gc_cycle_close(gc_heap *heap) {
    gc_background_stop(&((gc_cycle *)heap)->background);
}

bool gc_cycle_attach(gc_mutator *mutator) {
    mutator->marking = cycle_of(mutator)->phase == GC_CYCLE_MARKING;
    return gc_cell_heap_attach(mutator);
}

void gc_cycle_detach(gc_mutator *mutator) {
    if (buffer_of(&mutator->base)->count) flush(mutator);
}

void gc_cycle_count(gc_heap *heap, gc_census *census) {
    gc_background *background = &((gc_cycle *)heap)->background;
    gc_background_claim(background);
    gc_cell_heap_count(heap, census);
    gc_background_release(background);
}

void gc_cycle_add_work(const gc_heap *heap, gc_work *work) {
    const gc_cycle *self = (const gc_cycle *)heap;
    work->traced_bytes += atomic_load_explicit(&self->traced_bytes, memory_order_relaxed);
    work->swept_bytes += atomic_load_explicit(&self->swept_bytes, memory_order_relaxed);
}
