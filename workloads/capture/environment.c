#include "workloads/capture/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRELOAD "LD_PRELOAD="
#define SEGMENT "GCLAB_CAPTURE_SEGMENT="

enum { SEGMENT_ENTRY_BYTES = sizeof SEGMENT + 24 };

static size_t count_of(char *const *variables) {
    size_t count = 0;
    while (variables && variables[count]) count++;
    return count;
}

/* The last one, as that is the one that the dynamic linker obeys; or -1. */
static ptrdiff_t index_of(char *const *variables, const char *prefix) {
    ptrdiff_t index = (ptrdiff_t)count_of(variables) - 1;
    while (index >= 0 && strncmp(variables[index], prefix, strlen(prefix)) != 0) index--;
    return index;
}

static void remove_at(char **variables, ptrdiff_t index) {
    for (; variables[index]; index++) variables[index] = variables[index + 1];
}

static size_t preload_entry_bytes(char *const *variables) {
    const ptrdiff_t preload = index_of(variables, PRELOAD);
    return sizeof PRELOAD + PATH_MAX + (preload < 0 ? 0 : strlen(variables[preload]));
}

size_t environment_extended_bytes(char *const *variables) {
    return (count_of(variables) + 3) * sizeof(char *) + SEGMENT_ENTRY_BYTES + preload_entry_bytes(variables);
}

static bool starts_with_library(const char *preload_entry, const segment_head *segment) {
    const char *libraries = preload_entry + strlen(PRELOAD);
    const size_t length = strcspn(libraries, ":");
    return length == strlen(segment->library) && memcmp(libraries, segment->library, length) == 0;
}

char **environment_extend(char *const *variables, const segment_head *segment, void *memory) {
    size_t count = count_of(variables);
    char **extended = memory;
    char *segment_entry = (char *)(extended + count + 3);
    char *preload_entry = segment_entry + SEGMENT_ENTRY_BYTES;
    for (size_t i = 0; i < count; i++) extended[i] = variables[i];

    const ptrdiff_t preload = index_of(variables, PRELOAD), named = index_of(variables, SEGMENT);
    if (preload < 0 || !starts_with_library(variables[preload], segment)) {
        snprintf(preload_entry, preload_entry_bytes(variables), PRELOAD "%s%s%s", segment->library,
                 preload < 0 ? "" : ":", preload < 0 ? "" : variables[preload] + strlen(PRELOAD));
        extended[preload < 0 ? count++ : (size_t)preload] = preload_entry;
    }
    snprintf(segment_entry, SEGMENT_ENTRY_BYTES, SEGMENT "%d:%d", segment->id, segment->creator);
    extended[named < 0 ? count++ : (size_t)named] = segment_entry;
    extended[count] = NULL;
    return extended;
}

bool environment_is_extended(char *const *variables, const segment_head *segment) {
    const ptrdiff_t preload = index_of(variables, PRELOAD);
    return preload >= 0 && starts_with_library(variables[preload], segment) &&
           index_of(variables, SEGMENT) >= 0;
}

bool environment_find_segment(char *const *variables, int *id, pid_t *creator) {
    const ptrdiff_t named = index_of(variables, SEGMENT);
    if (named < 0) return false;
    char *end;
    *id = (int)strtol(variables[named] + strlen(SEGMENT), &end, 10);
    *creator = *end ? (pid_t)strtol(end + 1, NULL, 10) : 0;
    return true;
}

void environment_restore(char **variables) {
    const ptrdiff_t segment = index_of(variables, SEGMENT);
    if (segment < 0) return;
    remove_at(variables, segment);

    const ptrdiff_t preload = index_of(variables, PRELOAD);
    if (preload < 0) return;
    char *libraries = variables[preload] + strlen(PRELOAD);
    const char *end_of_ours = strchr(libraries, ':');
    if (end_of_ours)
        memmove(libraries, end_of_ours + 1, strlen(end_of_ours + 1) + 1);
    else
        remove_at(variables, preload);
}
