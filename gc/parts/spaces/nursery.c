#include "gc/parts/spaces/nursery.h"

#include "gc/parts/roots/seals.h"
#include "gc/parts/tracing/copier.h"
#include "gc/parts/tracing/phases.h"

/* Stopping another thread and waking it take about as long as copying so much. */
enum { STOPPING_BYTES = 128 * 1024 };

bool gc_nursery_open(gc_generations *generations, gc_heap *heap, size_t survivor_bytes) {
    /* The page is for the copier's overrun. */
    survivor_bytes = gc_round_up(survivor_bytes, GC_PAGE_BYTES) + GC_PAGE_BYTES;
    gc_region *region = gc_budget_add_region(&heap->budget, heap->budget.most_bytes);
    gc_region *survivors = gc_budget_add_region(&heap->budget, 2 * survivor_bytes);
    if (!region || !survivors) return false;
    gc_region_touch(survivors, 2 * survivor_bytes);
    *generations = (gc_generations){
        .heap = heap,
        .region = region,
        .top = region->start,
        .survivors_start = survivors->start,
        .survivor_bytes = survivor_bytes,
        .aged = survivors->start,
        .aged_top = survivors->start,
    };
    generations->boundaries.old = region->start;
    return gc_region_resize(survivors, 2 * survivor_bytes);
}

static size_t aged_bytes(const gc_generations *generations) {
    return (size_t)(generations->aged_top - generations->aged);
}

/* The end of the pages that would hold every promoted object, as an offset in the region. */
static size_t reserve_end(const gc_generations *generations, size_t eden_bytes) {
    const size_t filled = (size_t)(generations->top - generations->region->start) + aged_bytes(generations);
    return gc_round_up(filled + GC_COPY_OVERRUN_BYTES, GC_PAGE_BYTES) + eden_bytes;
}

static void note_reserve(gc_generations *generations, size_t eden_bytes) {
    generations->heap->budget.reserve_bytes = eden_bytes + 2 * generations->survivor_bytes;
}

void gc_nursery_release(gc_generations *generations) {
    gc_region *region = generations->region;
    const size_t kept = reserve_end(generations, 0);
    const size_t end = (size_t)(generations->eden_claimed_end - region->start);
    if (generations->eden_claimed_end) gc_region_release(region, region->start + kept, gc_excess(end, kept));
    gc_region_resize(region, kept);
    note_reserve(generations, 0);
}

void gc_nursery_place(gc_generations *generations, size_t bytes, gc_tenure tenure) {
    generations->is_in_place = tenure == GC_PROMOTE_IN_PLACE;
    GC_ASSERT(!generations->is_in_place || !aged_bytes(generations));
    bytes = bytes / GC_PAGE_BYTES * GC_PAGE_BYTES;
    char *start = generations->region->start;
    char *young = generations->is_in_place ? generations->top : start + reserve_end(generations, bytes);
    generations->boundaries.young = young;
    generations->eden = (gc_packed){young, young};
    generations->eden_claimed_end =
        generations->is_in_place ? start + reserve_end(generations, 0) - GC_COPY_OVERRUN_BYTES : young;
    generations->eden_end = generations->eden_claimed_end + bytes;
}

static void grow_eden(gc_generations *generations, size_t growth) {
    gc_region *region = generations->region;
    if (generations->is_in_place) {
        gc_region_claim(region, generations->eden_claimed_end + GC_COPY_OVERRUN_BYTES, growth);
    } else {
        const size_t eden_bytes = (size_t)(generations->eden_claimed_end - generations->eden.start);
        gc_region_claim(region, region->start + reserve_end(generations, eden_bytes), growth);
        gc_region_claim(region, generations->eden_claimed_end, growth);
        note_reserve(generations, eden_bytes + growth);
    }
    generations->eden_claimed_end += growth;
}

gc_object *gc_nursery_grow_and_take(gc_generations *generations, gc_bump *buffer, size_t bytes) {
    gc_packed_take_back(&generations->eden, buffer);
    const size_t available = gc_budget_available(&generations->heap->budget);
    const size_t affordable =
        generations->is_in_place ? available : available / 2 / GC_PAGE_BYTES * GC_PAGE_BYTES;
    const size_t room = gc_min(affordable, (size_t)(generations->eden_end - generations->eden_claimed_end));
    const size_t unlent = (size_t)(generations->eden_claimed_end - generations->eden.top);
    const size_t share = gc_packed_share(generations->heap, unlent + room, bytes);
    if (unlent < share) grow_eden(generations, gc_min(GC_GROWTH_BYTES, room));
    return gc_packed_lend_and_take(&generations->eden, generations->eden_claimed_end, share, buffer, bytes);
}

