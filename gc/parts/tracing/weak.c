#include "gc/parts/tracing/weak.h"

enum {
    /* What the few buckets serve. Beyond it a table is worth its pages. */
    FEW_WEAK_OBJECTS = 8 * GC_FEW_BUCKETS,
    /* Enough to be a large object, which never moves. */
    LEAST_TABLE_BUCKETS = GC_SMALL_MAX_BYTES / GC_WORD_BYTES,
    /* A table shrinks only when it is this many times too large. */
    SLACK = 8,
};

static void use_few_buckets(gc_weak_objects *weak) {
    weak->table = weak->next_table =
        (gc_weak_table){weak->few_buckets, GC_FEW_BUCKETS - 1, weak->table.origin};
}

void gc_weak_open(gc_weak_objects *weak, bool has_headers, uintptr_t origin) {
    weak->table.origin = origin;
    weak->header_bytes = has_headers ? sizeof(gc_object) : 0;
    use_few_buckets(weak);
}

/* Between the steps of a cycle, the queue may be among the lists that were taken. */
gc_weak *gc_weak_dequeue(gc_weak_objects *weak) {
    for (size_t age = GC_AGES; age-- > 0;) {
        gc_weak **queue = &weak->lists[GC_WEAK_QUEUED][age];
        if (!*queue) queue = &weak->taken[(size_t)GC_WEAK_QUEUED * GC_AGES + age];
        gc_weak *fields = *queue;
        if (!fields) continue;
        *queue = fields->next;
        if (weak->cursor == fields) weak->cursor = fields->next;
        weak->count--;
        return fields;
    }
    return NULL;
}

size_t gc_weak_wanted_buckets(const gc_weak_objects *weak) {
    const size_t buckets = weak->next_table.mask + 1;
    if (weak->count >= buckets)
        return weak->count < FEW_WEAK_OBJECTS  ? 0
               : buckets < LEAST_TABLE_BUCKETS ? LEAST_TABLE_BUCKETS
                                               : 2 * buckets;
    const bool is_too_large = buckets >= (size_t)SLACK * LEAST_TABLE_BUCKETS &&
                              weak->count < buckets / SLACK && weak->count_at_collection < buckets / SLACK;
    return is_too_large ? buckets / (SLACK / 2) : 0;
}

void gc_weak_drop_needless_tables(gc_weak_objects *weak) {
    if (weak->count >= FEW_WEAK_OBJECTS / 2) return;
    use_few_buckets(weak);
    for (size_t i = 0; i < GC_WEAK_TABLES; i++) weak->table_roots[i].word = 0;
}

gc_census gc_weak_leave_out_tables(const gc_weak_objects *weak, gc_census census) {
    for (size_t i = 0; i < GC_WEAK_TABLES; i++) {
        if (!weak->table_roots[i].word) continue;
        census.objects--;
        if (census.bytes != GC_NOT_MEASURED)
            census.bytes -= gc_layout_standard_bytes(gc_array(weak->table_buckets[i]));
    }
    return census;
}

bool gc_weak_is_sound(const gc_weak_objects *weak) {
    size_t listed = 0;
    for (size_t kind = 0; kind < GC_WEAK_KINDS; kind++) {
        for (size_t age = 0; age < GC_AGES; age++) {
            for (const gc_weak *fields = weak->lists[kind][age]; fields; fields = fields->next, listed++)
                if (!gc_is_reference(fields->key) || fields->waiting) return false;
        }
    }
    for (size_t bucket = 0; bucket <= weak->table.mask; bucket++)
        if (weak->table.buckets[bucket]) return false;
    return listed == weak->count;
}

void gc_weak_wait(gc_weak_objects *weak, gc_weak *fields, gc_value awaited) {
    GC_ASSERT(!fields->waiting);
    fields->waiting = fields;
    gc_weak_join(gc_weak_bucket(&weak->table, awaited), fields);
    weak->waiting++;
}

gc_weak *gc_weak_take_woken(gc_weak_objects *weak) {
    gc_weak *last = weak->woken;
    if (!last) return NULL;
    gc_weak *first = last->waiting;
    last->waiting = first->waiting;
    if (first == last) weak->woken = NULL;
    first->waiting = NULL;
    weak->waiting--;
    return first;
}

void gc_weak_relocate(gc_weak_objects *weak, void (*relocate)(void *context, gc_value *slot), void *context) {
    for (size_t kind = 0; kind < GC_WEAK_KINDS; kind++) {
        gc_weak **lists = weak->lists[kind];
        GC_ASSERT(!lists[GC_YOUNG]);
        while (lists[GC_MIDDLE]) {
            gc_weak *fields = lists[GC_MIDDLE];
            lists[GC_MIDDLE] = fields->next;
            gc_value self = gc_weak_reference(weak, fields);
            relocate(context, &fields->key);
            relocate(context, &fields->value);
            relocate(context, &self);
            fields->next = lists[GC_OLD];
            lists[GC_OLD] = gc_weak_fields(weak, self);
        }
    }
}
