#include "workloads/trace/ledger.h"
#include "workloads/io/count_text.h"

#include <inttypes.h>

static const uint32_t NO_ROOTS = UINT32_MAX, WIDE = UINT32_MAX;

static trace_cell cell_of(uint64_t entry) {
    return (trace_cell)entry;
}

static uint64_t slots_of(const trace_ledger *ledger, trace_object object, uint64_t entry) {
    return entry >> 32 == WIDE ? *int_map_find(&ledger->wide, object) : entry >> 32;
}

bool trace_ledger_is_live(const trace_ledger *ledger, trace_object object) {
    return object_table_get(&ledger->entries, object) != 0;
}

bool trace_ledger_has_root(const trace_ledger *ledger, trace_object object) {
    const trace_cell cell = cell_of(object_table_get(&ledger->entries, object));
    return cell != 0 && (cell >= ledger->extra_roots.count || ledger->extra_roots.items[cell] != NO_ROOTS);
}

static bool past_limit(uint64_t limit, const char *of_what, gc_error *error) {
    return GC_FAIL(error, GC_ERROR_INPUT, "past the limit of %" PRIu64 " %s", limit, of_what);
}

static bool out_of_memory(gc_error *error) {
    return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
}

static bool not_live(const trace_ledger *ledger, trace_object object, const char *role, gc_error *error) {
    if (object == TRACE_NULL || object > ledger->totals.allocations)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s was never allocated", role);
    return GC_FAIL(error, GC_ERROR_INPUT, "use after death: %s was freed before", role);
}

typedef struct event_cells {
    trace_cell object, target;
} event_cells;

static bool check_allocation(const trace_totals *totals, const trace_event *event, gc_error *error) {
    if (totals->allocations == TRACE_MAX_OBJECTS) return past_limit(TRACE_MAX_OBJECTS, "objects", error);
    if (event->size > TRACE_MAX_OBJECT_BYTES)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "an object of %" PRIu64 " bytes is past the size limit of %" PRIu64 " TiB",
                       event->size, TRACE_MAX_OBJECT_BYTES >> 40);
    if (event->slots > TRACE_MAX_SLOTS) return past_limit(TRACE_MAX_SLOTS, "slots in an object", error);
    if (totals->allocated_bytes + event->size > TRACE_MAX_TOTAL_BYTES)
        return past_limit(TRACE_MAX_TOTAL_BYTES, "bytes allocated in all", error);
    return event->object == totals->allocations + 1 ||
           GC_FAIL(error, GC_ERROR_INPUT, "object %" PRIu32 " is allocated out of turn", event->object);
}

static bool enter_allocation(trace_ledger *ledger, const trace_event *event, event_cells *cells,
                             gc_error *error) {
    if (!check_allocation(&ledger->totals, event, error)) return false;
    const trace_object object = event->object;
    if (event->slots >= WIDE && !int_map_put(&ledger->wide, object, event->slots))
        return out_of_memory(error);
    cells->object = ledger->spare_cells.count ? array_pop(&ledger->spare_cells) : ++ledger->last_cell;
    const uint64_t entry = (event->slots < WIDE ? event->slots : WIDE) << 32 | cells->object;
    if (!object_table_add(&ledger->entries, object, entry)) return out_of_memory(error);
    ledger->totals.allocations++;
    ledger->totals.allocated_bytes += event->size;
    return true;
}

static bool enter_store(trace_ledger *ledger, const trace_event *event, event_cells *cells, gc_error *error) {
    const uint64_t entry = object_table_get(&ledger->entries, event->object);
    if (!entry) return not_live(ledger, event->object, "the object stored into", error);
    cells->object = cell_of(entry);
    const uint64_t slots = slots_of(ledger, event->object, entry);
    if (event->slot >= slots)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "slot %" PRIu64 " is out of range: the object has %" PRIu64 " slot%s, numbered from 0",
                       event->slot, slots, plural(slots));
    if (event->target != TRACE_NULL) {
        cells->target = cell_of(object_table_get(&ledger->entries, event->target));
        if (!cells->target) return not_live(ledger, event->target, "the store's target", error);
        ledger->totals.traits |= TRACE_HAS_POINTERS;
    }
    ledger->totals.stores++;
    return true;
}

static bool enter_free(trace_ledger *ledger, const trace_event *event, event_cells *cells, gc_error *error) {
    const uint64_t entry = object_table_remove(&ledger->entries, event->object);
    if (!entry) return not_live(ledger, event->object, "the object to free", error);
    if (entry >> 32 == WIDE) int_map_remove(&ledger->wide, event->object, NULL);
    cells->object = cell_of(entry);
    if (cells->object < ledger->extra_roots.count) ledger->extra_roots.items[cells->object] = 0;
    ledger->totals.frees++;
    ledger->totals.traits |= TRACE_HAS_FREES;
    return array_push(&ledger->spare_cells, cells->object) || out_of_memory(error);
}

