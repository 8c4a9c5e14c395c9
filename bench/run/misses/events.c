#include "bench/run/misses/events.h"

#include "bench/record/machine.h"
#include "bench/run/misses/event_trial.h"

#include <stdlib.h>

static size_t events_in(level_shape shape) {
    return shape == LEVEL_READS_AND_WRITES ? 2 : shape != LEVEL_UNCOUNTED;
}

static bool last_counts(event_trial *trial, const counter_list *list, const char *name, bool must_miss,
                        gc_error *error) {
    gc_error cause;
    return event_trial_counts(trial, list, must_miss, &cause) ||
           GC_FAIL(error, GC_ERROR_INPUT, "cannot count %.200s: %s", name, cause.message);
}

/* Adds all of them or none. */
static bool add_cache_events(event_set *set, event_trial *trial, const cache_event *events, size_t count,
                             gc_error *reason) {
    counter_list list = set->counters;
    for (size_t i = 0; i < count; i++) {
        if (!events[i].name) return false;
        list.events[list.count++] = event_trial_encode(trial, &events[i]);
        if (!last_counts(trial, &list, events[i].name, true, reason)) return false;
    }
    set->counters = list;
    for (size_t i = 0; i < count; i++) text_list_add(&set->names, "%s", events[i].name);
    return true;
}

static level_shape add_level(event_set *set, event_trial *trial, const level_events *level,
                             gc_error *reason) {
    if (level->writes.name &&
        add_cache_events(set, trial, (cache_event[]){level->reads, level->writes}, 2, reason))
        return LEVEL_READS_AND_WRITES;
    if (add_cache_events(set, trial, &level->together, 1, reason)) return LEVEL_TOGETHER;
    if (!level->writes.name && add_cache_events(set, trial, &level->reads, 1, reason)) return LEVEL_READS;
    return LEVEL_UNCOUNTED;
}

static level_shape add_level_or_caveat(event_set *set, event_trial *trial, const char *family,
                                       const char *cache, const level_events *level, gc_error *reason) {
    gc_error cause;
    gc_error_set(&cause, GC_ERROR_INPUT, "no event counts them all on %s", family);
    const level_shape shape = add_level(set, trial, level, &cause);
    if (shape == LEVEL_READS) text_list_add(&set->caveats, "%s misses are those of reads only", cache);
    if (shape != LEVEL_UNCOUNTED) return shape;
    text_list_add(&set->caveats, "no %s misses (%s)", cache, cause.message);
    if (!reason->message[0] && (level->reads.name || level->together.name)) *reason = cause;
    return shape;
}

bool event_set_add_cache(event_set *set, const processor_family *family, gc_error *reason) {
    event_trial trial = event_trial_begin();
    if (!family) family = family_of(&trial.cpu, machine_x86_model());
    *reason = (gc_error){0};
    set->l1d = add_level_or_caveat(set, &trial, family->name, "L1D", &family->l1d, reason);
    set->last_level =
        add_level_or_caveat(set, &trial, family->name, "last-level", &family->last_level, reason);
    if (family_forced())
        text_list_add(&set->caveats,
                      "LIBPFM_FORCE_PMU=%.100s chose the events, which may be another processor's",
                      family_forced());
    event_trial_end(&trial);
    return set->counters.count > 0;
}

bool event_set_add_named(event_set *set, const char *list, gc_error *error) {
    text_list names = text_list_split(list);
    bool added = (names.count > 0 && names.count <= RECORD_MAX_EVENTS) ||
                 GC_FAIL(error, GC_ERROR_INPUT, "--events takes from 1 to %d names, separated by commas",
                         RECORD_MAX_EVENTS);
    event_trial trial = event_trial_begin();
    counter_list *counters = &set->counters;
    for (size_t i = 0; added && i < names.count; i++) {
        const char *name = names.items[i];
        text_list_add(&set->names, "%s", name);
        added = event_trial_encode_named(&trial, name, &counters->events[counters->count++], error) &&
                last_counts(&trial, counters, name, false, error);
    }
    event_trial_end(&trial);
    text_list_free(&names);
    return added;
}

static void fill_level(const uint64_t *counts, level_shape shape, uint64_t *total, uint64_t *reads,
                       uint64_t *writes) {
    if (shape == LEVEL_TOGETHER) *total = counts[0];
    if (shape == LEVEL_READS || shape == LEVEL_READS_AND_WRITES) *reads = counts[0];
    if (shape != LEVEL_READS_AND_WRITES) return;
    *writes = counts[1];
    *total = *reads + *writes;
}

static void fill_misses(const event_set *set, const counter_values *values, cache_misses *misses) {
    fill_level(values->counts, set->l1d, &misses->l1d_misses, &misses->l1d_read_misses,
               &misses->l1d_write_misses);
    fill_level(values->counts + events_in(set->l1d), set->last_level, &misses->last_level_misses,
               &misses->last_level_read_misses, &misses->last_level_write_misses);
}

void event_set_fill_record(const event_set *set, const region_totals *totals, run_record *record) {
    const size_t cache_count = events_in(set->l1d) + events_in(set->last_level);
    const bool shared = totals->counters_shared;
    for (size_t i = cache_count; i < set->counters.count; i++)
        record->events[record->event_count++] = (event_count){
            text_copy(set->names.items[i]), shared ? GC_NOT_MEASURED : totals->mutator.counts[i],
            shared ? GC_NOT_MEASURED : totals->collector.counts[i]};
    if (cache_count == 0) return;
    record->cache.source = shared ? CACHE_UNAVAILABLE : CACHE_HARDWARE;
    if (shared) {
        record->cache.reason = text_copy("another program used the counters for part of the run");
        return;
    }
    record->cache.events = text_list_join(&(text_list){set->names.items, cache_count}, ",");
    if (set->caveats.count) record->cache.reason = text_list_join(&set->caveats, "; ");
    fill_misses(set, &totals->mutator, &record->cache.mutator);
    fill_misses(set, &totals->collector, &record->cache.collector);
}

void event_set_free(event_set *set) {
    text_list_free(&set->names);
    text_list_free(&set->caveats);
    *set = (event_set){0};
}
