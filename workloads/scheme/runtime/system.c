/* The process, the collector and the harness. */
#include "workloads/scheme/runtime/machine.h"

#include "workloads/scheme/syntax/expander.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static gc_value list_of_strings(machine *vm, const char *const *texts) {
    gc_root *list = &vm->own[ROOT_LIST], *element = &vm->own[ROOT_IRRITANT];
    size_t count = 0;
    while (texts[count]) count++;
    gc_root_set(vm->mutator, list, EMPTY_LIST);
    while (count-- > 0) {
        gc_root_set(vm->mutator, element, string_from_utf8(vm, texts[count], strlen(texts[count])));
        push_onto(vm, element, list);
    }
    return gc_root_get(vm->mutator, list);
}

PRIMITIVE(command_line) {
    return list_of_strings(vm, (const char *const *)vm->arguments);
}
PRIMITIVE(environment) {
    return list_of_strings(vm, (const char *const *)environ);
}
PRIMITIVE(features) {
    return list_of_strings(vm, scheme_features);
}

static intptr_t microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

PRIMITIVE(current_jiffy) {
    return gc_from_int(microseconds(CLOCK_MONOTONIC));
}
PRIMITIVE(current_second) {
    return make_number(vm, number_float((double)microseconds(CLOCK_REALTIME) / 1e6));
}

PRIMITIVE(exit_process) {
    if (fflush(NULL) != 0) {
        fprintf(stderr, "scheme: cannot write the program's output: %s\n", strerror(errno));
        exit(EXIT_FAILURE);
    }
    exit((uint8_t)gc_to_int(ARGUMENT(0)));
}

PRIMITIVE(site_now) {
    return site_to_value(current_site(vm));
}
PRIMITIVE(site_file) {
    return gc_from_immediate(KIND_SYMBOL, (uint64_t)gc_to_int(ARGUMENT(0)) >> 32);
}
PRIMITIVE(end_of_file) {
    return END_OF_FILE;
}
PRIMITIVE(is_object) {
    return gc_from_bool(gc_is_reference(ARGUMENT(0)));
}

PRIMITIVE(expected) {
    size_t length;
    fail_expecting(vm, string_to_utf8(vm, ARGUMENT(0), &length), ARGUMENT(1));
}

PRIMITIVE(procedure_name) {
    const name *found = to_address(gc_load(vm->mutator, ARGUMENT(0), 0))->procedure->name;
    return found ? name_symbol(found) : FALSE;
}

PRIMITIVE(make_ephemeron) {
    const gc_value made =
        gc_new_ephemeron(vm->mutator, &vm->own[ROOT_RESULT], TAG_EPHEMERON, ARGUMENT(0), ARGUMENT(1));
    if (gc_is_null(made)) out_of_memory(vm);
    return made;
}

static gc_value false_for_null(gc_value value) {
    return gc_is_null(value) ? FALSE : value;
}

PRIMITIVE(ephemeron_key) {
    return false_for_null(gc_weak_key(vm->mutator, ARGUMENT(0)));
}
PRIMITIVE(ephemeron_value) {
    return false_for_null(gc_weak_value(vm->mutator, ARGUMENT(0)));
}

PRIMITIVE(collect) {
    stack_sweep(vm, (size_t)(arguments - vm->frame));
    gc_collect(vm->mutator);
    return UNSPECIFIED;
}

PRIMITIVE(request_done) {
    gc_mark_request_done(vm->mutator);
    return UNSPECIFIED;
}

PRIMITIVE(region_begins) {
    gc_mark_region_begins(vm->mutator);
    return UNSPECIFIED;
}

PRIMITIVE(region_ends) {
    gc_mark_region_ends(vm->mutator);
    return UNSPECIFIED;
}

const primitive system_primitives[] = {
    {"command-line", 0, command_line},
    {"%environment", 0, environment},
    {"%features", 0, features},
    {"current-jiffy", 0, current_jiffy},
    {"current-second", 0, current_second},
    {"%exit", 1, exit_process},
    {"%site", 0, site_now},
    {"%site-file", 1, site_file},
    {"eof-object", 0, end_of_file},
    {"%object?", 1, is_object},
    {"%expected", 2, expected},
    {"%procedure-name", 1, procedure_name},
    {"%make-ephemeron", 2, make_ephemeron},
    {"%ephemeron-key", 1, ephemeron_key},
    {"%ephemeron-value", 1, ephemeron_value},
    {"%collect", 0, collect},
    {"request-done", 0, request_done},
    {"region-begins", 0, region_begins},
    {"region-ends", 0, region_ends},
    {0},
};
