/* A run record to and from JSON. */
#include "bench/record/fields.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *choice_name(field_kind kind, unsigned index) {
    if (kind == FIELD_PASS) return run_pass_name((run_pass)index);
    return kind == FIELD_STATUS ? run_status_name((run_status)index) : cache_source_name((cache_source)index);
}

static json_t *member_to_json(field_kind kind, const void *member) {
    switch (kind) {
    case FIELD_COUNT:
        return json_from_count(*(const uint64_t *)member);
    case FIELD_REAL:
        return json_from_real(*(const double *)member);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_TEXT:
        return json_from_text(*(char *const *)member);
    case FIELD_OBJECT:
    case FIELD_LIST:
        return *(json_t *const *)member ? json_incref(*(json_t *const *)member) : json_null();
    default:
        return json_from_text(choice_name(kind, *(const unsigned *)member));
    }
}

static void set_at_path(json_t *object, const char *path, json_t *value) {
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        const size_t length = (size_t)(dot - path);
        if (!json_object_getn(object, path, length))
            json_object_setn_new(object, path, length, json_object());
        object = memory_require(json_object_getn(object, path, length));
    }
    json_object_set_new(object, path, value);
}

json_t *record_to_json(const run_record *record) {
    json_t *json = memory_require(json_pack("{si}", "format_version", RECORD_FORMAT_VERSION));
    for (const record_field *field = record_fields; field->path; field++)
        set_at_path(json, field->path, member_to_json(field->kind, (const char *)record + field->offset));
    if (!record->trace_digest) json_object_set_new(json, "trace", json_null());
    json_t *events = record->event_count ? memory_require(json_array()) : json_null();
    for (const event_count *event = record->events; event < record->events + record->event_count; event++)
        json_array_append_new(events, json_pack("{sososo}", "name", json_from_text(event->name), "mutator",
                                                json_from_count(event->mutator), "collector",
                                                json_from_count(event->collector)));
    json_object_set_new(json, "events", events);
    return json;
}

char *record_to_line(const run_record *record) {
    json_t *json = record_to_json(record);
    /* Fifteen digits give back any decimal that a user typed, such as the multiple 1.15. */
    char *text = memory_require(json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15)));
    char *line = text_format("%s\n", text);
    free(text);
    json_decref(json);
    return line;
}

static bool is_absent(const json_t *value) {
    return !value || json_is_null(value);
}

/* Tools that keep numbers as doubles may have rewritten 1000000 as 1e6. */
static bool read_count(const json_t *value, uint64_t *count) {
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number != floor(number) || number > 0x1p63) return false;
    *count = json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
    return true;
}

static bool read_choice(field_kind kind, const json_t *value, unsigned *choice) {
    for (*choice = 0; json_is_string(value) && choice_name(kind, *choice); ++*choice)
        if (strcmp(json_string_value(value), choice_name(kind, *choice)) == 0) return true;
    return false;
}

/* Returns null, or what the value should have been. */
static const char *member_from_json(field_kind kind, json_t *value, void *member) {
    switch (kind) {
    case FIELD_COUNT:
        return read_count(value, member) ? NULL : "a whole number of 0 or more";
    case FIELD_REAL:
        *(double *)member = json_number_value(value);
        return json_is_number(value) && *(double *)member >= 0 ? NULL : "a number of 0 or more";
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return json_is_boolean(value) ? NULL : "true or false";
    case FIELD_TEXT:
        *(char **)member = text_copy(json_string_value(value));
        return json_is_string(value) ? NULL : "a string";
    case FIELD_OBJECT:
        *(json_t **)member = json_incref(value);
        return json_is_object(value) ? NULL : "an object";
    case FIELD_LIST:
        *(json_t **)member = json_incref(value);
        return json_is_array(value) ? NULL : "a list";
    default:
        return read_choice(kind, value, member) ? NULL : "a string";
    }
}

static bool refuse_choice(const record_field *field, const json_t *value, gc_error *error) {
    text_list names = {0};
    for (unsigned i = 0; choice_name(field->kind, i); i++)
        text_list_add(&names, "%s", choice_name(field->kind, i));
    char *choices = text_list_join(&names, ", ");
    gc_error_set(error, GC_ERROR_INPUT, "%s is '%.100s', not one of %s", field->path,
                 json_string_value(value), choices);
    free(choices);
    text_list_free(&names);
    return false;
}

static bool read_field(json_t *object, const record_field *field, run_record *record, gc_error *error) {
    const char *key = field->path;
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        object = json_object_getn(object, key, (size_t)(dot - key));
        if (!is_absent(object) && !json_is_object(object))
            return GC_FAIL(error, GC_ERROR_INPUT, "%.*s is not an object", (int)(dot - field->path),
                           field->path);
    }
    json_t *value = json_object_get(object, key);
    if (is_absent(value))
        return !field->required || GC_FAIL(error, GC_ERROR_INPUT, "%s is missing", field->path);
    const char *wanted = member_from_json(field->kind, value, (char *)record + field->offset);
    if (wanted && json_is_string(value) && field->kind >= FIELD_PASS)
        return refuse_choice(field, value, error);
    return !wanted || GC_FAIL(error, GC_ERROR_INPUT, "%s is not %s", field->path, wanted);
}

static bool read_event(const json_t *json, event_count *event) {
    const json_t *mutator = json_object_get(json, "mutator"), *collector = json_object_get(json, "collector");
    *event = (event_count){text_copy(json_string_value(json_object_get(json, "name"))), GC_NOT_MEASURED,
                           GC_NOT_MEASURED};
    return event->name && (is_absent(mutator) || read_count(mutator, &event->mutator)) &&
           (is_absent(collector) || read_count(collector, &event->collector));
}

static bool read_events(const json_t *events, run_record *record, gc_error *error) {
    bool valid = is_absent(events) || (json_is_array(events) && json_array_size(events) <= RECORD_MAX_EVENTS);
    for (size_t i = 0; valid && i < json_array_size(events); i++)
        valid = read_event(json_array_get(events, i), &record->events[record->event_count++]);
    return valid ||
           GC_FAIL(error, GC_ERROR_INPUT, "events is not a list of up to %d named counts", RECORD_MAX_EVENTS);
}

bool record_from_json(json_t *json, run_record *record, gc_error *error) {
    *record = record_empty();
    bool valid = json_check_version(json, RECORD_FORMAT_VERSION, error);
    for (const record_field *field = record_fields; valid && field->path; field++)
        valid = read_field(json, field, record, error);
    if (valid && read_events(json_object_get(json, "events"), record, error)) return true;
    record_free(record);
    return false;
}
