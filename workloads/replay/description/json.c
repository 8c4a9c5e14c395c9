#include "workloads/replay/description/json.h"

#include <inttypes.h>

static json_t *share_json(uint64_t part, uint64_t whole) {
    return whole > 0 ? json_real((double)part / (double)whole) : json_null();
}

/* Takes over both, and returns null if either is. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

static json_t *histogram_json(const trace_histogram *histogram) {
    size_t first = 0, end = TRACE_HISTOGRAM_BUCKETS;
    while (first < end && histogram->objects[first] == 0) first++;
    while (first < end && histogram->objects[end - 1] == 0) end--;
    json_t *rows = json_array();
    for (size_t i = first; i < end; i++) {
        const uint64_t from = i > 0 ? UINT64_C(1) << (i - 1) : 0, to = i > 0 ? from * 2 - 1 : 0;
        rows = append(rows, json_pack("{sI sI sI sI}", "from_bytes", (json_int_t)from, "to_bytes",
                                      (json_int_t)to, "objects", (json_int_t)histogram->objects[i], "bytes",
                                      (json_int_t)histogram->bytes[i]));
    }
    return rows;
}

static json_t *curve_json(const trace_description *trace) {
    json_t *rows = json_array();
    for (size_t i = 0; i < trace->live_point_count; i++)
        rows = append(rows, json_pack("{sI sI}", "allocated_bytes",
                                      (json_int_t)trace->live_points[i].allocated_bytes, "live_bytes",
                                      (json_int_t)trace->live_points[i].live_bytes));
    return rows;
}

static json_t *count_json(uint64_t count) {
    return json_integer((json_int_t)count);
}

static json_t *text_json(const char *text) {
    return text[0] ? json_string(text) : json_null();
}

static json_t *warnings_json(const trace_origin *origin) {
    json_t *sentences = json_array();
    for (size_t i = 0; i < origin->warning_count; i++)
        sentences = append(sentences, json_string(origin->warnings[i]));
    return sentences;
}

json_t *replay_facts_json(const replay_facts *facts) {
    const trace_description *trace = &facts->trace;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"format", json_string(trace->format)},
        {"digest", json_sprintf("%016" PRIx64, facts->digest)},
        {"warning", text_json(trace->warning)},
        {"capture_warnings", warnings_json(&trace->origin)},
        {"program_cpu_ns",
         trace->origin.program_cpu_ns > 0 ? count_json(trace->origin.program_cpu_ns) : json_null()},
        {"left_out", text_json(facts->left_out)},
        {"has_pointers", json_boolean(trace->has_pointers)},
        {"deaths_computed", json_boolean(trace->deaths_computed)},
        {"lifetimes_guessed", json_boolean(trace->lifetimes_guessed)},
        {"stores_scanned", json_boolean(trace->stores_scanned)},
        {"self_recorded", json_boolean(trace->self_recorded)},
        {"cut_short", json_boolean(trace->cut_short)},
        {"is_prefix", json_boolean(facts->is_prefix)},
        {"allocations", count_json(trace->allocations)},
        {"measured_allocations", count_json(facts->measured_allocations)},
        {"whole_allocations", facts->is_prefix && facts->whole_allocations == 0
                                  ? json_null()
                                  : count_json(facts->whole_allocations)},
        {"region_allocations", facts->is_prefix && facts->whole_allocations == 0
                                   ? json_null()
                                   : count_json(facts->region_allocations)},
        {"own_requests", count_json(facts->own_requests)},
        {"skipped_allocations", count_json(facts->skipped_allocations)},
        {"teardown_allocations", count_json(facts->teardown_allocations)},
        {"teardown_frees", count_json(facts->teardown_frees)},
        {"peak_allocation", count_json(trace->peak_allocation)},
        {"frees", count_json(trace->frees)},
        {"allocated_bytes", count_json(trace->allocated_bytes)},
        {"peak_live_bytes", count_json(trace->peak_live_bytes)},
        {"end_live_objects", count_json(trace->end_live_objects)},
        {"end_live_bytes", count_json(trace->end_live_bytes)},
        {"stores", count_json(trace->stores)},
        {"root_writes", count_json(facts->root_writes)},
        {"self_pointers", count_json(trace->self_pointers)},
        {"added_stores", count_json(facts->added_stores)},
        {"operations", count_json(facts->operations)},
        {"measured_operations", count_json(facts->measured_operations)},
        {"registers", count_json(facts->registers)},
        {"replay_peak_live_bytes", count_json(facts->peak_live_bytes)},
        {"rooted_share", trace->allocations > 0 ? json_real(facts->rooted_share) : json_null()},
        {"stores_per_object", share_json(trace->stores, trace->allocations)},
        {"old_to_young_share", share_json(trace->old_to_young_stores, trace->pointer_stores)},
        {"nursery_store_share", share_json(trace->nursery_stores, trace->pointer_stores)},
        {"cyclic_garbage_share", share_json(trace->cyclic_garbage_objects, trace->frees)},
        {"cyclic_garbage_byte_share",
         share_json(trace->cyclic_garbage_bytes, trace->allocated_bytes - trace->end_live_bytes)},
        {"sizes", histogram_json(&trace->sizes)},
        {"lifetimes", histogram_json(&trace->lifetimes)},
        {"live_over_time", curve_json(trace)},
    };
    json_t *object = json_object();
    bool whole = true;
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        whole &= json_object_set_new(object, members[i].key, members[i].value) == 0;
    if (whole) return object;
    json_decref(object);
    return NULL;
}
