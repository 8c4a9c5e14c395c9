#include "bench/run/subject/choice.h"

#include "bench/run/subject/catalog.h"
#include "bench/support/folders.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "workloads/replay/settings.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *choice_settings_text(const gc_setting *table, const gc_settings *values) {
    text_list items = {0};
    for (size_t i = 0; table[i].name; i++)
        text_list_add(&items, "%s=%s", table[i].name, values->values[i].text);
    char *text = text_list_join(&items, ",");
    text_list_free(&items);
    return text;
}

static json_t *value_json(const gc_setting *setting, const gc_setting_value *value) {
    /* A choice among numbers, such as generations=2|3, is a number to whoever reads the record. */
    if (setting->kind == GC_SETTING_CHOICE && !setting->choices[strspn(setting->choices, "0123456789|")])
        return json_from_count(strtoull(value->text, NULL, 10));
    if (setting->kind == GC_SETTING_CHOICE || strcmp(value->text, "auto") == 0)
        return json_from_text(value->text);
    return setting->kind == GC_SETTING_REAL ? json_from_real(value->real) : json_from_count(value->whole);
}

json_t *choice_settings_json(const gc_setting *table, const gc_settings *values) {
    json_t *object = memory_require(json_object());
    for (size_t i = 0; table[i].name; i++)
        json_object_set_new(object, table[i].name, value_json(&table[i], &values->values[i]));
    return object;
}

/* `colon` is where the settings begin, or the end of the text. */
static char *name_before(const char *text, const char *colon) {
    return text_format("%.*s", (int)(colon - text), text);
}

static const char *settings_after(const char *colon) {
    return *colon ? colon + 1 : NULL;
}

bool choice_is_sweep(const char *settings) {
    return settings && (strstr(settings, "..") || strpbrk(settings, "/|"));
}

static bool read_settings(const choice_outline *outline, gc_settings *values, gc_error *error) {
    if (choice_is_sweep(outline->settings))
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "%s: '%.200s' is a sweep; give each setting one value here, or use gclab compare",
                       outline->owner, outline->settings);
    return gc_settings_parse(outline->table, outline->owner, outline->settings, values, error);
}

static const gc_collector *identify_collector(const char *text, choice_outline *outline, gc_error *error) {
    const char *colon = strchrnul(text, ':');
    char *name = name_before(text, colon);
    const gc_collector *collector = catalog_collector(name, error);
    free(name);
    if (collector) *outline = (choice_outline){collector->name, collector->settings, settings_after(colon)};
    return collector;
}

bool collector_outline(const char *text, choice_outline *outline, gc_error *error) {
    return identify_collector(text, outline, error) != NULL;
}

bool collector_choose(const char *text, collector_choice *choice, gc_error *error) {
    *choice = (collector_choice){0};
    choice_outline outline;
    const gc_collector *collector = identify_collector(text, &outline, error);
    gc_settings values;
    if (!collector || !read_settings(&outline, &values, error)) return false;
    const char *build = catalog_build_for(collector, &values, error);
    if (!build) return false;
    *choice = (collector_choice){.named = text_as_utf8(text),
                                 .collector = collector,
                                 .build = build,
                                 .settings_text = choice_settings_text(collector->settings, &values),
                                 .settings = choice_settings_json(collector->settings, &values)};
    return true;
}

void collector_choice_free(collector_choice *choice) {
    free(choice->named);
    free(choice->settings_text);
    json_decref(choice->settings);
    *choice = (collector_choice){0};
}

/* The last ':' that "key=" follows, or the end of the text. */
static const char *settings_of_path(const char *text) {
    const char *found = text + strlen(text);
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        const size_t key =
            strspn(colon + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
        if (key > 0 && colon[1 + key] == '=') found = colon;
    }
    return found;
}

size_t choice_stem_length(const char *named) {
    return (size_t)(settings_of_path(named) - named);
}

/* NAN unless the text up to the next comma is a number or a size. */
static double number_at(const char *text) {
    char *word = text_format("%.*s", (int)strcspn(text, ","), text), *end = NULL;
    uint64_t bytes = 0;
    const double real = strtod(word, &end);
    const double number = end != word && !*end ? real : gc_size_parse(word, &bytes) ? (double)bytes : NAN;
    free(word);
    return number;
}

/* Piece by piece, each ending with its '=' or ','. After '=', numbers come before words. */
int choice_name_order(const char *a, const char *b) {
    for (bool is_value = false; *a || *b;) {
        const size_t a_length = strcspn(a, "=,"), b_length = strcspn(b, "=,");
        const double x = is_value ? number_at(a) : NAN, y = is_value ? number_at(b) : NAN;
        if (isnan(x) != isnan(y)) return isnan(x) ? 1 : -1;
        if (x < y || x > y) return x < y ? -1 : 1;
        char *left = name_before(a, a + a_length), *right = name_before(b, b + b_length);
        const int order = strverscmp(left, right);
        free(left);
        free(right);
        if (order || a[a_length] != b[b_length]) return order ? order : a[a_length] - b[b_length];
        is_value = a[a_length] == '=';
        a += a_length + (a[a_length] != '\0');
        b += b_length + (b[b_length] != '\0');
    }
    return 0;
}

