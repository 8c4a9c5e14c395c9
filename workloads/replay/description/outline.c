#include "workloads/replay/description/outline.h"

#include "workloads/containers/array.h"
#include "workloads/replay/compiler/compile.h"

#include <gclab/value.h>

typedef struct tally {
    ARRAY(uint64_t) sizes; /* by cell */
    uint64_t live_bytes, peak_bytes, standard_bytes;
} tally;

static bool count_event(tally *t, const trace_event *event, replay_outline *outline) {
    if (event->kind == TRACE_FREE && event->object_cell < t->sizes.count) {
        t->live_bytes -= t->sizes.items[event->object_cell];
        t->standard_bytes -= gc_layout_standard_bytes(gc_blob(t->sizes.items[event->object_cell]));
    }
    if (event->kind != TRACE_ALLOCATE) return true;
    if (event->object_cell >= t->sizes.count && !array_resize(&t->sizes, event->object_cell + (size_t)1))
        return false;
    t->live_bytes += t->sizes.items[event->object_cell] = event->size;
    t->standard_bytes += gc_layout_standard_bytes(gc_blob(event->size));
    if (t->standard_bytes > outline->peak_live_bytes) outline->peak_live_bytes = t->standard_bytes;
    if (t->live_bytes > t->peak_bytes || outline->peak_allocation == 0) {
        t->peak_bytes = t->live_bytes;
        outline->peak_allocation = event->object;
    }
    return true;
}

static bool count_events(trace_reader *reader, replay_outline *outline, gc_error *error) {
    tally t = {0};
    trace_batch batch;
    trace_step outcome = TRACE_STEP_EVENT;
    bool fits = true;
    while (fits && (outcome = trace_reader_take(reader, &batch, error)) == TRACE_STEP_EVENT)
        for (size_t i = 0; fits && i < batch.count; i++) fits = count_event(&t, &batch.events[i], outline);
    array_free(&t.sizes);
    return fits ? outcome == TRACE_STEP_END : GC_FAIL(error, GC_ERROR_MEMORY, "no memory to read the trace");
}

bool replay_outline_read(const char *path, replay_outline *outline, gc_error *error) {
    trace_reader *reader = trace_reader_open(path, error);
    if (!reader) return false;
    trace_reader_show_progress(reader);
    *outline = (replay_outline){0};
    const bool counted = count_events(reader, outline, error);
    const trace_totals totals = *trace_reader_totals(reader);
    trace_reader_close(reader);
    outline->allocations = totals.allocations;
    outline->allocated_bytes = totals.allocated_bytes;
    outline->events = totals.events;
    if (!counted || (totals.traits & (TRACE_HAS_ROOTS | TRACE_HAS_FREES)) != TRACE_HAS_ROOTS) return counted;

    replay_facts facts;
    if (!replay_compile_into(path, NULL, REPLAY_NO_OUTPUT, &facts, error)) return false;
    outline->peak_allocation = facts.trace.peak_allocation;
    outline->peak_live_bytes = facts.peak_live_bytes;
    return true;
}
