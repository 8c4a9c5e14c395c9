#include "gc/parts/counting/change_log.h"

enum {
    BUDGET_SHARE = 32,
    /* Is left for the stores that come before the next safepoint. */
    RESERVE_SHARE = 8,
};

static size_t fit(void *owner, size_t bytes) {
    gc_change_log *log = owner;
    const size_t words = gc_max(bytes / sizeof(gc_value), gc_change_log_words(log));
    log->end = log->start + words;
    log->nearly_full = log->end - words / RESERVE_SHARE;
    return words * sizeof(gc_value);
}

bool gc_change_log_open(gc_change_log *log, gc_heap *heap) {
    gc_value *start = gc_budget_take_list(&heap->budget, BUDGET_SHARE, fit, log);
    if (!start) return false;
    *log = (gc_change_log){.start = start, .top = start, .large = &heap->large};
    fit(log, heap->budget.limit_bytes / BUDGET_SHARE);
    return true;
}

void gc_change_log_clear(gc_change_log *log) {
    log->peak_entries = gc_max(log->peak_entries, log->entries);
    log->top = log->start;
    log->lost = log->entries = 0;
    log->is_abandoned = false;
}

void gc_change_log_forget(gc_change_log *log) {
    gc_change_log_clear(log);
    for (gc_large *large = NULL; (large = gc_large_space_next(log->large, large));)
        memset(gc_large_slot_bits(large), 0, gc_bitmap_bytes(large->values));
}

/* A log that starts out more than half full would ask for a collection again and again. */
void gc_change_log_add_root(void *context, gc_value *root) {
    gc_change_log *log = context;
    GC_ASSERT_HOT(log->lost == gc_change_log_words(log));
    if (!gc_is_reference(*root)) return;
    if (log->top - log->start >= log->end - log->top) {
        log->is_abandoned = true;
        return;
    }
    *log->top++ = *root;
    log->lost++;
}

gc_object *gc_change_log_unlog_slot(const gc_change_log *log, const gc_value *slot, gc_object *likely_owner) {
    gc_object *owner = likely_owner;
    if (!owner || (uintptr_t)slot - (uintptr_t)owner >= gc_large_of(owner)->bytes)
        owner = gc_large_space_find(log->large, (uintptr_t)slot);
    gc_bitmap_clear(gc_large_slot_bits(gc_large_of(owner)), (size_t)(slot - owner->words));
    return owner;
}
