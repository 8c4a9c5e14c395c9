#include "bench/compare/storage/plan_file.h"

#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "workloads/io/atomic_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *names_to_json(const char *const *names) {
    json_t *json = names ? memory_require(json_array()) : NULL;
    for (const char *const *each = names; each && *each; each++)
        json_array_append_new(json, intent_name_to_json(*each));
    return json;
}

static const char *const *names_from_json(const json_t *json, text_list *names) {
    for (size_t i = 0; i < json_array_size(json); i++) {
        char *name = intent_name_from_json(json_array_get(json, i));
        text_list_add(names, "%s", name);
        free(name);
    }
    return (const char *const *)names->items;
}

static json_t *name_to_json(const char *name) {
    return name ? intent_name_to_json(name) : NULL;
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
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"format_version", json_integer(PLAN_FORMAT_VERSION)},
        {"profile", list_to_json(design->profile)},
        {"workloads", names_to_json(design->workloads)},
        {"collectors", list_to_json(design->collectors)},
        {"heaps", list_to_json(design->heaps)},
        {"points", names_to_json(design->points)},
        {"repeats", count_to_json(design->repeats)},
        {"precision", design->precision > 0 ? json_real(design->precision) : NULL},
        {"baseline", design->baseline ? json_from_text(design->baseline) : NULL},
        {"seed", count_to_json(design->seed)},
        {"cache", list_to_json(design->cache)},
        {"events", list_to_json(design->events)},
        {"timeout_ns", count_to_json(design->timeout_ns)},
        {"time_limit_ns", count_to_json(design->time_limit_ns)},
        {"rounds_limit_ns", count_to_json(design->rounds_limit_ns)},
        {"environment", json_incref(design->environment)},
        {"cores", count_to_json(design->cores)},
        {"build", name_to_json(design->program.build_command)},
        {"arguments", names_to_json(design->program.arguments)},
        {"stdin", name_to_json(design->program.input_path)},
        {"ignore_output", design->program.ignores_output ? json_true() : NULL},
        {"frees", design->program.frees ? json_true() : NULL},
        {"shard", list_to_json(design->shard)},
    };
    json_t *json = memory_require(json_object());
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (members[i].value) json_object_set_new(json, members[i].key, members[i].value);
    return json;
}

static bool is_object_of_strings(json_t *json) {
    const char *name;
    json_t *value;
    json_object_foreach(json, name, value) {
        if (!json_is_string(value)) return false;
    }
    return json_is_object(json);
}

static void program_from_json(plan_file *saved) {
    const json_t *command = json_object_get(saved->json, "build"),
                 *input = json_object_get(saved->json, "stdin");
    if (command) saved->build_command = intent_name_from_json(command);
    if (input) saved->input_path = intent_name_from_json(input);
    saved->design.program = (program_terms){
        .build_command = saved->build_command,
        .arguments = names_from_json(json_object_get(saved->json, "arguments"), &saved->arguments),
        .input_path = saved->input_path,
        .ignores_output = json_is_true(json_object_get(saved->json, "ignore_output")),
        .frees = json_is_true(json_object_get(saved->json, "frees"))};
}

static bool experiment_from_json(plan_file *saved, gc_error *error) {
    experiment *design = &saved->design;
    json_t *workloads = NULL, *points = NULL;
    json_int_t repeats = 0, seed = 0, timeout_ns = 0, time_limit_ns = 0, rounds_limit_ns = 0, cores = 0;
    json_error_t fault;
    if (json_unpack_ex(
            saved->json, &fault, 0, "{ss so s?s s?s s?o sI s?F s?s sI ss s?s s?I s?I s?I s?o ss s?I}",
            "profile", &design->profile, "workloads", &workloads, "collectors", &design->collectors, "heaps",
            &design->heaps, "points", &points, "repeats", &repeats, "precision", &design->precision,
            "baseline", &design->baseline, "seed", &seed, "cache", &design->cache, "events", &design->events,
            "timeout_ns", &timeout_ns, "time_limit_ns", &time_limit_ns, "rounds_limit_ns", &rounds_limit_ns,
            "environment", &design->environment, "shard", &design->shard, "cores", &cores) != 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s", fault.text);
    design->workloads = names_from_json(workloads, &saved->workloads);
    design->points = names_from_json(points, &saved->points);
    if (!design->workloads) return GC_FAIL(error, GC_ERROR_INPUT, "it lists no workloads");
    if (!design->points && !(design->collectors && design->heaps))
        return GC_FAIL(error, GC_ERROR_INPUT, "it lists no %s", design->heaps ? "collectors" : "heaps");
    if (repeats < 1 || repeats > EXPERIMENT_MAX_REPEATS || seed < 1 || design->precision < 0 ||
        timeout_ns < 0 || time_limit_ns < 0 || rounds_limit_ns < 0 || cores < 0)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "its repeats, seed, cores, precision or a time is out of range");
    if (design->environment && !is_object_of_strings(design->environment))
        return GC_FAIL(error, GC_ERROR_INPUT, "its environment is not an object of strings");
    design->repeats = (uint64_t)repeats;
    design->cores = (uint64_t)cores;
    design->seed = (uint64_t)seed;
    design->timeout_ns = (uint64_t)timeout_ns;
    design->time_limit_ns = (uint64_t)time_limit_ns;
    design->rounds_limit_ns = (uint64_t)rounds_limit_ns;
    program_from_json(saved);
    return true;
}

