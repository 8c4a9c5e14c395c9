#include "bench/run/launch/environment.h"

#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Matched in any case, as mimalloc does. LD_LIBRARY_PATH and VALGRIND_LIB stay, since programs may not start
 * without them; a record names the library that was loaded. */
static const char *const UNWANTED[] = {
    "GC_*",
    "MALLOC_*",
    "JE_*",
    "JEMALLOC_*",
    "MIMALLOC_*",
    "GLIBC_TUNABLES",
    "LD_PRELOAD",
    "LD_AUDIT",
    "LD_BIND_NOT",
    "LD_DEBUG*",
    "LD_DYNAMIC_WEAK",
    "LD_HWCAP_MASK",
    "LD_PREFER_MAP_32BIT_EXEC",
    "LD_PROFILE*",
    "LIBPFM_*",
    "VALGRIND_OPTS",
};

/* Dropped without a note, since systems and test runners set them unasked. The first makes valgrind download
 * debugging data, and the second slows glibc's malloc, which no pass measures. */
static const char *const UNREMARKABLE[] = {"DEBUGINFOD_URLS", "MALLOC_PERTURB_"};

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
    text_list_add_all(&sorted, given);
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

static bool matches_any(const char *name, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, FNM_CASEFOLD) == 0) return true;
    return false;
}

static bool is_dropped(const char *name, bool with_unremarkable) {
    if (matches_any(name, UNREMARKABLE, sizeof UNREMARKABLE / sizeof *UNREMARKABLE)) return with_unremarkable;
    return matches_any(name, UNWANTED, sizeof UNWANTED / sizeof *UNWANTED);
}

static text_list dropped_names(const json_t *passed, bool with_unremarkable) {
    text_list names = {0};
    for (char *const *each = environ; each && *each; each++) {
        char *name = text_format("%.*s", (int)strcspn(*each, "="), *each);
        if (is_dropped(name, with_unremarkable) && !json_object_get(passed, name) &&
            !text_list_has(&names, name))
            text_list_add(&names, "%s", name);
        free(name);
    }
    if (names.count) qsort(names.items, names.count, sizeof *names.items, compare_texts);
    return names;
}

text_list environment_changes(json_t *passed) {
    text_list changes = dropped_names(passed, true);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(passed, name, value) {
        if (json_is_string(value)) text_list_add(&changes, "%s=%s", name, json_string_value(value));
    }
    return changes;
}

enum { SETTING_BYTES = 4096 };

/* jemalloc takes its options from the name that the link points to. */
static void read_link(const char *path, char *text) {
    const ssize_t length = readlink(path, text, SETTING_BYTES - 1);
    text[length > 0 ? length : 0] = '\0';
}

static void read_text(const char *path, char *text) {
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, SETTING_BYTES - 1, file) : 0;
    if (file) fclose(file);
    while (length > 0 && strchr(" \t\n", text[length - 1])) length--;
    text[length] = '\0';
}

static void add_file(json_t *recorded, const char *etc, const char *name,
                     void (*read_setting)(const char *path, char *text)) {
    char *path = text_format("%s/%s", etc, name), *key = text_format("/etc/%s", name), text[SETTING_BYTES];
    read_setting(path, text);
    if (*text) json_object_set_new(recorded, key, json_from_text(text));
    free(key);
    free(path);
}

json_t *environment_to_record(json_t *passed, const char *etc) {
    json_t *recorded = memory_require(passed ? json_copy(passed) : json_object());
    add_file(recorded, etc, "ld.so.preload", read_text);
    add_file(recorded, etc, "malloc.conf", read_link);
    if (json_object_size(recorded) > 0) return recorded;
    json_decref(recorded);
    return NULL;
}

void environment_note_once(json_t *passed) {
    static bool noted;
    if (noted) return;
    noted = true;
    text_list names = dropped_names(passed, false);
    char *joined = text_list_join(&names, ", ");
    if (names.count)
        message_note("workers run without %s, which could change the results; --env NAME passes one on",
                     joined);
    free(joined);
    text_list_free(&names);
    json_t *files = environment_to_record(NULL, "/etc"), *value = NULL;
    const char *path = NULL;
    json_object_foreach(files, path, value) {
        message_warning("%s applies to the workers too, so the records hold it: %s", path,
                        json_string_value(value));
    }
    json_decref(files);
}