/* Young weak objects stay on their list, until the next collection finds them old. */
gc_survival gc_nursery_promote_in_place(gc_generations *generations, gc_remset *remset) {
    GC_ASSERT(generations->is_in_place && generations->eden.start == generations->top);
    gc_heap *heap = generations->heap;
    heap->last_collected = GC_YOUNG;
    const size_t eden_bytes = gc_packed_bytes(&generations->eden);
    heap->work.promoted_bytes += eden_bytes + gc_large_space_sweep_young(&heap->large);
    generations->top = generations->boundaries.young = generations->eden.start = generations->eden.top;
    gc_remset_clear(remset, generations->top);
    return (gc_survival){.allocated_bytes = eden_bytes};
}

typedef struct evacuation {
    const char *young;
    size_t young_bytes;   /* to the end of the survivor spaces */
    const char *eden_end; /* what lies above it is aged */
    char *top, *survivors, *survivor_top;
    const char *survivor_limit;
    char *promoted_scan, *survivor_scan; /* the copies below these have been scanned */
    gc_remset *remset;
    const char *newer_half;
    gc_survival survival;
} evacuation;

GC_OUT_OF_LINE static void mark_if_large(gc_remset *remset, gc_value value) {
    gc_large_space *large = &remset->generations->heap->large;
    if (gc_large_space_contains(large, value)) gc_large_space_mark(large, gc_object_of(value));
}

static inline void evacuate(void *context, gc_value *slot) {
    evacuation *state = context;
    const gc_value value = *slot;
    if (gc_value_is_within(value, state->young, state->young_bytes)) {
        gc_object *object = gc_object_of(value);
        const uint64_t header = object->header;
        if (gc_header_is_forwarding(header)) {
            *slot = (gc_value){header};
            return;
        }
        const size_t bytes = gc_header_bytes(header);
        const bool is_in_eden = (char *)object < state->eden_end;
        if (is_in_eden) {
            const size_t older_bytes = (char *)object < state->newer_half ? bytes : 0;
            state->survival.older_bytes += older_bytes;
            state->survival.newer_bytes += bytes - older_bytes;
        }
        if (is_in_eden && state->survivor_top + bytes <= state->survivor_limit)
            *slot = gc_copy_to(object, header, &state->survivor_top);
        else
            *slot = gc_copy_to(object, header, &state->top);
    } else if (GC_UNLIKELY(gc_is_reference(value)) &&
               value.bits < (uintptr_t)state->remset->generations->region->start) {
        mark_if_large(state->remset, value);
    }
}

/* Promotion alone can make an edge from old to young: the owner is promoted and its target is not. */
static inline void evacuate_from_promoted(void *context, gc_value *slot) {
    evacuation *state = context;
    evacuate(state, slot);
    if (GC_UNLIKELY(gc_value_is_within(*slot, state->young, state->young_bytes)))
        gc_remset_add_into_young(state->remset, slot);
}

static void evacuate_from_older(void *context, gc_value *slot) {
    evacuation *state = context;
    const gc_generations *generations = state->remset->generations;
    const bool seen_already = gc_value_is_within(*slot, state->survivors, generations->survivor_bytes);
    if (seen_already) return;
    evacuate_from_promoted(state, slot);
    if (gc_is_middle(generations, *slot) && gc_slot_is_old(generations, slot))
        gc_remset_add_into_middle(state->remset, slot);
}

static gc_heap *heap_of(const evacuation *state) {
    return state->remset->generations->heap;
}

static bool survived(void *context, gc_value reference) {
    const evacuation *state = context;
    return gc_survived_copying(&heap_of(state)->large, state->young, state->young_bytes, reference);
}

static inline void watch(evacuation *state, gc_value value) {
    if (gc_is_reference(value) && !survived(state, value)) gc_weak_wake(&heap_of(state)->weak, value);
}

static inline void watch_and_evacuate(void *context, gc_value *slot) {
    watch(context, *slot);
    evacuate(context, slot);
}

static inline void watch_and_evacuate_from_promoted(void *context, gc_value *slot) {
    watch(context, *slot);
    evacuate_from_promoted(context, slot);
}

static void watch_and_evacuate_from_older(void *context, gc_value *slot) {
    watch(context, *slot);
    evacuate_from_older(context, slot);
}

/* Cheney's scan, over the two spaces that objects are copied to. */
GC_INLINE void scan_copies_by(evacuation *shared, gc_slot_visitor *of_survivor,
                              gc_slot_visitor *of_promoted) {
    evacuation state = *shared;
    while (state.promoted_scan < state.top || state.survivor_scan < state.survivor_top) {
        state.survivor_scan = gc_scan_packed(state.survivor_scan, state.survivor_top, of_survivor, &state);
        state.promoted_scan = gc_scan_packed(state.promoted_scan, state.top, of_promoted, &state);
    }
    *shared = state;
}

GC_FLATTEN static void scan_copies(evacuation *state) {
    scan_copies_by(state, evacuate, evacuate_from_promoted);
}