static bool enter_root(trace_ledger *ledger, const trace_event *event, event_cells *cells, gc_error *error) {
    cells->object = cell_of(object_table_get(&ledger->entries, event->object));
    if (!cells->object) return not_live(ledger, event->object, "the root's object", error);
    if (!array_resize(&ledger->extra_roots, (size_t)ledger->last_cell + 1)) return out_of_memory(error);
    uint32_t *extra = &ledger->extra_roots.items[cells->object];
    if (event->kind == TRACE_ROOT_DROP && *extra == NO_ROOTS)
        return GC_FAIL(error, GC_ERROR_INPUT, "the object has no root left to drop");
    *extra = event->kind == TRACE_ROOT_ADD ? *extra + 1 : *extra - 1;
    ledger->totals.traits |= TRACE_HAS_ROOTS;
    return true;
}

static bool enter_mark(trace_totals *totals, const trace_event *event, gc_error *error) {
    trace_marks *marks = &totals->marks;
    if (event->object != TRACE_NULL) return GC_FAIL(error, GC_ERROR_INPUT, "a mark names no object");
    if (event->kind == TRACE_REQUEST_DONE) {
        marks->requests++;
    } else if (event->kind == TRACE_REGION_BEGINS) {
        marks->beginnings++;
        marks->has_end = false;
        marks->allocations_before = totals->allocations;
    } else if (!marks->has_end) {
        marks->has_end = true;
        marks->allocations_to_end = totals->allocations;
    }
    return true;
}

static bool enter_root_writes(trace_totals *totals, const trace_event *event, gc_error *error) {
    if (event->kind != TRACE_ROOT_WRITES || event->object != TRACE_NULL)
        return GC_FAIL(error, GC_ERROR_INPUT, "unknown kind of event %d", (int)event->kind);
    if (event->size == 0 || event->size > TRACE_MAX_ROOT_WRITES)
        return GC_FAIL(error, GC_ERROR_INPUT, "a count of writes to roots is from 1 to %d",
                       TRACE_MAX_ROOT_WRITES);
    totals->root_writes += event->size;
    return true;
}

/* Stored files and records hold digests, so this can never change. */
static uint64_t digest_word(uint64_t digest, uint64_t word) {
    const uint64_t product = (digest + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ product >> 32;
}

static uint64_t digest_start(uint64_t digest, const trace_event *event) {
    return digest_word(digest_word(digest, (uint64_t)event->thread << 32 | event->kind), event->object);
}

/* One test of the kind serves both the check and the digest. */
static inline bool enter(trace_ledger *ledger, const trace_event *event, event_cells *cells, uint64_t *digest,
                         gc_error *error) {
    uint64_t next = digest_start(*digest, event);
    if (event->kind == TRACE_STORE) {
        next = digest_word(digest_word(next, event->slot), event->target);
        if (!enter_store(ledger, event, cells, error)) return false;
    } else if (event->kind == TRACE_ALLOCATE) {
        next = digest_word(digest_word(next, event->size), event->slots);
        if (!enter_allocation(ledger, event, cells, error)) return false;
    } else if (event->kind == TRACE_FREE) {
        if (!enter_free(ledger, event, cells, error)) return false;
    } else if (trace_is_mark(event->kind)) {
        if (!enter_mark(&ledger->totals, event, error)) return false;
    } else if (event->kind >= TRACE_ROOT_WRITES) {
        next = digest_word(next, event->size);
        if (!enter_root_writes(&ledger->totals, event, error)) return false;
    } else if (!enter_root(ledger, event, cells, error)) {
        return false;
    }
    *digest = next;
    return true;
}

size_t trace_ledger_enter(trace_ledger *ledger, const trace_event *events, size_t count,
                          trace_event *with_cells, gc_error *error) {
    const uint64_t room = TRACE_MAX_EVENTS - ledger->totals.events;
    const size_t most = count < room ? count : room;
    uint64_t digest = ledger->totals.digest;
    size_t done = 0;
    for (; done < most; done++) {
        event_cells cells = {0};
        if (!enter(ledger, &events[done], &cells, &digest, error)) break;
        if (with_cells) {
            with_cells[done].object_cell = cells.object;
            with_cells[done].target_cell = cells.target;
        }
    }
    if (done == room && done < count) past_limit(TRACE_MAX_EVENTS, "events", error);
    ledger->totals.events += done;
    ledger->totals.digest = digest;
    return done;
}

void trace_ledger_free(trace_ledger *ledger) {
    object_table_free(&ledger->entries);
    int_map_free(&ledger->wide);
    array_free(&ledger->spare_cells);
    array_free(&ledger->extra_roots);
}
