/* Until they settle, weak objects are read and written where they were when the collection began, whether or
 * not they have been copied since. */
#include "gc/parts/tracing/phases.h"

enum { LISTS = GC_WEAK_KINDS * GC_AGES };

static bool survived(const gc_phases *phases, gc_value value) {
    return !gc_is_reference(value) || phases->tracer->survived(phases->context, value);
}

static gc_value self_of(const gc_phases *phases, const gc_weak *fields) {
    return gc_weak_reference(&phases->heap->weak, fields);
}

void gc_phases_keep(gc_phases *phases, gc_value value) {
    if (survived(phases, value)) return;
    GC_ASSERT(phases->phase != GC_PHASE_CLEAR && phases->phase != GC_PHASE_SETTLE);
    if (phases->heap->weak.waiting) gc_weak_wake(&phases->heap->weak, value);
    phases->tracer->keep(phases->context, value);
}

static void keep_whole(gc_phases *phases, const gc_weak *fields) {
    gc_phases_keep(phases, self_of(phases, fields));
    gc_phases_keep(phases, fields->key);
    gc_phases_keep(phases, fields->value);
}

/* Keeps its value, or makes it wait for whichever of itself and its key is still missing. */
static void examine(gc_phases *phases, gc_weak *fields) {
    if (survived(phases, fields->value)) return;
    if (!survived(phases, self_of(phases, fields)))
        gc_weak_wait(&phases->heap->weak, fields, self_of(phases, fields));
    else if (!survived(phases, fields->key))
        gc_weak_wait(&phases->heap->weak, fields, fields->key);
    else
        gc_phases_keep(phases, fields->value);
}

/* It empties the bucket, so it is for when all in the table are to stop. */
static void stop_waiting(gc_phases *phases, gc_weak *fields) {
    if (!fields->waiting) return;
    gc_weak_objects *weak = &phases->heap->weak;
    const gc_value self = self_of(phases, fields);
    *gc_weak_bucket(&weak->table, survived(phases, self) ? fields->key : self) = NULL;
    fields->waiting = NULL;
    weak->waiting--;
}

static void resolve(gc_phases *phases, gc_weak_kind kind, gc_weak *fields) {
    GC_ASSERT(gc_is_reference(fields->key));
    if (kind == GC_WEAK_QUEUED || phases->clears_none) {
        keep_whole(phases, fields);
        return;
    }
    if (kind == GC_WEAK_FINALIZER) gc_phases_keep(phases, self_of(phases, fields));
    examine(phases, fields);
}

/* No finalizer waits after the clear phase, so one that is doomed is told by pointing to itself. */
static bool is_doomed(gc_weak_kind kind, const gc_weak *fields) {
    return kind == GC_WEAK_FINALIZER && fields->waiting;
}

static void clear(gc_phases *phases, gc_weak_kind kind, gc_weak *fields) {
    stop_waiting(phases, fields);
    if (survived(phases, fields->key)) return;
    GC_ASSERT(kind != GC_WEAK_QUEUED);
    if (kind == GC_WEAK_EPHEMERON) {
        fields->key = fields->value = gc_null();
    } else {
        fields->waiting = fields;
        phases->has_doomed = true;
    }
}

static void revive(gc_phases *phases, gc_weak_kind kind, gc_weak *fields) {
    if (is_doomed(kind, fields)) keep_whole(phases, fields);
    if (kind == GC_WEAK_EPHEMERON) examine(phases, fields);
}

/* Lowers `youngest` to the survivor's age. */
static gc_value follow(const gc_phases *phases, gc_value value, gc_age *youngest) {
    if (!gc_is_reference(value)) return value;
    GC_ASSERT(survived(phases, value));
    const gc_tracer *tracer = phases->tracer;
    if (tracer->follow) value = tracer->follow(phases->context, value);
    const gc_age age = tracer->age_of ? tracer->age_of(phases->context, value) : GC_OLD;
    if (age < *youngest) *youngest = age;
    return value;
}

static void settle(gc_phases *phases, gc_weak_kind kind, gc_weak *fields) {
    gc_weak_objects *weak = &phases->heap->weak;
    if (!survived(phases, self_of(phases, fields))) {
        GC_ASSERT(kind == GC_WEAK_EPHEMERON);
        stop_waiting(phases, fields);
        weak->count--;
        return;
    }
    if (is_doomed(kind, fields)) kind = GC_WEAK_QUEUED;
    gc_age age = GC_OLD;
    const gc_value key = follow(phases, fields->key, &age), value = follow(phases, fields->value, &age);
    gc_weak *survivor = gc_weak_fields(weak, follow(phases, self_of(phases, fields), &age));
    *survivor = (gc_weak){.key = key, .value = value};
    if (gc_is_null(key))
        weak->count--;
    else
        gc_weak_list(weak, survivor, kind, age);
}

typedef void treatment(gc_phases *phases, gc_weak_kind kind, gc_weak *fields);

