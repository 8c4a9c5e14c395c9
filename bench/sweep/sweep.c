#include "bench/sweep/sweep.h"

#include "bench/run/subject/choice.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "bench/sweep/range.h"

#include <stdlib.h>
#include <string.h>

typedef bool name_outliner(const char *text, choice_outline *outline, gc_error *error);

/* One key=value of a name. */
typedef struct swept_item {
    const gc_setting *setting;
    sweep_range *ranges;
    size_t range_count;
} swept_item;

typedef struct pattern {
    const char *text;
    choice_outline outline;
    swept_item items[GC_SETTINGS_MAX]; /* none where nothing is swept */
    size_t item_count;
    double size;
} pattern;

typedef struct pattern_list {
    pattern *patterns;
    size_t count;
    double size, swept_size;
} pattern_list;

static const gc_setting *find_setting(const gc_setting *table, const char *item) {
    size_t length = strcspn(item, "=");
    if (!item[length]) return NULL;
    while (length > 0 && strchr(" \t", item[length - 1])) length--;
    for (const gc_setting *each = table; each && each->name; each++)
        if (strlen(each->name) == length && strncmp(each->name, item, length) == 0) return each;
    return NULL;
}

static bool read_item(pattern *name, char *text, gc_error *error) {
    const choice_outline *outline = &name->outline;
    const gc_setting *setting = find_setting(outline->table, text);
    gc_settings unused;
    /* That refuses it, and names the settings that there are. */
    if (!setting) return gc_settings_parse(outline->table, outline->owner, text, &unused, error);
    for (size_t i = 0; i < name->item_count; i++)
        if (name->items[i].setting == setting)
            return GC_FAIL(error, GC_ERROR_INPUT, "%s: %s is given twice", outline->owner, setting->name);
    swept_item *item = &name->items[name->item_count++];
    item->setting = setting;
    double count = 0;
    for (char *rest = strchr(text, '=') + 1; rest;) {
        item->ranges = memory_resized(item->ranges, item->range_count + 1, sizeof *item->ranges);
        sweep_range *range = &item->ranges[item->range_count++];
        if (!range_parse(setting, outline->owner, strsep(&rest, "/|"), range, error)) return false;
        count += range->count;
    }
    name->size *= count;
    return true;
}

static bool read_pattern(pattern *name, name_outliner *outline, gc_error *error) {
    if (!outline(name->text, &name->outline, error)) return false;
    if (!choice_is_sweep(name->outline.settings)) return true;
    text_list items = text_list_split(name->outline.settings);
    bool read = true;
    for (size_t i = 0; i < items.count && read; i++) read = read_item(name, items.items[i], error);
    text_list_free(&items);
    return read;
}

static bool read_patterns(const char *const *texts, name_outliner *outline, pattern_list *list,
                          gc_error *error) {
    size_t count = 0;
    while (texts && texts[count]) count++;
    list->patterns = memory_zeroed(count, sizeof *list->patterns);
    while (list->count < count) {
        pattern *name = &list->patterns[list->count];
        *name = (pattern){.text = texts[list->count++], .size = 1};
        if (!read_pattern(name, outline, error)) return false;
        list->size += name->size;
        if (name->item_count > 0) list->swept_size += name->size;
    }
    return true;
}

static void pattern_list_free(pattern_list *list) {
    for (pattern *name = list->patterns; name && name < list->patterns + list->count; name++)
        for (size_t i = 0; i < name->item_count; i++) free(name->items[i].ranges);
    free(list->patterns);
}

static bool check_size(const sweep_request *request, const pattern_list *collectors,
                       const pattern_list *workloads, gc_error *error) {
    const double runs = collectors->size * workloads->size * request->runs_per_pair;
    if (collectors->swept_size + workloads->swept_size == 0 ||
        (collectors->swept_size <= SWEEP_MAX_NAMES && workloads->swept_size <= SWEEP_MAX_NAMES &&
         runs <= request->most_runs))
        return true;
    return GC_FAIL(error, GC_ERROR_INPUT,
                   "the sweep is too large: %s collector%s on %s workload%s, which makes %s timed runs; the "
                   "limits are %s of each and %s runs. Give a shorter range or a larger step",
                   units_digits(collectors->size, 15).text, collectors->size == 1 ? "" : "s",
                   units_digits(workloads->size, 15).text, workloads->size == 1 ? "" : "s",
                   units_digits(runs, 15).text, units_count(SWEEP_MAX_NAMES).text,
                   units_digits(request->most_runs, 15).text);
}