static bool refuse_workload(const char *path, int cause, const text_list *built_in, gc_error *error) {
    if (strchr(path, '/') || cause != ENOENT)
        return GC_FAIL(error, GC_ERROR_INPUT, "cannot read %.500s: %s", path, strerror(cause));
    char *names = text_list_join(built_in, ", "), *traces = text_list_join(catalog_trace_names(), ", ");
    gc_error_set(
        error, GC_ERROR_INPUT,
        "unknown workload '%.200s', and no such file; choose from %s%s%s, or a trace file or a program", path,
        names, *traces ? ", " : "", traces);
    free(names);
    free(traces);
    return false;
}

static bool identify_program(const char *text, const char *colon, workload_choice *choice, gc_error *error) {
    static const gc_setting no_settings[] = {{0}};
    choice->table = no_settings;
    choice->version = 1;
    if (*colon)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "%.*s is a program, and has no settings; its arguments come after --",
                       (int)(colon - text), text);
    const char *path = choice->program.path;
    return !path || access(path, R_OK) == 0 || file_fail("read", path, errno, error);
}

/* Sets all but the name and the settings, and moves `colon` to where those begin. */
static bool identify(const char *text, bool is_built, const char **colon, workload_choice *choice,
                     gc_error *error) {
    const text_list *names = catalog_workload_names(error);
    if (!names) return false;
    *colon = strchrnul(text, ':');
    if (is_built) {
        choice->program.kind = PROGRAM_BUILT;
        return identify_program(text, *colon, choice, error);
    }
    char *name = name_before(text, *colon);
    const catalog_workload *built_in = catalog_find_workload(name, NULL);
    char *path = built_in ? NULL : catalog_trace_path(name);
    free(name);
    if (built_in) {
        *choice = (workload_choice){.name = built_in->name,
                                    .version = built_in->version,
                                    .gives_free_hints = built_in->gives_free_hints,
                                    .table = built_in->settings};
        if (built_in->scheme_path)
            choice->program = (program_source){PROGRAM_SHIPPED, text_copy(built_in->scheme_path)};
        return true;
    }
    if (!path) {
        *colon = access(text, F_OK) == 0 ? text + strlen(text) : settings_of_path(text);
        path = name_before(text, *colon);
    }
    if (program_kind_of_file(path) != PROGRAM_NONE) {
        choice->program = (program_source){program_kind_of_file(path), path};
        return identify_program(text, *colon, choice, error);
    }
    *choice = (workload_choice){
        .trace_path = path, .version = REPLAY_VERSION, .gives_free_hints = true, .table = replay_settings};
    return access(path, R_OK) == 0 || refuse_workload(path, errno, names, error);
}

static bool identify_workload(const char *text, bool has_command, workload_choice *choice,
                              choice_outline *outline, gc_error *error) {
    *choice = (workload_choice){0};
    const char *colon = NULL;
    if (!identify(text, has_command && strcmp(text, PROGRAM_BUILT_NAME) == 0, &colon, choice, error))
        return false;
    *outline =
        (choice_outline){choice->name ? choice->name : "a trace", choice->table, settings_after(colon)};
    return true;
}

bool workload_outline(const char *text, choice_outline *outline, gc_error *error) {
    workload_choice choice;
    const bool known = identify_workload(text, true, &choice, outline, error);
    workload_choice_free(&choice);
    return known;
}

bool workload_choose(const char *text, workload_choice *choice, gc_error *error) {
    return workload_choose_with(text, &(program_terms){0}, choice, error);
}

bool workload_choose_with(const char *text, const program_terms *terms, workload_choice *choice,
                          gc_error *error) {
    choice_outline outline;
    if (!identify_workload(text, terms->build_command != NULL, choice, &outline, error) ||
        !read_settings(&outline, &choice->values, error)) {
        workload_choice_free(choice);
        return false;
    }
    if (choice->program.kind != PROGRAM_SHIPPED) choice->program.terms = *terms;
    choice->named = text_as_utf8(text);
    choice->settings = choice_settings_json(choice->table, &choice->values);
    return true;
}

void workload_choice_free(workload_choice *choice) {
    free(choice->named);
    free(choice->trace_path);
    free(choice->program.path);
    json_decref(choice->settings);
    *choice = (workload_choice){0};
}

text_list choice_split_list(const char *text) {
    text_list items = text_list_split(text), names = {0};
    for (size_t i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        if (names.count == 0 || !strchr(item, '=') || strchr(item, ':')) {
            text_list_add(&names, "%s", item);
            continue;
        }
        char *owner = names.items[names.count - 1];
        names.items[names.count - 1] = text_format("%s%c%s", owner, strchr(owner, ':') ? ',' : ':', item);
        free(owner);
    }
    text_list_free(&items);
    return names;
}