/* True once every one that was taken has been treated. */
static bool walk(gc_phases *phases, ptrdiff_t *units, treatment *treat) {
    gc_weak_objects *weak = &phases->heap->weak;
    for (; *units > 0; *units -= GC_WEAK_OBJECT_UNITS) {
        while (!weak->cursor && phases->lists_begun < LISTS)
            weak->cursor = weak->taken[phases->lists_begun++];
        gc_weak *fields = weak->cursor;
        if (!fields) return true;
        weak->cursor = fields->next;
        if (phases->phase == GC_PHASE_SETTLE) weak->taken[phases->lists_begun - 1] = fields->next;
        __builtin_prefetch(fields->next, 1);
        treat(phases, (gc_weak_kind)((phases->lists_begun - 1) / GC_AGES), fields);
    }
    return false;
}

/* True once nothing is grey, woken or newly in a root. */
static bool trace_to_fixed_point(gc_phases *phases, ptrdiff_t *units) {
    gc_weak_objects *weak = &phases->heap->weak;
    const gc_tracer *tracer = phases->tracer;
    do {
        for (; weak->woken && *units > 0; *units -= GC_WEAK_OBJECT_UNITS)
            examine(phases, gc_weak_take_woken(weak));
        if (*units <= 0 || !tracer->trace(phases->context, units, weak->waiting > 0)) return false;
    } while (weak->woken);
    if (!tracer->keep_new_roots || !tracer->keep_new_roots(phases->context)) return true;
    return false;
}

/* False if they are all empty. */
static bool take_lists(gc_phases *phases) {
    gc_weak_objects *weak = &phases->heap->weak;
    GC_ASSERT(!weak->is_resolving && !weak->waiting);
    for (size_t list = 0; list < LISTS; list++) {
        gc_weak **head = &weak->lists[list / GC_AGES][list % GC_AGES];
        weak->taken[list] = list % GC_AGES <= phases->oldest ? *head : NULL;
        if (!weak->taken[list]) continue;
        *head = NULL;
        weak->is_resolving = true;
    }
    weak->table = weak->next_table;
    weak->count_at_collection = weak->count;
    phases->has_doomed = false;
    return weak->is_resolving;
}

/* Returns the phase that it is then. */
static gc_phase work(gc_phases *phases, ptrdiff_t *units) {
    switch (phases->phase) {
    case GC_PHASE_TRACE:
        if (!trace_to_fixed_point(phases, units)) break;
        return take_lists(phases) ? GC_PHASE_RESOLVE : GC_PHASE_DONE;
    case GC_PHASE_RESOLVE:
        if (!walk(phases, units, resolve) || !trace_to_fixed_point(phases, units)) break;
        return phases->clears_none ? GC_PHASE_SETTLE : GC_PHASE_CLEAR;
    case GC_PHASE_CLEAR:
        if (!walk(phases, units, clear)) break;
        return phases->has_doomed ? GC_PHASE_REVIVE : GC_PHASE_SETTLE;
    case GC_PHASE_REVIVE:
        if (!walk(phases, units, revive) || !trace_to_fixed_point(phases, units)) break;
        return GC_PHASE_SETTLE;
    case GC_PHASE_SETTLE:
        if (!walk(phases, units, settle)) break;
        return GC_PHASE_DONE;
    case GC_PHASE_DONE:
        break;
    }
    return phases->phase;
}

void gc_phases_begin(gc_phases *phases) {
    GC_ASSERT(phases->phase == GC_PHASE_DONE && phases->heap->is_paused);
    phases->heap->last_collected = phases->oldest;
    if (phases->oldest == GC_OLD) gc_weak_drop_needless_tables(&phases->heap->weak);
    phases->phase = GC_PHASE_TRACE;
    GC_WATCH(GC_DEED_BEGINS, .at = phases);
    phases->tracer->keep_roots(phases->context);
}

bool gc_phases_advance(gc_phases *phases, ptrdiff_t *units) {
    GC_ASSERT(phases->phase != GC_PHASE_DONE);
    while (phases->phase != GC_PHASE_DONE) {
        const gc_phase next = work(phases, units);
        if (next == phases->phase) return false;
        phases->phase = next;
        phases->lists_begun = 0;
    }
    gc_weak_objects *weak = &phases->heap->weak;
    GC_ASSERT(!weak->waiting && !weak->woken);
    GC_ASSERT(!phases->heap->options.check || gc_weak_is_sound(weak));
    weak->is_resolving = false;
    GC_WATCH(GC_DEED_TRACED);
    phases->tracer->reclaim(phases->context);
    return true;
}

void gc_phases_run(gc_phases phases) {
    gc_phases_begin(&phases);
    while (!gc_phases_advance(&phases, &(ptrdiff_t){PTRDIFF_MAX / 2})) continue;
}

bool gc_phases_will_clear(const gc_phases *phases, const gc_weak *ephemeron) {
    return phases->phase == GC_PHASE_CLEAR && !survived(phases, ephemeron->key);
}
