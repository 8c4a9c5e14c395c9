#include "bench/worker/describe.h"

#include "bench/record/abilities.h"
#include "bench/worker/settings_json.h"
#include "workloads/workload.h"

static json_t *describe_collector(const gc_collector *collector) {
    json_t *abilities = json_object();
#define ADD(name) json_object_set_new(abilities, #name, json_boolean(collector->abilities.name));
    EACH_ABILITY(ADD)
    return json_pack("{ss ss so so}", "name", collector->name, "summary",
                     collector->summary ? collector->summary : "", "abilities", abilities, "settings",
                     settings_table_to_json(collector->settings));
}

static json_t *describe_workload(const workload *each) {
    return json_pack("{ss ss si sb sb ss so}", "name", each->name, "summary",
                     each->summary ? each->summary : "", "version", (int)each->version, "gives_free_hints",
                     each->gives_free_hints, "needs_weak_objects", each->needs_weak_objects, "tiny_settings",
                     each->tiny_settings ? each->tiny_settings : "", "settings",
                     settings_table_to_json(each->settings));
}

void describe_worker(void) {
    json_t *workloads = json_array();
    for (const workload *const *each = workload_registry; *each; each++)
        json_array_append_new(workloads, describe_workload(*each));
    json_t *whole =
        json_pack("{so so}", "collector", describe_collector(gc_this_collector()), "workloads", workloads);
    json_dumpf(whole, stdout, JSON_COMPACT);
    json_decref(whole);
}
