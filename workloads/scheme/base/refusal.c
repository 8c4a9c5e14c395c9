#include "workloads/scheme/base/refusal.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>

enum { MOST_STACK_BYTES = 8 << 20 };

refusal last_refusal;
static uintptr_t lowest_frame;

void refuse(site where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_refusal.message, sizeof last_refusal.message, format, arguments);
    va_end(arguments);
    last_refusal.where = where;
    longjmp(last_refusal.jump, 1);
}

void depth_start(void) {
    struct rlimit limit = {.rlim_cur = MOST_STACK_BYTES};
    getrlimit(RLIMIT_STACK, &limit);
    const size_t bytes = limit.rlim_cur < MOST_STACK_BYTES ? limit.rlim_cur : MOST_STACK_BYTES;
    /* Arguments and the environment may have taken a quarter. */
    lowest_frame = (uintptr_t)__builtin_frame_address(0) - bytes / 3 * 2;
}

void refuse_if_deep(site where) {
    if ((uintptr_t)__builtin_frame_address(0) < lowest_frame) refuse(where, "the code is nested too deeply");
}
