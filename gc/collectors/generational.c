/* A copying nursery over a compacted old space. parts/generations/generations.h draws the heap.
 *
 *   collection   copies the young survivors      then compacts         when
 *   minor        by age, to survivor or old      nothing               eden is full
 *   middle       all out of the nursery          the middle            room or its remembered set runs short
 *   full         all out of the nursery          everything            room is short, and that did not help
 *
 * Unless `nursery` fixes them, eden's size and the age of promotion follow what survives, as
 * parts/generations/tenuring.h decides. Where most does, eden is promoted in place and nothing is copied.
 *
 * Invariant: the remembered set covers every slot that points to a younger generation that will be traced, so
 * a collection never looks at the generations older than those that it collects. */
#include "gc/parts/generations/tenuring.h"
#include "gc/parts/scheduling/schedule.h"
#include "gc/parts/tracing/compactor.h"

enum { NURSERY, GENERATIONS, REMSET, MARK_STACK, LEAST_NURSERY };

static const gc_setting settings[] = {
    [NURSERY] = GC_NURSERY_SETTING("promotes in place where most does"),
    [GENERATIONS] = {.name = "generations",
                     .kind = GC_SETTING_CHOICE,
                     .default_text = "2",
                     .choices = "2|3",
                     .meaning =
                         "With 3, promoted objects wait in a middle generation that is collected apart"},
    [REMSET] = {.name = "remset",
                .kind = GC_SETTING_CHOICE,
#ifdef GCLAB_CARDS
                .default_text = "cards",
#else
                .default_text = "slots",
#endif
                .choices = "slots|cards",
                .selects_build = true,
                .meaning =
                    "The barrier lists slots that point to younger objects, or dirties a card on any store"},
    [MARK_STACK] = GC_MARK_STACK_SETTING,
    [LEAST_NURSERY] =
        {.name = "least-nursery",
         .kind = GC_SETTING_SIZE,
         .default_text = "256K",
         .minimum = 16 << 10,
         .maximum = 1ULL << 40,
         .meaning = "What nursery=auto shrinks to where little survives: a part of a core's own cache"},
    {0},
};

/* A survivor space's most: for an automatic nursery, and as parts of a fixed one and of the budget. Larger
 * promotes less too early, and copies more twice. */
enum { SURVIVOR_BYTES = 1024 * 1024 };
enum { SURVIVOR_OF_NURSERY = 16, SURVIVOR_OF_BUDGET = 64, SURVIVOR_OF_LEAST_BUDGET = 8 };

typedef struct generational {
    gc_heap heap;
    gc_generations generations;
    gc_remset remset;
    gc_compactor compactor;
    gc_schedule schedule;
    gc_tenuring tenuring;
    bool has_middle;
    size_t room_after_middle;
    char *top_after_full;
    size_t allocated_since_full;
} generational;

gc_remset *gc_remset_of(gc_mutator *mutator) {
    return &((generational *)mutator->base.heap)->remset;
}

/* Half of the room is the copy reserve. Large objects are expected to take what they took last time. */
static void place_eden(generational *self) {
    const size_t room = gc_budget_available(&self->heap.budget);
    const size_t for_large = gc_min(self->schedule.large_bytes, room / 2);
    const gc_tenure tenure = self->tenuring.tenure;
    const size_t most = tenure == GC_PROMOTE_IN_PLACE ? room : (room - for_large) / 2;
    self->schedule.nursery_bytes = self->tenuring.eden_bytes;
    gc_nursery_place(&self->generations, gc_min(self->tenuring.eden_bytes, most), tenure);
    gc_boundaries *starts = &self->generations.boundaries;
    if (!self->has_middle) starts->middle = starts->young;
    GC_ASSERT(starts->old <= starts->middle && starts->middle <= starts->young);
    GC_EACH_MUTATOR (mutator, &self->heap) gc_generations_tell(&self->generations, (gc_mutator *)mutator);
}

/* Objects keep their order, so this also shows what has died of the latest to be promoted. */
static gc_hindsight compact_all(generational *self) {
    gc_generations *generations = &self->generations;
    const size_t allocated = gc_min(self->allocated_since_full, self->schedule.room_after_full);
    const double share = (double)allocated / (double)gc_max(self->allocated_since_full, 1);
    const size_t words = (size_t)(generations->top - self->top_after_full) / GC_WORD_BYTES;
    const size_t promoted = (size_t)(share * (double)words) * GC_WORD_BYTES;
    self->compactor.watermark = promoted ? generations->top - promoted : NULL;
    generations->top = gc_compactor_collect(&self->compactor, generations->region->start, generations->top);
    self->top_after_full = generations->top;
    self->allocated_since_full = 0;
    return (gc_hindsight){allocated, promoted,
                          promoted ? (size_t)(generations->top - self->compactor.watermark) : 0};
}

