#include "bench/sweep/swept.h"

#include "bench/run/subject/choice.h"
#include "bench/support/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static size_t member_count(const summary *results, sweep_subject subject) {
    return subject == SWEEP_OF_COLLECTORS ? results->collector_count : results->workload_count;
}

static const char *name_of(const summary *results, sweep_subject subject, size_t member) {
    return subject == SWEEP_OF_COLLECTORS ? results->collectors[member].name
                                          : results->workloads[member].name;
}

static const json_t *settings_of(const summary *results, sweep_subject subject, size_t member) {
    return subject == SWEEP_OF_COLLECTORS ? results->collectors[member].settings
                                          : results->workloads[member].first->workload_settings;
}

json_t *swept_value(const summary *results, const swept_setting *setting, size_t member) {
    json_t *value = json_object_get(settings_of(results, setting->subject, member), setting->name);
    return json_is_number(value) || json_is_string(value) ? value : NULL;
}

int swept_value_order(const json_t *a, const json_t *b) {
    if (json_is_string(a) && json_is_string(b)) return strcmp(json_string_value(a), json_string_value(b));
    if (json_is_string(a) || json_is_string(b)) return json_is_string(a) ? 1 : -1;
    return (json_number_value(a) > json_number_value(b)) - (json_number_value(a) < json_number_value(b));
}

/* Takes `value`. */
static char *as_key(json_t *value) {
    char *key = memory_require(json_dumps(memory_require(value), JSON_COMPACT | JSON_SORT_KEYS));
    json_decref(value);
    return key;
}

/* All but the settings that says which runs may be compared. */
static json_t *identity_of(const summary *results, sweep_subject subject, size_t member) {
    const char *name = name_of(results, subject, member);
    if (subject == SWEEP_OF_COLLECTORS) return json_pack("[s%]", name, choice_stem_length(name));
    const run_record *run = results->workloads[member].first;
    return json_pack("[s% s? s? I I b O?]", name, choice_stem_length(name), run->machine_id, run->build_id,
                     (json_int_t)run->seed, (json_int_t)run->workload_version, run->checked,
                     run->environment);
}

static char *name_without(const char *named, const char *setting) {
    const size_t stem = choice_stem_length(named), length = strlen(setting);
    text_list items = text_list_split(named + stem + (named[stem] != '\0')), kept = {0};
    for (size_t i = 0; i < items.count; i++)
        if (strncmp(items.items[i], setting, length) != 0 || items.items[i][length] != '=')
            text_list_add(&kept, "%s", items.items[i]);
    char *rest = text_list_join(&kept, ","),
         *name = text_format("%.*s%s%s", (int)stem, named, *rest ? ":" : "", rest);
    free(rest);
    text_list_free(&kept);
    text_list_free(&items);
    return name;
}

/* A value that is there already is left out: it is the same collector or workload by another name. */
static void add_member(sweep_line *line, const summary *results, const swept_setting *setting,
                       size_t member) {
    const json_t *value = swept_value(results, setting, member);
    size_t place = 0;
    for (; place < line->count; place++) {
        const int order = swept_value_order(value, swept_value(results, setting, line->members[place]));
        if (order == 0) return;
        if (order < 0) break;
    }
    line->members = memory_resized(line->members, line->count + 1, sizeof *line->members);
    memmove(line->members + place + 1, line->members + place,
            (line->count++ - place) * sizeof *line->members);
    line->members[place] = member;
}

static void line_free(sweep_line *line) {
    free(line->name);
    free(line->members);
}

static void find_lines(const summary *results, swept_setting *setting) {
    const size_t members = member_count(results, setting->subject);
    json_t *places = memory_require(json_object());
    sweep_line *lines = setting->lines = memory_zeroed(members, sizeof *lines);
    size_t count = 0;
    for (size_t member = 0; member < members; member++) {
        if (!swept_value(results, setting, member)) continue;
        json_t *others = json_deep_copy(settings_of(results, setting->subject, member));
        json_object_del(others, setting->name);
        char *key = as_key(json_pack("[oo]", identity_of(results, setting->subject, member), others));
        if (!json_object_get(places, key)) {
            json_object_set_new(places, key, json_integer((json_int_t)count));
            lines[count++].name = name_without(name_of(results, setting->subject, member), setting->name);
        }
        add_member(&lines[json_integer_value(json_object_get(places, key))], results, setting, member);
        free(key);
    }
    for (size_t i = 0; i < count; i++) {
        if (lines[i].count > 1)
            lines[setting->line_count++] = lines[i];
        else
            line_free(&lines[i]);
    }
    json_decref(places);
}

/* Adds the keys that both have, with different values. */
static void add_differences(const json_t *settings, const json_t *others, text_list *names) {
    json_t *copy = json_deep_copy(settings), *value = NULL;
    const char *key = NULL;
    json_object_foreach(copy, key, value) {
        const json_t *other = json_object_get(others, key);
        if (other && !json_equal(value, other)) text_list_add_once(names, key);
    }
    json_decref(copy);
}

static text_list swept_names(const summary *results, sweep_subject subject) {
    text_list names = {0};
    json_t *firsts = memory_require(json_object());
    for (size_t member = 0; member < member_count(results, subject); member++) {
        char *key = as_key(identity_of(results, subject, member));
        const json_t *first = json_object_get(firsts, key);
        if (first)
            add_differences(settings_of(results, subject, member),
                            settings_of(results, subject, (size_t)json_integer_value(first)), &names);
        else
            json_object_set_new(firsts, key, json_integer((json_int_t)member));
        free(key);
    }
    json_decref(firsts);
    return names;
}

swept_settings swept_settings_of(const summary *results) {
    swept_settings swept = {0};
    for (sweep_subject subject = 0; subject < SWEEP_SUBJECTS; subject++) {
        text_list names = swept_names(results, subject);
        for (size_t i = 0; i < names.count; i++) {
            swept.settings = memory_resized(swept.settings, swept.count + 1, sizeof *swept.settings);
            swept.settings[swept.count] = (swept_setting){subject, text_copy(names.items[i])};
            find_lines(results, &swept.settings[swept.count++]);
        }
        text_list_free(&names);
    }
    return swept;
}

void swept_settings_free(swept_settings *swept) {
    FOR_EACH_IN (setting, swept->settings, swept->count) {
        FOR_EACH_IN (line, setting->lines, setting->line_count) line_free(line);
        free(setting->lines);
        free(setting->name);
    }
    free(swept->settings);
    *swept = (swept_settings){0};
}
