/* Deferred, coalescing reference counting that ignores objects that die young, with backup tracing
 * (Shahriyar, Blackburn and Frampton, 2012).
 *
 * Invariant: counts describe the roots and the old objects as they were at the last collection. An object is
 * born uncounted and unmarked, so one that dies young costs nothing. The first store into an old object logs
 * it, with all that it referred to; later stores are coalesced with that one.
 *
 * A collection first counts up what the roots and the changed slots refer to now. An object counted for the
 * first time is marked, and its own slots are counted. Then come the decrements, which unmark the dead.
 * The roots of a deep stack are counted when they are sealed, and only the backup trace takes that back.
 *
 * The backup trace counts everything afresh. It reclaims cycles, frees counts that have stuck at their
 * maximum, and stands in when the log is abandoned. It alone clears a weak object that has survived a
 * collection: until then that object, its key and its value each have one count more. */
#include "gc/parts/counting/backup_choice.h"
#include "gc/parts/counting/deferred_counts.h"
#include "gc/parts/counting/young_limit.h"
#include "gc/parts/roots/seals.h"
#include "gc/parts/tracing/marker_tracer.h"

enum { MARK_STACK, TRACE, CACHE };
enum { WHEN_CHEAPER, WHEN_NEEDED };

static const gc_setting settings[] = {
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    [TRACE] = {.name = "trace",
               .kind = GC_SETTING_CHOICE,
               .default_text = "cheaper",
               .choices = "cheaper|needed",
               .meaning = "Run the backup trace also where it is less work than counting, or only where "
                          "counting cannot go on"},
    [CACHE] = {.name = "cache",
               .kind = GC_SETTING_SIZE,
               .default_text = "1M",
               .minimum = 256 << 10,
               .maximum = 1ULL << 40,
               .meaning =
                   "While hardly anything survives, collect after this much allocation, to stay in the "
                   "cache; the heap's size or more turns that off"},
    {0},
};

typedef struct deferred {
    gc_deferred_heap counts;
    gc_backup_choice choice;
    gc_young_limit young_limit;
    size_t counted_bytes, young_large_bytes;
} deferred;

static gc_heap *heap_of(deferred *self) {
    return &self->counts.base.heap;
}

static size_t room(const deferred *self) {
    const gc_budget *budget = &self->counts.base.heap.budget;
    return gc_excess(budget->limit_bytes - budget->side_bytes, self->counted_bytes);
}

static size_t young_bytes(const deferred *self) {
    return self->counts.base.cells.served_bytes + self->young_large_bytes;
}

GC_OUT_OF_LINE static void collect_early_or_abandon_log(deferred *self) {
    if (heap_of(self)->work_is_due) return;
    gc_change_log *log = &self->counts.log;
    if (gc_backup_beats_logging(&self->choice, gc_change_log_words(log), young_bytes(self)))
        log->is_abandoned = true;
    else
        gc_heap_set_work_due(heap_of(self), true);
}

void gc_barrier_log(gc_mutator *mutator, gc_object *owner, gc_value *slot) {
    deferred *self = (deferred *)mutator->base.heap;
    gc_change_log *log = &self->counts.log;
    heap_of(self)->work.barrier_slow_paths++;
    if (log->is_abandoned) {
        owner->header ^= GC_HEADER_UNLOGGED;
        return;
    }
    gc_change_log_add(log, owner, slot);
    if (GC_UNLIKELY(log->top >= log->nearly_full)) collect_early_or_abandon_log(self);
}

static gc_value hold(void *marker, gc_value reference) {
    gc_deferred_count_up(marker, reference);
    return reference;
}

static void apply_decrements(void *marker) {
    gc_heap *heap = gc_marker_heap(marker);
    gc_deferred_heap *counts = (gc_deferred_heap *)heap;
    if (heap->last_collected == GC_OLD)
        gc_large_space_sweep(&heap->large);
    else
        gc_large_space_sweep_young(&heap->large);
    gc_deferred_count_down(counts);
    gc_seals_scan(heap, gc_change_log_add_root, &counts->log);
    gc_cell_space_end_marking(&counts->base.cells);
}

static const gc_tracer tracer = {
    .keep_roots = gc_deferred_count_roots_and_log,
    .keep = gc_deferred_count_up,
    .trace = gc_deferred_count_from_grey,
    .survived = gc_marker_survived,
    .follow = hold,
    .reclaim = apply_decrements,
};

