#include "bench/decide/answer.h"
#include "bench/decide/output.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"

#include <stdlib.h>

static json_t *point_to_json(const advice *given, const point *at) {
    const summary_cell *cell = at->cell;
    if (!cell) return json_null();
    const estimate whole = program_time_ratio(&given->program, cell);
    text_list caveats = advice_caveats(given, at);
    json_t *json = memory_require(json_pack(
        "{so sO? so so so so so so so so so so so so so so}", "collector",
        json_from_text(cell->collector->name), "collector_settings", cell->first->collector_settings,
        "heap_bytes", json_from_count(cell->heap_bytes), "heap_multiple", json_from_real(cell->heap_multiple),
        "program_time_ratio", json_from_real(whole.value), "program_time_ratio_low",
        json_from_real(whole.low), "program_time_ratio_high", json_from_real(whole.high), "cpu_ns",
        output_whole(cell->cpu_ns.value), "cpu_low_ns", output_whole(cell->cpu_ns.low), "cpu_high_ns",
        output_whole(cell->cpu_ns.high), "max_pause_ns", output_whole(cell->max_pause_ns),
        "filtered_max_pause_ns", output_whole(cell->filtered_max_pause_ns), "full_pause_ns",
        output_whole(cell->full_pause_ns), "expected_max_pause_ns", output_whole(at->pause_ns), "collections",
        json_from_count(cell->first->collections), "caveats", json_from_texts(&caveats)));
    json_object_set_new(json, "heap_auto", json_boolean(cell->heap_auto));
    json_object_set_new(json, "wall_ns", output_whole(cell->wall_ns.value));
    json_object_set_new(json, "time_on_cores_ns", output_whole(cores_time(given->cores, cell).value));
    json_object_set_new(json, "threads", json_from_count(cell->threads));
    json_object_set_new(json, "processors", json_from_count(cell->processors));
    json_object_set_new(json, "pause_is_raw", json_boolean(summary_cell_pause_is_raw(cell)));
    text_list_free(&caveats);
    return json;
}

static json_t *runner_up_to_json(const advice *given, const point *at) {
    const standing_behind behind = advice_standing(given, at);
    const verdict found = behind.found;
    json_t *json = point_to_json(given, at);
    output_set_ratio(json, behind.ratio);
    json_object_set_new(json, "within_noise",
                        found == VERDICT_UNTESTED ? json_null()
                                                  : json_boolean(found == VERDICT_WITHIN_NOISE));
    json_object_set_new(json, "within_replay_error", json_boolean(behind.is_within_replay_error));
    json_object_set_new(json, "tie", json_boolean(advice_is_tie(behind)));
    return json;
}

static json_t *error_to_json(replay_error error) {
    if (error.time == 0) return json_null();
    return json_pack("{sf sf sf}", "time", error.time, "time_of_counting", error.time_of_counting, "pause",
                     error.pause);
}

/* Its doubts go into `warnings` as well, where a script that shows those will find them. */
static json_t *advice_to_json(const advice *given, json_t *warnings) {
    const summary_workload *workload = given->workload;
    json_t *runners_up = json_array(), *rejected = json_array();
    for (size_t i = 1; i < given->fitting_count; i++)
        json_array_append_new(runners_up, runner_up_to_json(given, &given->fitting[i]));
    for (size_t i = 0; i < given->rejected_count; i++) {
        const rejection *each = &given->rejected[i];
        json_array_append_new(rejected, json_pack("{so ss so}", "collector", json_from_text(each->collector),
                                                  "obstacle", obstacle_name(each->obstacle), "reason",
                                                  json_from_text(each->reason)));
    }
    text_list doubts = advice_doubts(given);
    for (size_t i = 0; i < doubts.count; i++) {
        char *warning = text_format("%s: %s", workload->label, doubts.items[i]);
        json_array_append_new(warnings, json_from_text(warning));
        free(warning);
    }
    json_t *json = memory_require(
        json_pack("{so sb so so so so so so so so}", "workload", json_from_text(workload->label),
                  "lacks_pointers", workload->first->trace_digest && !workload->first->trace.has_pointers,
                  "program_cpu_ns", output_whole(given->program.cpu_ns), "best",
                  given->fitting_count ? point_to_json(given, given->fitting) : json_null(), "runners_up",
                  runners_up, "rejected", rejected, "closest", point_to_json(given, &given->closest),
                  "not_tried", json_from_texts(&given->untried), "left_out",
                  json_from_text(answer_left_out(workload)), "doubts", json_from_texts(&doubts)));
    json_object_set_new(json, "cores", json_from_count(given->cores.count));
    json_object_set_new(json, "judged_by", json_string(given->cores.by_wall_time ? "wall" : "cpu"));
    json_object_set_new(json, "replay_error", error_to_json(given->error));
    text_list_free(&doubts);
    return json;
}

void answer_print_json(const answer *reply) {
    json_t *workloads = json_array(), *warnings = json_from_texts(&reply->results->warnings);
    for (size_t i = 0; i < reply->notes.count; i++)
        json_array_append_new(warnings, json_from_text(reply->notes.items[i]));
    for (size_t i = 0; i < reply->results->workload_count; i++)
        json_array_append_new(workloads, advice_to_json(&reply->given[i], warnings));
    const limits wanted = reply->wanted;
    json_print(json_pack("{so so so sb so so so}", "cores",
                         wanted.cores ? json_from_count(wanted.cores) : json_null(), "memory_bytes",
                         wanted.memory_bytes ? json_from_count(wanted.memory_bytes) : json_null(),
                         "max_pause_ns", wanted.pause_ns ? json_from_count(wanted.pause_ns) : json_null(),
                         "no_manual", wanted.no_manual, "folder", json_from_text(reply->folder), "workloads",
                         workloads, "warnings", warnings));
}
