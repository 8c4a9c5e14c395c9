#include "gc/parts/roots/seals.h"

enum {
    FRAME_UNITS = 2,
    /* More keeps the barrier idle while calls come and go, and is read in every pause. */
    UNSEALED_UNITS = 256,
    /* Longer runs are fewer to step over, and more to read again after a write or a pop. */
    RUN_UNITS = 1024,
    CARD_BYTES = 1 << GC_ROOT_CARD_SHIFT,
};

typedef struct scan {
    gc_heap_roots *roots;
    gc_slot_visitor *visit;
    void *context;
    ptrdiff_t units; /* that it may still seal */
    uint64_t visits;
    bool met_seal;
    gc_root_cards before; /* as the scan found them, since its visitor may stamp */
} scan;

static bool is_stamped(const scan *self, size_t first_card, size_t cards, uint64_t since) {
    for (size_t card = first_card; card < first_card + cards; card++)
        if (self->before.written_at[card % GC_ROOT_CARDS] >= since) return true;
    return false;
}

static void watch(scan *self, uintptr_t lowest) {
    if (!self->roots->lowest_sealed || lowest < self->roots->lowest_sealed)
        self->roots->lowest_sealed = lowest;
    self->met_seal = true;
}

static bool is_sealed(const scan *self, const gc_frame *frame) {
    return (uintptr_t)frame->roots & GC_FRAME_SEALED && frame->sealed_at > self->roots->broken_at;
}

typedef struct run {
    gc_frame *below;
    uintptr_t lowest, highest; /* of its roots */
    ptrdiff_t units;
} run;

/* From `frame` on, up to the next seal or about `most_units`. */
static run visit_run(scan *self, gc_frame *frame, ptrdiff_t most_units) {
    run visited = {.lowest = UINTPTR_MAX};
    do {
        gc_value *roots = (gc_value *)gc_frame_roots(frame);
        for (uint64_t map = frame->map; map; map &= map - 1, visited.units++, self->visits++) {
            gc_value *root = &roots[gc_lowest_bit(map)];
            visited.lowest = gc_min(visited.lowest, (uintptr_t)root);
            visited.highest = gc_max(visited.highest, (uintptr_t)root);
            self->visit(self->context, root);
        }
        visited.units += FRAME_UNITS;
        self->visits++;
        frame = frame->caller;
    } while (frame && visited.units < most_units && !is_sealed(self, frame));
    visited.below = frame;
    return visited;
}

static void seal(scan *self, gc_frame *newest, run visited) {
    const size_t first = visited.lowest / CARD_BYTES;
    newest->roots = (gc_root *)((uintptr_t)newest->roots | GC_FRAME_SEALED);
    newest->below_seal = visited.below;
    newest->sealed_at = self->roots->cards.now;
    newest->first_card = (uint16_t)(first % GC_ROOT_CARDS);
    newest->cards = (uint16_t)gc_min(gc_excess(visited.highest / CARD_BYTES + 1, first), GC_ROOT_CARDS);
    watch(self, visited.lowest);
    self->units -= visited.units;
}

static void assert_run_is_whole(const scan *self, const gc_frame *newest) {
    for (const gc_frame *frame = newest; frame != newest->below_seal; frame = frame->caller) {
        GC_ASSERT(frame && (frame == newest || !is_sealed(self, frame)));
        const uint64_t map = frame->map;
        GC_ASSERT(!map ||
                  (uintptr_t)(gc_frame_roots(frame) + gc_lowest_bit(map)) >= self->roots->lowest_sealed);
    }
}

/* A short run is sealed only under another, or a stack that grew slowly would have a seal in every frame. */
static bool scan_chain(scan *self, gc_frame *frame) {
    if (frame && !is_sealed(self, frame)) frame = visit_run(self, frame, UNSEALED_UNITS).below;
    for (bool is_under_seal = false; frame; is_under_seal = true) {
        const bool was_sealed = is_sealed(self, frame);
        if (was_sealed && !is_stamped(self, frame->first_card, frame->cards, frame->sealed_at)) {
            if (GC_ASSERTING_HOT) assert_run_is_whole(self, frame);
            self->met_seal = true;
            self->visits++;
            frame = frame->below_seal;
            continue;
        }
        if (self->units <= 0) return false;
        const run visited = visit_run(self, frame, RUN_UNITS);
        GC_ASSERT(!was_sealed || visited.below == frame->below_seal);
        if (was_sealed || is_under_seal || visited.units >= RUN_UNITS) seal(self, frame, visited);
        frame = visited.below;
    }
    return true;
}