/* Leaves every survivor in the old generation. */
static gc_hindsight compact(generational *self, gc_cause cause) {
    gc_generations *generations = &self->generations;
    gc_hindsight latest = {0};
    if (cause == GC_CAUSE_MIDDLE && gc_remset_settle_middle(&self->remset)) {
        generations->top =
            gc_compactor_collect_middle(&self->compactor, generations->boundaries.middle, generations->top,
                                        gc_remset_visit_middle, &self->remset);
    } else {
        gc_pause_recast(&self->heap, GC_CAUSE_FULL);
        latest = compact_all(self);
    }
    gc_remset_clear(&self->remset, self->compactor.first_hole);
    generations->boundaries.middle = generations->top;
    return latest;
}

static gc_survival empty_eden(generational *self, gc_cause cause) {
    const gc_tenure tenure = cause == GC_CAUSE_MINOR ? self->tenuring.tenure : GC_PROMOTE_ALL;
    gc_survival survival = self->generations.is_in_place
                               ? gc_nursery_promote_in_place(&self->generations, &self->remset)
                               : gc_nursery_evacuate(&self->generations, &self->remset, tenure);
    survival.allocated_bytes += self->schedule.large_bytes;
    self->allocated_since_full += survival.allocated_bytes;
    return survival;
}

/* A collection that is not due, but asked for, may come at any time and says little of what survives. */
static void collect_by(generational *self, gc_cause cause, bool is_due) {
    gc_heap *heap = &self->heap;
    gc_pause_begin(heap, cause);
    gc_mutators_retire(heap);
    const gc_survival survival = empty_eden(self, cause);
    const gc_hindsight latest = cause == GC_CAUSE_MINOR ? (gc_hindsight){0} : compact(self, cause);
    gc_nursery_release(&self->generations);
    gc_sizing_after_collection(heap);

    const size_t room = gc_budget_available(&heap->budget);
    if (self->generations.is_in_place)
        gc_tenuring_note_promotion_in_place(&self->tenuring, room);
    else if (is_due)
        gc_tenuring_note_copying(&self->tenuring, survival, room);
    if (is_due && heap->last_collected == GC_OLD)
        gc_tenuring_note_compaction(&self->tenuring, latest, &heap->budget);
    place_eden(self);
    if (cause != GC_CAUSE_MINOR) self->room_after_middle = room;
    gc_schedule_note_collection(&self->schedule, heap, room / 2);
    gc_pause_ends_collection(heap);
    gc_pause_end(heap);
}

static void collect(gc_heap *heap) {
    collect_by((generational *)heap, GC_CAUSE_FULL, false);
}

static void step(gc_heap *heap) {
    collect_by((generational *)heap, GC_CAUSE_MINOR, false);
}

/* The middle is worth collecting alone while that wins back half of what a full collection did. */
static gc_cause what_is_due(const generational *self) {
    const gc_budget *budget = &self->heap.budget;
    const bool may_shrink = gc_sizing_wants_full_collection(budget);
    if (self->generations.is_in_place)
        return may_shrink || gc_budget_available(budget) < GC_GROWTH_BYTES ? GC_CAUSE_FULL : GC_CAUSE_MINOR;
    if (!self->schedule.room_is_short)
        return gc_remset_middle_is_crowded(&self->remset) ? GC_CAUSE_MIDDLE : GC_CAUSE_MINOR;
    const bool middle_will_do = self->has_middle && self->room_after_middle >= self->schedule.room_after_full;
    return middle_will_do && !may_shrink ? GC_CAUSE_MIDDLE : GC_CAUSE_FULL;
}

static void collect_what_is_due(gc_heap *heap) {
    gc_world_stop(heap); /* barriers are still adding to the remembered set */
    collect_by((generational *)heap, what_is_due((generational *)heap), true);
}

static gc_object *try_allocate_small(gc_mutator *mutator, gc_layout layout) {
    generational *self = (generational *)mutator->base.heap;
    return gc_nursery_grow_and_take(&self->generations, &mutator->bump, gc_layout_standard_bytes(layout));
}

gc_object *gc_allocate_slow(gc_mutator *mutator, size_t bytes) {
    gc_heap_lock(mutator->base.heap, &mutator->base);
    gc_object *object = gc_allocate_or_collect(mutator, gc_blob(bytes - GC_WORD_BYTES), try_allocate_small);
    gc_heap_unlock(mutator->base.heap);
    return object;
}

