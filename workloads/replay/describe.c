#include "workloads/replay/history.h"

#define NEVER_DIES UINT32_MAX

typedef struct survey {
    const history *past;
    trace_description *out;
    uint64_t *clock_after;      /* by object: the bytes allocated up to and with it */
    uint32_t *death_batch;      /* by object: the allocations before its death */
    trace_object *final_target; /* by slot */
    uint64_t live_bytes, recent_peak_bytes;
} survey;

static void histogram_add(trace_histogram *histogram, uint64_t value, uint64_t bytes) {
    const int bucket = value == 0 ? 0 : 64 - __builtin_clzll(value);
    histogram->objects[bucket]++;
    histogram->bytes[bucket] += bytes;
}

static uint64_t age_of(const survey *s, trace_object object) {
    return s->out->allocated_bytes - s->clock_after[object];
}

static void note_birth(survey *s, trace_object object, uint64_t bytes_per_point) {
    trace_description *out = s->out;
    const uint64_t size = s->past->sizes.items[object];
    out->allocations++;
    s->clock_after[object] = out->allocated_bytes += size;
    s->death_batch[object] = NEVER_DIES;
    histogram_add(&out->sizes, size, size);

    s->live_bytes += size;
    if (s->live_bytes > out->peak_live_bytes || out->peak_allocation == 0) {
        out->peak_live_bytes = s->live_bytes;
        out->peak_allocation = out->allocations;
    }
    if (s->live_bytes > s->recent_peak_bytes) s->recent_peak_bytes = s->live_bytes;
    const bool starts_interval =
        out->allocated_bytes / bytes_per_point > s->clock_after[object - 1] / bytes_per_point;
    if (starts_interval || object == s->past->object_count) {
        out->live_points[out->live_point_count++] =
            (trace_live_point){out->allocated_bytes, s->recent_peak_bytes};
        s->recent_peak_bytes = 0;
    }
}

static void note_death(survey *s, trace_object object) {
    const uint64_t size = s->past->sizes.items[object];
    s->out->frees++;
    s->live_bytes -= size;
    s->death_batch[object] = (uint32_t)s->out->allocations;
    histogram_add(&s->out->lifetimes, age_of(s, object), size);
}

static void note_store(survey *s, history_slot slot, trace_object target) {
    s->final_target[slot] = target;
    if (target == TRACE_NULL) return;
    s->out->pointer_stores++;
    const trace_object source = s->past->slot_owner[slot];
    if (source >= target) return;
    s->out->old_to_young_stores++;
    s->out->nursery_stores += age_of(s, source) >= TRACE_YOUNG_BYTES && age_of(s, target) < TRACE_YOUNG_BYTES;
}

static void survey_steps(survey *s) {
    const history *past = s->past;
    uint64_t total_bytes = 0;
    for (trace_object object = 1; object <= past->object_count; object++)
        total_bytes += past->sizes.items[object];
    const uint64_t bytes_per_point = total_bytes / TRACE_CURVE_POINTS + 1;

    progress line = {0};
    progress_begin(&line, (double)past->steps.count, "describing the trace");
    for (size_t i = 0; i < past->steps.count; i++) {
        const step next = past->steps.items[i];
        if (next.kind == STEP_BIRTH) note_birth(s, next.object, bytes_per_point);
        if (next.kind == STEP_DEATH) note_death(s, next.object);
        if (next.kind == STEP_STORE) note_store(s, next.slot, next.object);
        s->out->stores += next.kind == STEP_STORE || next.kind == STEP_PLAIN_STORE;
        step_progress(&line, i);
    }
    progress_end(&line);
    s->out->has_pointers = s->out->pointer_stores > 0;
    s->out->end_live_objects = s->out->allocations - s->out->frees;
    s->out->end_live_bytes = s->live_bytes;
}

/* The target of an edge between dead objects, as replay leaves it; or null. An edge into an object that died
 * in an earlier batch was nulled then. */
static trace_object dead_target(const survey *s, trace_object source, history_slot slot) {
    const trace_object target = s->final_target[slot];
    const uint32_t batch = s->death_batch[target];
    return batch != NEVER_DIES && batch >= s->death_batch[source] ? target : TRACE_NULL;
}

/* Counts references among the dead and releases what it can. What is left is what counting leaks. */
static bool find_cyclic_garbage(survey *s) {
    const history *past = s->past;
    uint32_t *counts = calloc(past->object_count + 1, sizeof *counts);
    trace_object *released = calloc(past->object_count + 1, sizeof *released);
    const bool fits = counts && released;
    if (fits) {
        for (history_slot slot = 1; slot <= past->slot_count; slot++)
            counts[dead_target(s, past->slot_owner[slot], slot)]++;
        for (trace_object object = 1; object <= past->object_count; object++) {
            size_t pending = 0;
            if (counts[object] == 0) released[pending++] = object;
            while (pending > 0) {
                const trace_object source = released[--pending];
                for (history_slot slot = past->first_slot[source]; slot < past->first_slot[source + 1];
                     slot++) {
                    const trace_object target = dead_target(s, source, slot);
                    /* The outer loop has yet to reach a later object, and releases it then. */
                    if (target != TRACE_NULL && --counts[target] == 0 && target < object)
                        released[pending++] = target;
                }
            }
        }
        for (trace_object object = 1; object <= past->object_count; object++) {
            if (counts[object] == 0) continue;
            s->out->cyclic_garbage_objects++;
            s->out->cyclic_garbage_bytes += past->sizes.items[object];
        }
    }
    free(counts);
    free(released);
    return fits;
}

bool replay_history_describe(const history *past, trace_description *description, gc_error *error) {
    survey s = {
        .past = past,
        .out = description,
        .clock_after = calloc(past->object_count + 1, sizeof *s.clock_after),
        .death_batch = calloc(past->object_count + 1, sizeof *s.death_batch),
        .final_target = calloc(past->slot_count + 1, sizeof *s.final_target),
    };
    bool fits = s.clock_after && s.death_batch && s.final_target;
    if (fits) {
        survey_steps(&s);
        fits = find_cyclic_garbage(&s);
    }
    free(s.clock_after);
    free(s.death_batch);
    free(s.final_target);
    return fits || COMPILE_OUT_OF_MEMORY(error);
}
