/* Checks that each event makes sense after the ones before it, gives out cells and keeps the totals. Readers
 * and writers share it, so what one accepts the other does. It remembers live objects only. */
#ifndef WORKLOADS_TRACE_LEDGER_H
#define WORKLOADS_TRACE_LEDGER_H

#include "workloads/trace/object_table.h"

#include <gclab/error.h>

/* All zeros is an empty one. A live object has an entry, which holds its cell and its count of slots. */
typedef struct trace_ledger {
    trace_totals totals;
    object_table entries;
    int_map wide; /* object -> slots, where they are too many for an entry */
    trace_cell last_cell;
    ARRAY(trace_cell) spare_cells;
    ARRAY(uint32_t)
    extra_roots; /* by cell, beyond the one from birth, so all ones means none; grown on demand */
} trace_ledger;

/* Returns how many of the events were entered, which is `count` unless the next is refused. The message gives
 * the cause and no place. Unless it is null, `with_cells` is `events` again, and has its cells filled in. */
size_t trace_ledger_enter(trace_ledger *ledger, const trace_event *events, size_t count,
                          trace_event *with_cells, gc_error *error);

bool trace_ledger_is_live(const trace_ledger *ledger, trace_object object);

/* Such an object is alive for certain. A live one with no root may have become unreachable. */
bool trace_ledger_has_root(const trace_ledger *ledger, trace_object object);

void trace_ledger_free(trace_ledger *ledger);

#endif