static gc_object *try_allocate_large(gc_mutator *mutator, gc_layout layout) {
    generational *self = (generational *)mutator->base.heap;
    return gc_schedule_allocate_large(&self->schedule, &self->heap, layout);
}

static gc_object *allocate_large(gc_mutator *mutator, gc_layout layout) {
    return gc_allocate_or_collect(mutator, layout, try_allocate_large);
}

static bool attach(gc_mutator *mutator) {
    gc_generations_tell(&((generational *)mutator->base.heap)->generations, mutator);
    return true;
}

static void retire(gc_mutator *mutator) {
    generational *self = (generational *)mutator->base.heap;
    gc_packed_take_back(&self->generations.eden, &mutator->bump);
    gc_remset_retire(&self->remset, mutator);
}

static bool start(gc_heap *heap) {
    generational *self = (generational *)heap;
    gc_generations *generations = &self->generations;
    self->has_middle = gc_heap_setting(heap, GENERATIONS) != 0;
    const size_t fixed_bytes = gc_heap_setting(heap, NURSERY),
                 least_bytes = gc_heap_setting(heap, LEAST_NURSERY);
    /* Promotion in place would go round the middle generation, which is there for just those objects. */
    self->tenuring =
        fixed_bytes ? gc_tenuring_fixed(fixed_bytes) : gc_tenuring_adaptive(least_bytes, !self->has_middle);
    const size_t survivor_bytes = fixed_bytes ? fixed_bytes / SURVIVOR_OF_NURSERY : SURVIVOR_BYTES;
    const size_t affordable = gc_min(heap->budget.most_bytes / SURVIVOR_OF_BUDGET,
                                     heap->budget.limit_bytes / SURVIVOR_OF_LEAST_BUDGET);
    if (!gc_nursery_open(generations, heap, gc_min(survivor_bytes, affordable)) ||
        !gc_remset_open(&self->remset, generations, self->has_middle) ||
        !gc_compactor_open(&self->compactor, heap, gc_region_bytes(generations->region),
                           gc_heap_setting(heap, MARK_STACK)) ||
        !gc_budget_available(&heap->budget))
        return false;
    gc_region_touch(generations->region, gc_budget_available(&heap->budget));
    gc_nursery_release(generations);
    self->room_after_middle = gc_budget_available(&heap->budget);
    self->schedule = gc_schedule_start(self->tenuring.eden_bytes, self->room_after_middle / 2);
    generations->boundaries.middle = self->top_after_full = generations->top;
    place_eden(self);
    return true;
}

static bool holds(gc_heap *heap, const gc_object *object) {
    const generational *self = (generational *)heap;
    const gc_generations *generations = &self->generations;
    const char *address = (const char *)object;
    return (address >= generations->region->start && address < generations->top) ||
           gc_packed_holds(&generations->eden, heap, object) ||
           (address >= generations->aged && address < generations->aged_top);
}

static void count(gc_heap *heap, gc_census *census) {
    const generational *self = (generational *)heap;
    gc_count_packed(self->generations.region->start, self->generations.top, census);
    gc_count_packed(self->generations.aged, self->generations.aged_top, census);
    gc_count_packed(self->generations.eden.start, self->generations.eden.top, census);
}

static void add_work(const gc_heap *heap, gc_work *work) {
    work->remembered_peak = gc_remset_peak(&((const generational *)heap)->remset);
}

static const gc_space_name spaces[] = {
    {"old", offsetof(generational, generations.boundaries.old)},
    {"middle", offsetof(generational, generations.boundaries.middle)},
    {"copy reserve", offsetof(generational, generations.top)},
    {"eden", offsetof(generational, generations.boundaries.young)},
    {"survivors", offsetof(generational, generations.survivors_start)},
    {0},
};

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "generational",
            .summary = "A copying nursery with a remembered set, over an old space that is compacted",
            .abilities = {.moves_objects = true,
                          .reclaims_cycles = true,
                          .generational = true,
                          .headers = true,
                          .weak_objects = true,
                          .resizes = true,
                          .several_mutators = true},
            .settings = settings,
        },
    .heap_struct_bytes = sizeof(generational),
    .mutator_bytes = sizeof(gc_mutator),
    .start = start,
    .attach = attach,
    .retire = retire,
    .allocate_large = allocate_large,
    .collect = collect,
    .step = step,
    .poll = collect_what_is_due,
    .holds = holds,
    .count = count,
    .add_work = add_work,
    .spaces = spaces,
};
