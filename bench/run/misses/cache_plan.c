#include "bench/run/misses/cache_plan.h"

#include "bench/run/misses/events.h"
#include "bench/run/misses/simulation.h"
#include "bench/support/memory.h"

#include <stdlib.h>
#include <string.h>

static void choose_source(cache_plan *plan, bool may_count, bool may_simulate) {
    gc_error no_counters;
    if (may_count && event_set_add_cache(plan->events, NULL, &no_counters)) {
        plan->source = CACHE_HARDWARE;
        return;
    }
    text_list reasons = {0};
    if (may_count) text_list_add(&reasons, "no hardware counters (%s)", no_counters.message);
    const char *obstacle = may_simulate ? simulation_obstacle() : NULL;
    if (obstacle) text_list_add(&reasons, "%s", obstacle);
    plan->source = may_simulate && !obstacle ? CACHE_SIMULATED : CACHE_UNAVAILABLE;
    if (reasons.count) plan->reason = text_list_join(&reasons, ", and ");
    text_list_free(&reasons);
}

bool cache_plan_make(const char *mode, const char *events, cache_plan *plan, gc_error *error) {
    *plan = (cache_plan){.source = CACHE_OFF};
    const bool is_auto = strcmp(mode, "auto") == 0;
    const bool may_count = is_auto || strcmp(mode, "hardware") == 0;
    const bool may_simulate = is_auto || strcmp(mode, "simulated") == 0;
    if (!may_count && !may_simulate && strcmp(mode, "off") != 0)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "--cache cannot be '%.200s'; choose from auto, hardware, simulated, off", mode);
    plan->events = memory_zeroed(1, sizeof *plan->events);
    if (may_count || may_simulate) choose_source(plan, may_count, may_simulate);
    if (events && !event_set_add_named(plan->events, events, error)) {
        cache_plan_free(plan);
        return false;
    }
    plan->needs_counters_pass = plan->events->counters.count > 0;
    return true;
}

void cache_plan_explain_absence(const cache_plan *plan, run_record *record) {
    if (plan->source == CACHE_OFF || record->cache.source != CACHE_OFF) return;
    record->cache.source = CACHE_UNAVAILABLE;
    record->cache.reason = text_format("the %s pass ended with status %s", run_pass_name(record->pass),
                                       run_status_name(record->status));
}

void cache_plan_free(cache_plan *plan) {
    if (plan->events) event_set_free(plan->events);
    free(plan->events);
    free(plan->reason);
    *plan = (cache_plan){0};
}