static bool list_values(const pattern *name, const swept_item *item, text_list *values, gc_error *error) {
    bool distinct = true;
    for (const sweep_range *range = item->ranges; range < item->ranges + item->range_count; range++)
        for (size_t i = 0; i < (size_t)range->count && distinct; i++) {
            char *value = range_value(range, i);
            distinct = !text_list_has(values, value) ||
                       GC_FAIL(error, GC_ERROR_INPUT, "%s: the sweep of %s has %s twice", name->outline.owner,
                               item->setting->name, value);
            text_list_add(values, "%s", value);
            free(value);
        }
    return distinct;
}

/* The last setting changes fastest. */
static bool write_out(const pattern *name, text_list *names, gc_error *error) {
    text_list starts = {0};
    text_list_add(
        &starts, "%.*s",
        (int)(name->item_count ? (size_t)(name->outline.settings - name->text) : strlen(name->text)),
        name->text);
    bool written = true;
    for (size_t i = 0; i < name->item_count && written; i++) {
        text_list values = {0}, longer = {0};
        written = list_values(name, &name->items[i], &values, error);
        for (size_t start = 0; start < starts.count; start++)
            for (size_t value = 0; value < values.count; value++)
                text_list_add(&longer, "%s%s%s=%s", starts.items[start], i ? "," : "",
                              name->items[i].setting->name, values.items[value]);
        text_list_free(&values);
        text_list_free(&starts);
        starts = longer;
    }
    text_list_add_all(names, &starts);
    text_list_free(&starts);
    return written;
}

static bool write_all_out(const pattern_list *list, text_list *names, gc_error *error) {
    for (size_t i = 0; i < list->count; i++)
        if (!write_out(&list->patterns[i], names, error)) return false;
    return true;
}

/* "nursery=1M,2M" reads as a collector called 2M. */
static bool check_commas(const text_list *collectors, gc_error *error) {
    for (size_t i = 1; i < collectors->count; i++) {
        const char *before = collectors->items[i - 1], *name = collectors->items[i];
        if (!strchr(before, '=') || collector_outline(name, &(choice_outline){0}, NULL)) continue;
        char *joined = text_format("%s/%s", before, name);
        pattern_list as_list = {0};
        const bool is_value =
            read_patterns((const char *[]){joined, NULL}, collector_outline, &as_list, NULL);
        if (is_value)
            gc_error_set(
                error, GC_ERROR_INPUT,
                "unknown collector '%.200s'; a comma ends a setting, so list its values as in %.200s", name,
                joined);
        pattern_list_free(&as_list);
        free(joined);
        if (is_value) return false;
    }
    return true;
}

bool sweep_expand(const sweep_request *request, sweep_names *names, gc_error *error) {
    *names = (sweep_names){0};
    text_list typed = choice_split_list(request->collectors);
    pattern_list collectors = {0}, workloads = {0};
    const bool expanded =
        check_commas(&typed, error) &&
        read_patterns((const char *const *)typed.items, collector_outline, &collectors, error) &&
        read_patterns(request->workloads, workload_outline, &workloads, error) &&
        check_size(request, &collectors, &workloads, error) &&
        write_all_out(&collectors, &names->collectors, error) &&
        write_all_out(&workloads, &names->workloads, error);
    pattern_list_free(&collectors);
    pattern_list_free(&workloads);
    text_list_free(&typed);
    return expanded;
}

void sweep_names_free(sweep_names *names) {
    text_list_free(&names->collectors);
    text_list_free(&names->workloads);
}
