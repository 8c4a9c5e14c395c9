#include "bench/compare/plan_file.h"

#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "workloads/support/atomic_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A file's name need not be UTF-8, as a JSON string must. Such a name is kept as an array of its bytes. */
static json_t *name_to_json(const char *name) {
    json_t *json = json_string(name);
    if (json) return json;
    json = memory_require(json_array());
    for (const char *byte = name; *byte; byte++)
        json_array_append_new(json, json_integer((unsigned char)*byte));
    return json;
}

static void add_name(text_list *names, const json_t *json) {
    char *bytes = memory_zeroed(json_array_size(json) + 1, 1);
    for (size_t i = 0; i < json_array_size(json); i++)
        bytes[i] = (char)json_integer_value(json_array_get(json, i));
    text_list_add(names, "%s", json_is_string(json) ? json_string_value(json) : bytes);
    free(bytes);
}

static json_t *count_to_json(uint64_t count) {
    return count ? json_from_count(count) : NULL;
}

/* Blanks and empty items make no difference to a list. */
static json_t *list_to_json(const char *list) {
    if (!list) return NULL;
    text_list items = text_list_split(list);
    char *plain = text_list_join(&items, ",");
    json_t *json = json_from_text(plain);
    free(plain);
    text_list_free(&items);
    return json;
}

/* What is not given is left out. */
static json_t *experiment_to_json(const experiment *design) {
    json_t *workloads = design->workloads ? memory_require(json_array()) : NULL;
    for (const char *const *each = design->workloads; each && *each; each++)
        json_array_append_new(workloads, name_to_json(*each));
    return memory_require(json_pack("{si so* so* so* so* so* so* so* so* so* so*}", "format_version", 1,
                                    "profile", list_to_json(design->profile), "workloads", workloads,
                                    "collectors", list_to_json(design->collectors), "heaps",
                                    list_to_json(design->heaps), "repeats", count_to_json(design->repeats),
                                    "seed", count_to_json(design->seed), "cache", list_to_json(design->cache),
                                    "events", list_to_json(design->events), "timeout_ns",
                                    count_to_json(design->timeout_ns), "shard", list_to_json(design->shard)));
}

static bool experiment_from_json(plan_file *saved, gc_error *error) {
    experiment *design = &saved->design;
    json_t *workloads = NULL;
    json_int_t repeats = 0, seed = 0, timeout_ns = 0;
    json_error_t fault;
    if (json_unpack_ex(saved->json, &fault, 0, "{ss so ss ss sI sI ss s?s s?I ss}", "profile",
                       &design->profile, "workloads", &workloads, "collectors", &design->collectors, "heaps",
                       &design->heaps, "repeats", &repeats, "seed", &seed, "cache", &design->cache, "events",
                       &design->events, "timeout_ns", &timeout_ns, "shard", &design->shard) != 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s", fault.text);
    if (json_array_size(workloads) == 0) return GC_FAIL(error, GC_ERROR_INPUT, "it lists no workloads");
    if (repeats < 1 || repeats > EXPERIMENT_MAX_REPEATS || seed < 1 || timeout_ns < 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "its repeats, seed or timeout_ns is out of range");
    for (size_t i = 0; i < json_array_size(workloads); i++)
        add_name(&saved->workloads, json_array_get(workloads, i));
    design->workloads = (const char *const *)saved->workloads.items;
    design->repeats = (uint64_t)repeats;
    design->seed = (uint64_t)seed;
    design->timeout_ns = (uint64_t)timeout_ns;
    return true;
}

bool plan_file_write(const experiment *design, const char *directory, gc_error *error) {
    char *path = text_format("%s/" PLAN_FILE_NAME, directory);
    atomic_file file;
    const bool opened = atomic_file_open(&file, path, error);
    free(path);
    if (!opened) return false;
    json_t *json = experiment_to_json(design);
    json_dumpf(json, file.stream, JSON_INDENT(2));
    json_decref(json);
    fputc('\n', file.stream);
    return atomic_file_commit(&file, error);
}

bool plan_file_read(const char *directory, plan_file *saved, gc_error *error) {
    char *path = text_format("%s/" PLAN_FILE_NAME, directory);
    *saved = (plan_file){.json = json_read_file(path, error)};
    const bool valid =
        saved->json && ((json_check_version(saved->json, 1, error) && experiment_from_json(saved, error)) ||
                        GC_FAIL(error, GC_ERROR_INPUT, "%s: %s", path, error->message));
    free(path);
    return valid;
}

void plan_file_free(plan_file *saved) {
    json_decref(saved->json);
    text_list_free(&saved->workloads);
    *saved = (plan_file){0};
}

static char *describe_value(const char *key, const json_t *value) {
    if (!value) return text_copy("not given");
    if (json_is_string(value)) return text_copy(json_string_value(value));
    if (strcmp(key, "timeout_ns") == 0)
        return text_copy(units_duration((uint64_t)json_integer_value(value)).text);
    return memory_require(json_dumps(value, JSON_ENCODE_ANY));
}

bool plan_file_agrees(const plan_file *saved, const experiment *asked, gc_error *error) {
    json_t *before = experiment_to_json(&saved->design), *now = experiment_to_json(asked), *value;
    text_list differences = {0};
    const char *key;
    json_object_foreach(now, key, value) {
        if (json_equal(value, json_object_get(before, key))) continue;
        char *was = describe_value(key, json_object_get(before, key)), *is = describe_value(key, value);
        if (strcmp(key, "workloads") == 0)
            text_list_add(&differences, "the workloads were %.400s and are now %.400s", was, is);
        else
            text_list_add(&differences, "--%.*s was %s and is now %s", (int)strcspn(key, "_"), key, was, is);
        free(was);
        free(is);
    }
    const bool same = differences.count == 0;
    char *all = text_list_join(&differences, "; ");
    if (!same) gc_error_set(error, GC_ERROR_INPUT, "cannot resume with other options: %s", all);
    free(all);
    text_list_free(&differences);
    json_decref(before);
    json_decref(now);
    return same;
}
