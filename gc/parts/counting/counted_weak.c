#include "gc/parts/counting/counted_weak.h"

static gc_object *object_of(gc_weak *fields) {
    return (gc_object *)fields - 1;
}

static gc_weak_kind kind_of(gc_weak *fields) {
    return gc_header_is_ephemeron(object_of(fields)->header) ? GC_WEAK_EPHEMERON : GC_WEAK_FINALIZER;
}

static void link_into(const gc_weak_table *table, gc_weak *fields) {
    fields->link = gc_weak_bucket(table, fields->key);
    fields->next = *fields->link;
    if (fields->next) fields->next->link = &fields->next;
    *fields->link = fields;
}

static void take_out(gc_weak *fields) {
    GC_ASSERT(*fields->link == fields);
    *fields->link = fields->next;
    if (fields->next) fields->next->link = fields->link;
    fields->link = NULL;
}

static void count(gc_counting_heap *self, gc_value value) {
    if (gc_is_reference(value)) gc_counting_add_reference(self, gc_object_of(value));
}

static void uncount(gc_counting_heap *self, gc_value value) {
    if (gc_is_reference(value)) gc_counting_forget_reference(self, gc_object_of(value));
}

void gc_counted_weak_enter(gc_counting_heap *self, gc_weak *fields) {
    link_into(&self->base.heap.weak.table, fields);
    count(self, fields->value);
    gc_object_of(fields->key)->header |= GC_HEADER_WATCHED;
    if (kind_of(fields) == GC_WEAK_EPHEMERON) object_of(fields)->header |= GC_HEADER_WATCHED;
}

/* Returns the first of those that it held. */
static gc_weak *empty_bucket(const gc_weak_table *table, size_t bucket) {
    gc_weak *first = table->buckets[bucket];
    table->buckets[bucket] = NULL;
    return first;
}

void gc_counted_weak_rehash(gc_weak_objects *weak) {
    for (size_t bucket = 0; bucket <= weak->table.mask; bucket++) {
        for (gc_weak *fields = empty_bucket(&weak->table, bucket), *next; fields; fields = next) {
            next = fields->next;
            link_into(&weak->next_table, fields);
        }
    }
}

bool gc_counted_weak_let_die(gc_counting_heap *self, gc_object *object) {
    gc_weak_objects *weak = &self->base.heap.weak;
    const gc_value dying = gc_reference_to(object);
    bool is_revived = false;
    for (gc_weak *fields = *gc_weak_bucket(&weak->table, dying), *next; fields; fields = next) {
        next = fields->next;
        if (fields->key.bits != dying.bits) continue;
        take_out(fields);
        if (kind_of(fields) == GC_WEAK_FINALIZER) {
            gc_weak_list(weak, fields, GC_WEAK_QUEUED, GC_OLD);
            count(self, dying);
            is_revived = true;
        } else {
            weak->count--;
            fields->key = gc_null();
            fields->next = self->cleared;
            self->cleared = fields;
            gc_counting_add_reference(self, object_of(fields));
        }
    }
    if (is_revived) return false;
    gc_weak *own = gc_weak_fields(weak, dying);
    if (gc_header_is_ephemeron(object->header) && !gc_is_null(own->key)) {
        take_out(own);
        weak->count--;
    }
    return true;
}

static void for_each_queued_reference(gc_counting_heap *self, void (*apply)(gc_counting_heap *, gc_value)) {
    for (gc_weak *fields = self->base.heap.weak.lists[GC_WEAK_QUEUED][GC_OLD]; fields;
         fields = fields->next) {
        apply(self, fields->key);
        apply(self, fields->value);
    }
}

void gc_counted_weak_before_trace(gc_counting_heap *self) {
    gc_weak_objects *weak = &self->base.heap.weak;
    GC_ASSERT(!self->cleared);
    for_each_queued_reference(self, uncount);
    for (size_t bucket = 0; bucket <= weak->table.mask; bucket++) {
        for (gc_weak *fields = empty_bucket(&weak->table, bucket), *next; fields; fields = next) {
            next = fields->next;
            fields->waiting = NULL;
            uncount(self, fields->value);
            gc_weak_list(weak, fields, kind_of(fields), GC_OLD);
        }
    }
}

void gc_counted_weak_after_trace(gc_counting_heap *self) {
    for_each_queued_reference(self, count);
    for (size_t kind = GC_WEAK_FINALIZER; kind <= GC_WEAK_EPHEMERON; kind++) {
        gc_weak **list = &self->base.heap.weak.lists[kind][GC_OLD];
        for (gc_weak *fields; (fields = *list);) {
            *list = fields->next;
            gc_counted_weak_enter(self, fields);
        }
    }
}