static gc_counting_report count(deferred *self, bool afresh) {
    gc_deferred_heap *counts = &self->counts;
    gc_marker *marker = &counts->base.marker;
    gc_counting_report report = {.was_trace = afresh, .bytes_before = self->counted_bytes};
    const size_t traced_before = marker->traced_bytes;
    const uint64_t units_before = marker->worked_units;
    counts->updates = counts->roots_and_log_words = counts->dead_bytes = counts->recent_bytes = 0;
    if (afresh) gc_deferred_forget_counts(counts);
    gc_phases_run(gc_marker_phases(marker, &tracer, afresh ? GC_OLD : GC_YOUNG));
    const size_t traced = marker->traced_bytes - traced_before;
    self->counted_bytes = (afresh ? 0 : self->counted_bytes) + traced - counts->dead_bytes;
    if (!afresh) heap_of(self)->work.promoted_bytes += traced;
    heap_of(self)->work.count_updates += counts->updates;
    report.updates = counts->updates;
    report.scanning =
        gc_excess(marker->worked_units - units_before, counts->updates * (GC_MARK_OBJECT_UNITS + 1)) /
        GC_SLOTS_PER_UPDATE;
    report.references = counts->references;
    report.bytes = self->counted_bytes;
    report.recent_bytes = counts->recent_bytes;
    return report;
}

static void collect_by(deferred *self, gc_cause cause) {
    gc_heap *heap = heap_of(self);
    const bool traces = cause == GC_CAUSE_FULL || self->counts.log.is_abandoned;
    gc_pause_begin(heap, traces ? GC_CAUSE_FULL : cause);
    gc_mutators_retire(heap);
    gc_large_space_unmark_young(&heap->large);
    const size_t allocated = young_bytes(self);
    const gc_counting_report report = count(self, traces);
    const size_t work =
        report.updates + report.scanning + self->counts.roots_and_log_words / GC_SLOTS_PER_UPDATE;
    gc_young_limit_note_collection(&self->young_limit, allocated, work, self->counts.base.cells.end_block);
    gc_heap_set_work_due(heap, false);
    gc_cell_heap_resize(&self->counts.base);
    self->young_large_bytes = 0;
    gc_backup_note_collection(&self->choice, &report, room(self));
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void collect(gc_heap *heap) {
    collect_by((deferred *)heap, GC_CAUSE_FULL);
}

static void step(gc_heap *heap) {
    collect_by((deferred *)heap, GC_CAUSE_COUNTS);
}

static void collect_what_is_due(gc_heap *heap) {
    deferred *self = (deferred *)heap;
    const bool traces =
        gc_backup_is_due(&self->choice, room(self)) || gc_sizing_wants_full_collection(&heap->budget);
    collect_by(self, traces ? GC_CAUSE_FULL : GC_CAUSE_COUNTS);
}

static gc_object *allocate(gc_mutator *mutator, gc_layout layout) {
    deferred *self = (deferred *)mutator->base.heap;
    if (gc_young_limit_is_reached(&self->young_limit, young_bytes(self)))
        gc_heap_set_work_due(heap_of(self), true);
    gc_object *object = gc_cell_heap_allocate(mutator, layout);
    if (object && !gc_layout_is_small(layout)) self->young_large_bytes += gc_large_of(object)->bytes;
    return object;
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_cell_space *cells = &((gc_cell_heap *)mutator->base.heap)->cells;
    gc_object *object = GC_UNLIKELY(gc_mutator_due(&mutator->base))
                            ? NULL
                            : gc_cell_space_allocate_held(cells, &mutator->cells, bytes);
    return GC_LIKELY(object) ? object : allocate(mutator, gc_blob(bytes - GC_WORD_BYTES));
}

static bool start(gc_heap *heap) {
    deferred *self = (deferred *)heap;
    gc_cell_heap *base = &self->counts.base;
    base->marker.owner = self;
    heap->large.has_slot_bits = true;
    if (!gc_change_log_open(&self->counts.log, heap) ||
        !gc_cell_space_open(&base->cells, heap, GC_MARKS_STICKY, &base->marker,
                            gc_heap_setting(heap, MARK_STACK)))
        return false;
    gc_deferred_forget_counts(&self->counts);
    self->young_limit.cache_bytes = gc_heap_setting(heap, CACHE);
    self->choice = gc_backup_choice_start(gc_heap_setting(heap, TRACE) == WHEN_CHEAPER, room(self));
    return true;
}

static void add_work(const gc_heap *heap, gc_work *work) {
    const gc_change_log *log = &((const gc_deferred_heap *)heap)->log;
    gc_cell_heap_add_work(heap, work);
    work->remembered_peak = gc_max(log->peak_entries, log->entries);
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "refcount-deferred",
            .summary =
                "Deferred, coalescing counting that ignores objects that die young, with backup tracing",
            .abilities = {.counts_references = true,
                          .reclaims_cycles = true,
                          .generational = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(deferred),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = gc_cell_heap_attach,
    .retire = gc_cell_heap_retire,
    .allocate_large = allocate,
    .collect = collect,
    .step = step,
    .poll = collect_what_is_due,
    .holds = gc_cell_heap_holds,
    .count = gc_cell_heap_count,
    .add_work = add_work,
};