static json_t *heap_to_json(const plan *made, const planned_run *run) {
    return made->workloads[run->workload].heaps[run->heap].automatic
               ? json_from_text(plan_heap_key(made, run).text)
               : json_from_count(plan_heap_bytes(made, run));
}

/* What the options came to, so that a report can tell what is missing with no worker and no trace at hand. */
static json_t *cells_to_json(const plan *made) {
    json_t *cells = memory_require(json_object());
    for (planned_run run = {0}; run.workload < made->workload_count; run.workload++) {
        json_t *series = memory_require(json_object());
        for (run.collector = 0; run.collector < made->collector_count; run.collector++) {
            json_t *heaps = memory_require(json_array());
            for (run.heap = 0; run.heap < made->workloads[run.workload].heap_count; run.heap++)
                if (plan_cell(made, &run)->wanted) json_array_append_new(heaps, heap_to_json(made, &run));
            json_object_set_new(series, made->collectors[run.collector].named, heaps);
        }
        json_object_set_new(cells, made->workloads[run.workload].choice.named, series);
    }
    return cells;
}

bool plan_file_write(const plan *made, const char *directory, gc_error *error) {
    char *path = text_format("%s/" PLAN_FILE_NAME, directory);
    atomic_file file;
    const bool opened = atomic_file_open(&file, path, error);
    free(path);
    if (!opened) return false;
    json_t *json = experiment_to_json(made->design);
    json_object_set_new(json, "cells", cells_to_json(made));
    json_dumpf(json, file.stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(json);
    fputc('\n', file.stream);
    return atomic_file_commit(&file, error);
}

bool plan_file_read(const char *directory, plan_file *saved, gc_error *error) {
    char *path = text_format("%s/" PLAN_FILE_NAME, directory);
    *saved = (plan_file){.json = json_read_file(path, error)};
    const bool valid = saved->json && ((json_check_version(saved->json, PLAN_FORMAT_VERSION, error) &&
                                        experiment_from_json(saved, error)) ||
                                       GC_FAIL(error, GC_ERROR_INPUT, "%s: %s", path, error->message));
    free(path);
    return valid;
}

void plan_file_free(plan_file *saved) {
    json_decref(saved->json);
    text_list_free(&saved->workloads);
    text_list_free(&saved->points);
    text_list_free(&saved->arguments);
    free(saved->build_command);
    free(saved->input_path);
    *saved = (plan_file){0};
}

static char *describe_value(const char *key, const json_t *value) {
    if (!value) return text_copy("not given");
    if (json_is_string(value)) return text_copy(json_string_value(value));
    if (strcmp(key, "timeout_ns") == 0)
        return text_copy(units_duration((uint64_t)json_integer_value(value)).text);
    if (json_is_real(value)) return text_format("%s%%", units_digits(100 * json_real_value(value), 6).text);
    return memory_require(json_dumps(value, JSON_ENCODE_ANY));
}

/* A real number is saved to 15 digits. */
static bool is_same_value(const json_t *a, const json_t *b) {
    if (json_is_real(a) && json_is_real(b)) return fabs(json_real_value(a) / json_real_value(b) - 1) < 1e-12;
    return json_equal(a, b);
}

bool plan_file_agrees(const plan_file *saved, const experiment *asked, gc_error *error) {
    json_t *before = experiment_to_json(&saved->design), *now = experiment_to_json(asked), *value;
    text_list differences = {0};
    const char *key;
    json_object_foreach(now, key, value) {
        if (strstr(key, "_limit_ns") || is_same_value(value, json_object_get(before, key))) continue;
        char *was = describe_value(key, json_object_get(before, key)), *is = describe_value(key, value);
        if (strcmp(key, "workloads") == 0 || strcmp(key, "arguments") == 0)
            text_list_add(&differences, "the %s were %.400s and are now %.400s", key, was, is);
        else if (strcmp(key, "ignore_output") == 0)
            text_list_add(&differences, "--ignore-output was not given");
        else if (strcmp(key, "environment") == 0)
            text_list_add(&differences, "--env was %.400s and is now %.400s", was, is);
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