GC_FLATTEN static void scan_copies_watching(evacuation *state) {
    scan_copies_by(state, watch_and_evacuate, watch_and_evacuate_from_promoted);
}

static void evacuate_from_root(void *context, gc_value *slot) {
    evacuation *state = context;
    state->survival.overhead_bytes += sizeof *slot;
    evacuate(state, slot);
    if (gc_value_is_within(*slot, state->young, state->young_bytes)) gc_seals_revisit(heap_of(state), slot);
}

static void evacuate_from_remembered(void *context, gc_value *slot) {
    ((evacuation *)context)->survival.remembered_slots++;
    evacuate_from_older(context, slot);
}

static void keep_roots(void *context) {
    evacuation *state = context;
    gc_remset_drain_young(state->remset, evacuate_from_remembered, state);
    gc_seals_scan(heap_of(state), evacuate_from_root, state);
}

static void keep(void *context, gc_value reference) {
    evacuate(context, &reference);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a tracer that works in steps writes it. */
static bool trace(void *context, ptrdiff_t *units, bool watching) {
    (void)units;
    for (;;) {
        (watching ? scan_copies_watching : scan_copies)(context);
        gc_large *large = gc_large_space_pop_grey(&heap_of(context)->large);
        if (!large) return true;
        gc_scan_large(large, watching ? watch_and_evacuate_from_older : evacuate_from_older, context);
    }
}

static gc_age age_of(void *context, gc_value reference) {
    const gc_generations *generations = ((const evacuation *)context)->remset->generations;
    if (reference.bits >= (uintptr_t)generations->boundaries.young) return GC_YOUNG;
    return gc_is_middle(generations, reference) ? GC_MIDDLE : GC_OLD;
}

static void empty_eden(void *context) {
    evacuation *state = context;
    gc_generations *generations = state->remset->generations;
    gc_heap *heap = generations->heap;
    GC_ASSERT(state->top + GC_COPY_OVERRUN_BYTES <= state->young &&
              state->survivor_top <= state->survivor_limit);
    const size_t large_bytes = state->survival.large_bytes = gc_large_space_sweep_young(&heap->large);
    gc_bury(generations->eden.start, gc_packed_bytes(&generations->eden), heap->options.check);
    gc_bury(generations->aged, aged_bytes(generations), heap->options.check);

    const size_t promoted_bytes = (size_t)(state->top - generations->top);
    generations->eden.top = generations->eden.start;
    generations->top = state->top;
    generations->aged = state->survivors;
    generations->aged_top = state->survivor_top;
    heap->work.copied_bytes += promoted_bytes + aged_bytes(generations);
    heap->work.traced_bytes += promoted_bytes + aged_bytes(generations) + large_bytes;
    heap->work.promoted_bytes += promoted_bytes + large_bytes;
}

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = keep,
    .trace = trace,
    .survived = survived,
    .follow = gc_follow_forwarding,
    .age_of = age_of,
    .reclaim = empty_eden,
};

gc_survival gc_nursery_evacuate(gc_generations *generations, gc_remset *remset, gc_tenure tenure) {
    GC_ASSERT(generations->region->start + reserve_end(generations, gc_packed_bytes(&generations->eden)) <=
              generations->eden.start);
    const size_t eden_bytes = gc_packed_bytes(&generations->eden);
    const size_t others = gc_excess(generations->heap->world.attached, 1);
    char *young = generations->boundaries.young;
    const size_t half = generations->survivor_bytes;
    char *survivors =
        generations->survivors_start + (generations->aged == generations->survivors_start ? half : 0);
    evacuation state = {
        .young = young,
        .young_bytes = (size_t)(generations->survivors_start + 2 * half - young),
        .eden_end = generations->eden.top,
        .top = generations->top,
        .survivor_top = survivors,
        .survivors = survivors,
        .survivor_limit = survivors + (tenure == GC_PROMOTE_AGED ? half - GC_COPY_OVERRUN_BYTES : 0),
        .promoted_scan = generations->top,
        .survivor_scan = survivors,
        .remset = remset,
        .newer_half = young + eden_bytes / 2,
        .survival = {.allocated_bytes = eden_bytes,
                     .overhead_bytes = gc_remset_overhead_bytes(remset) + others * STOPPING_BYTES},
    };
    gc_unpoison(generations->top, aged_bytes(generations) + eden_bytes);
    gc_unpoison(survivors, half);
    gc_large_space_unmark_young(&generations->heap->large);
    /* A compaction follows when all are promoted, and only that can tell which keys are reachable. */
    gc_phases_run((gc_phases){.heap = generations->heap,
                              .tracer = &tracer,
                              .context = &state,
                              .oldest = GC_YOUNG,
                              .clears_none = tenure == GC_PROMOTE_ALL});
    return state.survival;
}
