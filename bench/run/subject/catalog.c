#include "bench/run/subject/catalog.h"

#include "bench/program/shipped.h"
#include "bench/record/abilities.h"
#include "bench/run/builds.h"
#include "bench/run/launch/environment.h"
#include "bench/run/launch/worker.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/places.h"
#include "bench/support/units.h"
#include "bench/worker/settings_json.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define TRACE_SUFFIX ".trace"

typedef struct build {
    const char *name, *collector_name;
    json_t *description; /* null until asked for; the strings below are its own */
    gc_collector collector;
} build;

#define BUILD(name, collector_name) {name, collector_name},
static build builds[] = {EACH_BUILD(BUILD){0}};

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static const gc_setting *read_settings(const json_t *owner) {
    return memory_require(settings_table_from_json(json_object_get(owner, "settings")));
}

static json_t *ask_worker(const char *build_name, gc_error *error) {
    char *path = worker_path(build_name, false);
    text_list changes = environment_changes(NULL);
    const process_spec spec = {.argv = (const char *[]){path, "describe", NULL},
                               .environment = (const char *const *)changes.items,
                               .timeout_ns = 60 * NS_PER_SECOND};
    process_result end;
    json_t *description = NULL;
    if (process_run(&spec, &end, error)) {
        description = json_loads(end.output, 0, NULL);
        if (!description)
            gc_error_set(error, GC_ERROR_SYSTEM, "%s does not describe itself: %.*s", path,
                         (int)strcspn(end.errors, "\n"), end.errors);
        process_result_free(&end);
    }
    text_list_free(&changes);
    free(path);
    return description;
}

static bool describe(build *self, gc_error *error) {
    if (self->description) return true;
    self->description = ask_worker(self->name, error);
    if (!self->description) return false;
    const json_t *collector = json_object_get(self->description, "collector");
    const json_t *abilities = json_object_get(collector, "abilities");
    self->collector = (gc_collector){.name = self->collector_name,
                                     .summary = text_at(collector, "summary"),
                                     .settings = read_settings(collector)};
#define READ(name) self->collector.abilities.name = json_is_true(json_object_get(abilities, #name));
    EACH_ABILITY(READ)
    return true;
}

static void refuse_name(const char *kind, const char *name, const text_list *names, gc_error *error) {
    char *choices = text_list_join(names, ", ");
    gc_error_set(error, GC_ERROR_INPUT, "unknown %s '%.200s'; choose from %s", kind, name, choices);
    free(choices);
}

const text_list *catalog_collector_names(void) {
    static text_list names;
    for (const build *each = builds; each->name; each++) text_list_add_once(&names, each->collector_name);
    return &names;
}

/* A collector's first build has its defaults. */
static const build *first_build(const char *name, gc_error *error) {
    for (build *each = builds; each->name; each++)
        if (strcmp(each->collector_name, name) == 0) return describe(each, error) ? each : NULL;
    refuse_name("collector", name, catalog_collector_names(), error);
    return NULL;
}

const gc_collector *catalog_collector(const char *name, gc_error *error) {
    const build *found = first_build(name, error);
    return found ? &found->collector : NULL;
}

json_t *catalog_collector_json(const char *name, gc_error *error) {
    const build *found = first_build(name, error);
    return found ? json_object_get(found->description, "collector") : NULL;
}

static bool has_settings(const gc_collector *built, const gc_settings *settings) {
    for (size_t i = 0; built->settings[i].name; i++)
        if (built->settings[i].selects_build &&
            strcmp(built->settings[i].default_text, settings->values[i].text) != 0)
            return false;
    return true;
}

const char *catalog_build_for(const gc_collector *collector, const gc_settings *settings, gc_error *error) {
    for (build *each = builds; each->name; each++) {
        if (strcmp(each->collector_name, collector->name) != 0) continue;
        if (!describe(each, error)) return NULL;
        if (has_settings(&each->collector, settings)) return each->name;
    }
    gc_error_set(error, GC_ERROR_INPUT, "this gclab has no build of %s with these settings", collector->name);
    return NULL;
}

/* Every worker has every workload, so one that has answered already will do. */
static const build *any_build(gc_error *error) {
    gc_error_set(error, GC_ERROR_SYSTEM, "this gclab was built with no collector");
    for (const build *each = builds; each->name; each++)
        if (each->description) return each;
    for (build *each = builds; each->name; each++)
        if (describe(each, error)) return each;
    return NULL;
}

const char *catalog_any_build(gc_error *error) {
    const build *found = any_build(error);
    return found ? found->name : NULL;
}

static json_t *describe_shipped(const shipped_program *program) {
    return memory_require(json_pack("{ss so si sb sb ss so so}", "name", program->name, "summary",
                                    json_from_text(program->summary), "version", (int)program->version,
                                    "gives_free_hints", false, "needs_weak_objects", false, "tiny_settings",
                                    "size=1", "settings", settings_table_to_json(program->settings), "path",
                                    json_from_text(program->path)));
}

json_t *catalog_workloads_json(gc_error *error) {
    static json_t *list;
    if (list) return list;
    const build *found = any_build(error);
    if (!found) return NULL;
    list = memory_require(json_copy(json_object_get(found->description, "workloads")));
    for (const shipped_program *each = shipped_programs(); each->name; each++)
        json_array_append_new(list, describe_shipped(each));
    return list;
}

static catalog_workload *workloads; /* in the order of their names */

const text_list *catalog_workload_names(gc_error *error) {
    static text_list names;
    if (workloads) return &names;
    const json_t *list = catalog_workloads_json(error);
    if (!list) return NULL;
    workloads = memory_zeroed(json_array_size(list), sizeof *workloads);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *each = json_array_get(list, i);
        workloads[i] =
            (catalog_workload){.name = text_at(each, "name"),
                               .summary = text_at(each, "summary"),
                               .tiny_settings = text_at(each, "tiny_settings"),
                               .settings = read_settings(each),
                               .version = (unsigned)json_integer_value(json_object_get(each, "version")),
                               .gives_free_hints = json_is_true(json_object_get(each, "gives_free_hints"))};
        for (const shipped_program *program = shipped_programs(); program->name; program++)
            if (text_same(program->name, workloads[i].name)) workloads[i].scheme_path = program->path;
        text_list_add(&names, "%s", workloads[i].name);
    }
    return &names;
}

const catalog_workload *catalog_find_workload(const char *name, gc_error *error) {
    const text_list *names = catalog_workload_names(error);
    if (!names) return NULL;
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0) return &workloads[i];
    refuse_name("workload", name, names, error);
    return NULL;
}

static char *shipped_file(const char *name, const char *suffix) {
    char *folder = places_data_file("workloads/traces", "traces");
    char *path = text_format("%s/%s%s", folder, name, suffix);
    free(folder);
    return path;
}

const text_list *catalog_trace_names(void) {
    static text_list names;
    if (names.count) return &names;
    char *folder = shipped_file("", "");
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *suffix = strrchr(name, '.');
        if (suffix && strcmp(suffix, TRACE_SUFFIX) == 0)
            text_list_add(&names, "%.*s", (int)(suffix - name), name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return &names;
}

char *catalog_trace_path(const char *name) {
    return text_list_has(catalog_trace_names(), name) ? shipped_file(name, TRACE_SUFFIX) : NULL;
}

char *catalog_trace_summary(const char *name) {
    char *path = shipped_file(name, ".txt"), line[512];
    FILE *file = fopen(path, "re");
    free(path);
    if (!file || !fgets(line, sizeof line, file)) line[0] = '\0';
    if (file) fclose(file);
    return text_format("%.*s", (int)strcspn(line, "\r\n"), line);
}
