#include "bench/capture/diagnosis.h"

#include "bench/capture/executable.h"
#include "bench/capture/hidden_memory.h"
#include "bench/capture/subject.h"
#include "bench/support/units.h"

#include <stdlib.h>
#include <string.h>

#define RECIPES " (Python needs PYTHONMALLOC=malloc, and PHP USE_ZEND_ALLOC=0)"
#define NO_SEGMENT                                                                                           \
    "could not attach capture's System V shared memory, which its sandbox or IPC namespace hides"

/* Signs of an allocator of the program's own. */
enum {
    FEW_ALLOCATIONS = 4,         /* the C library alone makes about this many */
    MUCH_MAPPED_BYTES = 1 << 20, /* if it is also above the part of the allocated bytes that follows */
    MAPPED_TO_ALLOCATED_RATIO = 64,
    HIDDEN_TO_SEEN_RATIO = 4,
    POOL_BYTES = 16 << 10, /* as a block's mean size */
};

bool diagnosis_check_executable(char *const *arguments, gc_error *error) {
    const char *name = executable_of_command(arguments);
    const char *obstacle = executable_obstacle(name);
    return !obstacle || GC_FAIL(error, GC_ERROR_INPUT, "%s is %s", name, obstacle);
}

bool diagnosis_fail_unloaded(const char *name, gc_error *error) {
    if (subject_attach_failure())
        return GC_FAIL(error, GC_ERROR_INPUT, "%s " NO_SEGMENT " (%s), so no trace was written", name,
                       strerror(subject_attach_failure()));
    return GC_FAIL(error, GC_ERROR_INPUT,
                   "%s did not load the capture library, so no trace was written: it ended too early, or "
                   "is set-user-ID, or its interpreter is statically linked or built with a sanitizer",
                   name);
}

bool diagnosis_check_capture(const char *name, const capture_evidence *evidence, gc_error *error) {
    const channel_findings *found = evidence->findings;
    if (evidence->programs == 0 && found->start_failure)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "the capture's heap could not be mapped in %s (%s), so no trace was written", name,
                       strerror(found->start_failure));
    if (evidence->programs == 0) return diagnosis_fail_unloaded(name, error);
    if (found->replaces_malloc && evidence->totals->allocations == 0)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "%s defines malloc itself, and its own allocator hides its blocks, so no trace was "
                       "written; build it with the C library's malloc",
                       name);
    return true;
}

static void warn_of_lost_program(text_list *warnings, const channel_findings *found) {
    char *path = text_format("%.*s", (int)sizeof found->executed, found->executed);
    const char *obstacle = executable_obstacle(path);
    free(path);
    if (subject_attach_failure())
        text_list_add(warnings, "executed a program that " NO_SEGMENT "; the trace ends there");
    else if (found->start_failure)
        text_list_add(
            warnings,
            "executed a program in which the capture's heap could not be mapped (%s); the trace ends there",
            strerror(found->start_failure));
    else if (obstacle)
        text_list_add(
            warnings,
            "executed a program that did not load the capture library, and the trace ends there: it is %s",
            obstacle);
    else
        text_list_add(warnings, "executed a program that did not load the capture library, such as a "
                                "set-user-ID one; the trace ends there");
}

static void warn_of_end(text_list *warnings, const channel_findings *found, process_end end) {
    if (end.way == END_SIGNALLED)
        text_list_add(warnings, "was ended by signal %d (%s); the trace is usable up to then", end.signal,
                      strsignal(end.signal));
    if (found->left_in_handler)
        text_list_add(
            warnings,
            "left a call of malloc or free from a signal handler, by longjmp or exit; the trace ends there");
    if (found->stage == STAGE_EXECUTING) warn_of_lost_program(warnings, found);
    if (found->stage != STAGE_RUNNING) return;
    if (end.way == END_EXITED)
        text_list_add(warnings,
                      "left the capture by a raw system call, execve or exit, and not through the C library; "
                      "the trace ends there, and lacks any program that it executed");
    if (end.way == END_UNKNOWN)
        text_list_add(warnings,
                      "was ended by a signal, or left the capture by a raw execve or exit system call; "
                      "the trace is usable up to then");
    if (end.way == END_NOT_YET)
        text_list_add(warnings,
                      "was still running when the captured command ended; the trace is usable up to then");
}

static void warn_of_hidden_blocks(text_list *warnings, const capture_evidence *evidence) {
    const channel_findings *found = evidence->findings;
    const trace_totals *totals = evidence->totals;
    const uint64_t mapped = found->mapped_bytes;
    const bool hides_much = evidence->hidden_bytes >= HIDDEN_MEMORY_LEAST_BYTES &&
                            evidence->hidden_bytes >= evidence->peak_bytes / HIDDEN_TO_SEEN_RATIO;
    if (hides_much)
        text_list_add(
            warnings,
            "used at least %s that it did not get from malloc, beside at most %s that it did; "
            "if that is for its own allocator, from mmap or sbrk, the objects in it are hidden" RECIPES,
            units_bytes(evidence->hidden_bytes).text, units_bytes(evidence->peak_bytes).text);
    if (found->replaces_malloc)
        text_list_add(warnings, "defines malloc itself, and its own allocator hides its blocks");
    else if (found->links_allocator)
        text_list_add(warnings,
                      "links its own allocator: capture served malloc in its place, but blocks from that "
                      "library's operator new and other functions are hidden");
    else if (!hides_much && mapped >= MUCH_MAPPED_BYTES &&
             mapped >= totals->allocated_bytes / MAPPED_TO_ALLOCATED_RATIO)
        text_list_add(warnings,
                      "took %s with mmap or sbrk; if that is for its own allocator, the blocks in it are "
                      "hidden" RECIPES,
                      units_bytes(mapped).text);
    else if (hides_much || found->started_children || found->stage == STAGE_EXECUTING)
        return; /* they explain a thin trace better */
    else if (totals->allocations < FEW_ALLOCATIONS)
        text_list_add(warnings, "hardly called malloc; if it has its own allocator, that hides its blocks");
    else if (totals->allocated_bytes / totals->allocations >= POOL_BYTES)
        text_list_add(warnings,
                      "has blocks that average %s; if they are pools of its own allocator, the objects in "
                      "them are hidden",
                      units_bytes(totals->allocated_bytes / totals->allocations).text);
}

text_list diagnosis_warnings(const capture_evidence *evidence) {
    const channel_findings *found = evidence->findings;
    text_list warnings = {0};
    warn_of_end(&warnings, found, evidence->end);
    if (found->started_children && !evidence->children_are_captured)
        text_list_add(&warnings,
                      "started child processes, whose allocations and CPU time are not in the trace; "
                      "capture --children records them");
    if (found->inherited_bytes)
        text_list_add(&warnings, "was forked, and the blocks that it inherited are not in the trace");
    if (found->missed_allocations)
        text_list_add(
            &warnings,
            "outgrew the capture's heap, which had no space for %s of the allocations; the trace lacks them",
            units_count(found->missed_allocations).text);
    if (evidence->bad_frees)
        text_list_add(&warnings,
                      "made a double free, or freed an address that is no block (%s in all); capture passed "
                      "over it, and without capture the program may crash",
                      units_count(evidence->bad_frees).text);
    warn_of_hidden_blocks(&warnings, evidence);
    return warnings;
}