static void visit_roots(scan *self, gc_root *roots, size_t from, size_t to) {
    GC_ASSERT(from <= to);
    gc_scan_slots((gc_value *)roots + from, to - from, self->visit, self->context);
    self->visits += to - from;
}

static void visit_stamped(scan *self, const gc_range *range) {
    gc_root *roots = range->set.roots;
    if (!is_stamped(self, 0, GC_ROOT_CARDS, range->sealed_at)) return;
    for (size_t from = 0, to; from < range->sealed_count; from = to) {
        const uintptr_t address = (uintptr_t)&roots[from];
        to = gc_min(from + (CARD_BYTES - address % CARD_BYTES) / sizeof *roots, range->sealed_count);
        if (is_stamped(self, address / CARD_BYTES, 1, range->sealed_at)) visit_roots(self, roots, from, to);
    }
}

static bool scan_range(scan *self, gc_range *range) {
    const size_t length = range->set.count, sealable = gc_excess(length, RUN_UNITS);
    range->sealed_count =
        range->sealed_at > self->roots->broken_at ? gc_min(range->sealed_count, sealable) : 0;
    if (range->sealed_count) visit_stamped(self, range);
    const size_t added =
        gc_min(sealable - range->sealed_count, self->units > 0 ? gc_max((size_t)self->units, RUN_UNITS) : 0);
    if (added) visit_roots(self, range->set.roots, range->sealed_count, range->sealed_count + added);
    self->units -= (ptrdiff_t)added;
    range->sealed_count += added;
    range->sealed_at = self->roots->cards.now;
    if (range->sealed_count) watch(self, (uintptr_t)range->set.roots);
    if (range->sealed_count < sealable) return false;
    if (length) visit_roots(self, range->set.roots, sealable, length);
    return true;
}

static bool scan_all(scan *self, gc_heap *heap) {
    for (gc_globals *set = heap->roots.ranges; set; set = set->next)
        if (!scan_range(self, (gc_range *)set)) return false;
    GC_EACH_MUTATOR (mutator, heap) {
        if (!scan_chain(self, mutator->roots.frames)) return false;
        GC_EACH_SUSPENDED (each, &mutator->roots)
            if (!scan_chain(self, each->frames)) return false;
    }
    for (const gc_globals *set = heap->roots.globals; set; set = set->next)
        if (set->count) visit_roots(self, set->roots, 0, set->count);
    return true;
}

static void tell_mutators(gc_heap *heap) {
    GC_EACH_MUTATOR (mutator, heap) gc_roots_watch_from(&mutator->roots, gc_seals_watched_from(heap));
}

bool gc_seals_scan_some(gc_heap *heap, gc_slot_visitor *visit, void *context, ptrdiff_t units) {
    GC_ASSERT(heap->is_paused && units > 0);
    scan self = {.roots = &heap->roots,
                 .visit = visit,
                 .context = context,
                 .units = units,
                 .before = heap->roots.cards};
    heap->roots.cards.now++;
    const bool is_done = scan_all(&self, heap);
    if (is_done && !self.met_seal) heap->roots.lowest_sealed = 0;
    heap->work.root_visits += self.visits;
    tell_mutators(heap);
    return is_done;
}

void gc_seals_scan(gc_heap *heap, gc_slot_visitor *visit, void *context) {
    gc_seals_scan_some(heap, visit, context, PTRDIFF_MAX);
}

void gc_seals_break(gc_heap *heap) {
    heap->roots.broken_at = heap->roots.cards.now;
    heap->roots.lowest_sealed = 0;
    tell_mutators(heap);
}
