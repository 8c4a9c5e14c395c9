#include "bench/support/json.h"

#include "bench/support/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_from_count(uint64_t count) {
    return count > INT64_MAX ? json_null() : memory_require(json_integer((json_int_t)count));
}

json_t *json_from_real(double real) {
    return isfinite(real) ? memory_require(json_real(real)) : json_null();
}

json_t *json_from_text(const char *text) {
    if (!text) return json_null();
    char *valid = text_as_utf8(text);
    json_t *string = memory_require(json_string(valid));
    free(valid);
    return string;
}

json_t *json_from_texts(const text_list *texts) {
    json_t *array = memory_require(json_array());
    for (size_t i = 0; i < texts->count; i++) json_array_append_new(array, json_from_text(texts->items[i]));
    return array;
}

void json_print(json_t *json) {
    json_dumpf(memory_require(json), stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(json);
}

bool json_check_version(const json_t *object, int newest, gc_error *error) {
    /* A tool that keeps numbers as doubles may have written 1.0. */
    const double version = json_number_value(json_object_get(object, "format_version"));
    if (version < 1 || version != floor(version))
        return GC_FAIL(error, GC_ERROR_INPUT, "not gclab's: it has no valid format_version");
    if (version > newest)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "format version %.15g is newer than this gclab's, %d; upgrade gclab", version, newest);
    return true;
}

json_t *json_read_file(const char *path, gc_error *error) {
    FILE *file = fopen(path, "re");
    if (!file) {
        gc_error_set(error, GC_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char mark[3];
    if (fread(mark, sizeof mark, 1, file) != 1 || memcmp(mark, "\xef\xbb\xbf", sizeof mark) != 0)
        rewind(file);
    json_error_t fault;
    json_t *json = json_loadf(file, 0, &fault);
    fclose(file);
    if (!json) gc_error_set(error, GC_ERROR_INPUT, "%s: line %d: %s", path, fault.line, fault.text);
    return json;
}
