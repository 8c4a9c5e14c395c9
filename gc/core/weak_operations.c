/* Making ephemerons and finalizers, and handing finalizers to the program. It is a client of the interface,
 * so it is compiled for each collector. */
#include "gc/core/roots.h"

#include <gclab/gc.h>

#ifdef GC_COUNTS_ROOTS
#include "gc/parts/counting/counted_weak.h"
#endif

_Static_assert(sizeof(gc_weak) == GC_WEAK_BYTES, "the interface states the size");

enum { KEY, VALUE, MADE, TABLE, ROOTS };

/* With the lists' lock held. */
static void adopt_table(gc_mutator *mutator, gc_value object, size_t buckets) {
    gc_weak_objects *weak = &gc_heap_of(mutator)->weak;
    if (!weak->has_table_globals)
        gc_set_link(&gc_heap_of(mutator)->roots.globals, &weak->table_globals, weak->table_roots,
                    GC_WEAK_TABLES);
    weak->has_table_globals = true;
    const gc_value first = gc_root_get(mutator, &weak->table_roots[0]);
    const size_t unused = !gc_is_null(first) && (void *)gc_words_of(first) == weak->table.buckets;
    gc_root_set(mutator, &weak->table_roots[unused], object);
    weak->table_buckets[unused] = buckets;
    weak->next_table = (gc_weak_table){(gc_weak **)gc_words_of(object), buckets - 1, weak->table.origin};
    if (weak->is_resolving) return;
#ifdef GC_COUNTS_ROOTS
    gc_counted_weak_rehash(weak);
#endif
    weak->table = weak->next_table;
    gc_root_set(mutator, &weak->table_roots[!unused], gc_null());
}

static size_t wanted_buckets(gc_mutator *mutator) {
    const gc_weak_objects *weak = &gc_heap_of(mutator)->weak;
#ifdef GC_MARKS_IN_STEPS
    /* Late in a cycle, so large an allocation would take many steps in one pause. */
    if (mutator->marking && weak->count / 2 <= weak->next_table.mask) return 0;
#endif
    return gc_weak_wanted_buckets(weak);
}

/* False if it has to grow and cannot. */
static bool fit_table(gc_mutator *mutator, gc_root *root) {
    gc_heap *heap = gc_heap_of(mutator);
    const gc_weak_objects *weak = &heap->weak;
    gc_lists_lock(heap);
    const size_t buckets = wanted_buckets(mutator), mask = weak->next_table.mask;
    gc_lists_unlock(heap);
    if (GC_LIKELY(!buckets)) return true;
    const gc_value table = gc_new(mutator, root, gc_blob(buckets * sizeof(gc_weak *)));
    gc_lists_lock(heap);
    const bool fits = !gc_is_null(table) || gc_weak_wanted_buckets(weak) <= weak->next_table.mask;
    /* Another thread, or a collection, may have changed the table meanwhile. */
    if (!gc_is_null(table) && weak->next_table.mask == mask) adopt_table(mutator, table, buckets);
    gc_lists_unlock(heap);
    return fits;
}

/* What the program puts into a weak object, or takes from the queue, is hidden from a cycle under way. */
static void keep_for_this_cycle(gc_mutator *mutator, const gc_weak *fields) {
    (void)mutator, (void)fields;
#ifdef GC_MARKS_IN_STEPS
    gc_shade_if_marking(mutator, fields->key);
    gc_shade_if_marking(mutator, fields->value);
#endif
}

static void enlist(gc_mutator *mutator, gc_value made, gc_weak_kind kind) {
    gc_weak_objects *weak = &gc_heap_of(mutator)->weak;
    gc_weak *fields = gc_weak_fields(weak, made);
    if (!gc_this_collector()->abilities.weak_objects) return;
    keep_for_this_cycle(mutator, fields);
    gc_lists_lock(gc_heap_of(mutator));
    weak->count++;
#ifdef GC_COUNTS_ROOTS
    if (kind == GC_WEAK_FINALIZER) gc_count_up(mutator, made);
    gc_counted_weak_enter((gc_counting_heap *)gc_heap_of(mutator), fields);
#else
    gc_weak_list(weak, fields, kind, GC_YOUNG);
#endif
    gc_lists_unlock(gc_heap_of(mutator));
}

/* `root` may be null. */
static gc_value make(gc_mutator *mutator, gc_root *root, gc_weak_kind kind, unsigned tag, gc_value key,
                     gc_value value) {
    gc_frame frame;
    gc_root roots[ROOTS];
    gc_frame_push(mutator, &frame, roots, ROOTS);
    gc_root_set(mutator, &roots[KEY], key);
    gc_root_set(mutator, &roots[VALUE], value);
    gc_value made = gc_new(mutator, &roots[MADE], gc_tagged(gc_blob(GC_WEAK_BYTES), tag));
#ifndef GC_HEADERLESS
    /* Before the next safepoint, from which a marker may be reading the header. */
    if (!gc_is_null(made) && kind == GC_WEAK_EPHEMERON) gc_object_of(made)->header |= GC_HEADER_MAPPED;
#endif
    if (!gc_is_null(made))
        made = fit_table(mutator, &roots[TABLE]) ? gc_root_get(mutator, &roots[MADE]) : gc_null();
    if (!gc_is_null(made)) {
        gc_words_of(made)[GC_WEAK_KEY_WORD] = gc_root_get(mutator, &roots[KEY]);
        gc_words_of(made)[GC_WEAK_VALUE_WORD] = gc_root_get(mutator, &roots[VALUE]);
        enlist(mutator, made, kind);
        if (root) gc_root_set(mutator, root, made);
    }
    gc_frame_pop(mutator, &frame);
    return made;
}

gc_value gc_ephemeron_make(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key, gc_value value) {
    return make(mutator, root, GC_WEAK_EPHEMERON, tag, key, value);
}

gc_value gc_finalizer_make(gc_mutator *mutator, gc_value object, gc_value token) {
    if (!gc_this_collector()->abilities.weak_objects) return gc_from_bool(true);
    return make(mutator, NULL, GC_WEAK_FINALIZER, 0, object, token);
}

bool gc_finalizer_take(gc_mutator *mutator, gc_root *object, gc_root *token) {
    gc_weak_objects *weak = &gc_heap_of(mutator)->weak;
    gc_lists_lock(gc_heap_of(mutator));
    const gc_weak *fields = gc_weak_dequeue(weak);
    gc_lists_unlock(gc_heap_of(mutator));
    if (!fields) return false;
    keep_for_this_cycle(mutator, fields);
    /* Under counting, the roots take over the record's references. */
    gc_root unwanted = {0};
    gc_root_replace(mutator, object, fields->key);
    gc_root_replace(mutator, token ? token : &unwanted, fields->value);
    gc_root_replace(mutator, &unwanted, gc_null());
#ifdef GC_COUNTS_ROOTS
    gc_count_down(mutator, gc_weak_reference(weak, fields));
#endif
    return true;
}
