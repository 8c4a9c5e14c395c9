#include "bench/decide/search/variants.h"

#include "bench/run/subject/choice.h"

#include <stdlib.h>
#include <string.h>

/* Four steps of four take a nursery from beyond the last-level cache to within the first. */
enum { COARSE_FACTOR = 4, COARSE_STEPS = 4, FINE_FACTOR = 2, LARGEST_FIXED_NURSERY = 16 << 20 };

typedef struct variation {
    const gc_collector *collector;
    gc_settings defaults, values;
    uint64_t heap_bytes, cores;
    text_list found;
} variation;

/* The ability `parallel` promises a setting of this name. */
static bool counts_workers(const gc_collector *collector, const gc_setting *setting) {
    return collector->abilities.parallel && strcmp(setting->name, "workers") == 0;
}

static void offer_text(variation *work, size_t changed, const char *text) {
    if (strcmp(text, work->values.values[changed].text) == 0) return;
    text_list settings = {0};
    for (size_t i = 0; work->collector->settings[i].name; i++) {
        const char *value = i == changed ? text : work->values.values[i].text;
        if (strcmp(value, work->defaults.values[i].text) != 0)
            text_list_add(&settings, "%s=%s", work->collector->settings[i].name, value);
    }
    char *joined = text_list_join(&settings, ",");
    text_list_add(&work->found, "%s%s%s", work->collector->name, settings.count ? ":" : "", joined);
    free(joined);
    text_list_free(&settings);
}

static void offer_number(variation *work, size_t changed, uint64_t value) {
    const gc_setting *setting = &work->collector->settings[changed];
    if ((double)value < setting->minimum || (double)value > setting->maximum) return;
    if (counts_workers(work->collector, setting) && value > work->cores) return;
    char text[GC_SETTING_TEXT_BYTES];
    if (setting->kind == GC_SETTING_SIZE) {
        /* No part of a heap can be larger than it. */
        if (value >= work->heap_bytes) return;
        gc_size_format(value, text);
    } else {
        snprintf(text, sizeof text, "%ju", (uintmax_t)value);
    }
    offer_text(work, changed, text);
}

static void vary_choice(variation *work, size_t changed) {
    char *choices = text_copy(work->collector->settings[changed].choices), *rest = choices;
    for (const char *choice; (choice = strsep(&rest, "|"));) offer_text(work, changed, choice);
    free(choices);
}

static void vary_number(variation *work, size_t changed, stride how_far) {
    const gc_setting *setting = &work->collector->settings[changed];
    const uint64_t value = work->values.values[changed].whole;
    if (value == 0 && strcmp(setting->name, "nursery") == 0 && how_far == STRIDE_COARSE) {
        /* A fixed one is another policy, and may beat the automatic one. */
        uint64_t bytes = LARGEST_FIXED_NURSERY;
        for (int i = 0; i <= COARSE_STEPS; i++, bytes /= COARSE_FACTOR) offer_number(work, changed, bytes);
        return;
    }
    if (value == 0) {
        /* A size that is automatic follows from the heap. A count is tried upward from its least. */
        if (setting->kind == GC_SETTING_SIZE || how_far == STRIDE_FINE) return;
        uint64_t count = setting->minimum > 1 ? (uint64_t)setting->minimum : 1;
        for (int i = 0; i < COARSE_STEPS; i++) offer_number(work, changed, count *= COARSE_FACTOR);
        return;
    }
    const uint64_t factor =
        how_far == STRIDE_FINE || counts_workers(work->collector, setting) ? FINE_FACTOR : COARSE_FACTOR;
    offer_number(work, changed, value * factor);
    uint64_t less = value;
    for (int i = 0; i < (how_far == STRIDE_FINE ? 1 : COARSE_STEPS); i++)
        offer_number(work, changed, less /= factor);
}

/* A build may lack a value that needs a barrier of its own. */
static text_list those_built(text_list names) {
    text_list built = {0};
    for (size_t i = 0; i < names.count; i++) {
        collector_choice choice;
        gc_error ignored;
        if (!collector_choose(names.items[i], &choice, &ignored)) continue;
        text_list_add(&built, "%s", names.items[i]);
        collector_choice_free(&choice);
    }
    text_list_free(&names);
    return built;
}

text_list variants_of(const char *named, uint64_t heap_bytes, uint64_t cores, stride how_far) {
    collector_choice choice;
    gc_error ignored;
    if (!collector_choose(named, &choice, &ignored)) return (text_list){0};
    variation work = {.collector = choice.collector, .heap_bytes = heap_bytes, .cores = cores};
    const gc_setting *table = choice.collector->settings;
    if (table && gc_settings_parse(table, named, NULL, &work.defaults, &ignored) &&
        gc_settings_parse(table, named, choice.settings_text, &work.values, &ignored))
        for (size_t i = 0; table[i].name; i++) {
            /* It bounds the automatic nursery, and the fixed ones cover the same sizes. */
            if (strcmp(table[i].name, "least-nursery") == 0) continue;
            if (table[i].kind == GC_SETTING_CHOICE)
                vary_choice(&work, i);
            else if (table[i].kind != GC_SETTING_REAL)
                vary_number(&work, i, how_far);
        }
    collector_choice_free(&choice);
    return those_built(work.found);
}

char *variant_for_cores(const gc_collector *collector, uint64_t cores) {
    for (const gc_setting *setting = collector->settings; setting && setting->name; setting++) {
        if (!counts_workers(collector, setting)) continue;
        const uint64_t workers = (double)cores < setting->maximum ? cores : (uint64_t)setting->maximum;
        if (workers != strtoull(setting->default_text, NULL, 10))
            return text_format("%s:%s=%ju", collector->name, setting->name, (uintmax_t)workers);
    }
    return text_copy(collector->name);
}

size_t variant_setting_count(const char *named) {
    size_t count = 0;
    for (const char *sign = named; (sign = strchr(sign, '=')); sign++) count++;
    return count;
}

bool variants_are_kin(const char *a, const char *b) {
    const size_t length = strcspn(a, ":");
    return length == strcspn(b, ":") && strncmp(a, b, length) == 0;
}
