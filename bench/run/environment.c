#include "bench/run/environment.h"

#include "bench/support/memory.h"

#include <stdlib.h>
#include <string.h>

static bool is_name(const char *name) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    return *name && name[strspn(name, letters)] == '\0';
}

static bool add_variable(json_t *passed, const char *name, const char *value, gc_error *error) {
    if (!is_name(name))
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "--env takes NAME=VALUE or NAME, where a name has letters, digits and _, not '%.100s'",
                       name);
    if (!value)
        return GC_FAIL(error, GC_ERROR_INPUT, "--env %s: it is not set; write --env %s=VALUE", name, name);
    const char *earlier = json_string_value(json_object_get(passed, name));
    if (earlier && strcmp(earlier, value) != 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "--env gives %s two values", name);
    return json_object_set_new(passed, name, json_string(value)) == 0 ||
           GC_FAIL(error, GC_ERROR_INPUT, "--env %s: its value is not UTF-8, so no record can hold it", name);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool environment_parse(const text_list *given, json_t **passed, gc_error *error) {
    *passed = NULL;
    if (given->count == 0) return true;
    /* Sorted, so that equal environments are written alike. */
    text_list sorted = {0};
    for (size_t i = 0; i < given->count; i++) text_list_add(&sorted, "%s", given->items[i]);
    qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_texts);
    json_t *variables = memory_require(json_object());
    bool valid = true;
    for (size_t i = 0; valid && i < sorted.count; i++) {
        char *name = sorted.items[i], *equals = strchr(name, '=');
        if (equals) *equals = '\0';
        valid = add_variable(variables, name, equals ? equals + 1 : getenv(name), error);
    }
    text_list_free(&sorted);
    if (valid)
        *passed = variables;
    else
        json_decref(variables);
    return valid;
}
