#include "workloads/capture/process.h"

#include "workloads/capture/deep_binding.h"
#include "workloads/capture/environment.h"
#include "workloads/capture/recorder.h"
#include "workloads/capture/sender.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void process_note_child(void) {
    if (channel) channel->findings.started_children = true;
}

static void note_name(void) {
    snprintf(channel->findings.name, sizeof channel->findings.name, "%s", program_invocation_short_name);
}

static void begin_forked_child(void) {
    if (recorder_is_on()) note_name();
}

void process_end_program(program_stage stage) {
    if (!recorder_owns_process()) return;
    recorder_scan();
    struct rusage children; /* a bare clone runs no fork handlers */
    if (getrusage(RUSAGE_CHILDREN, &children) == 0 && children.ru_minflt > 0) process_note_child();
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0)
        channel->findings.final_cpu_ns = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    channel->findings.stage = stage;
    sem_post(&channel->head.bell);
}

__attribute__((destructor)) static void exit_program(void) {
    process_end_program(STAGE_EXITING);
}

/* The C library's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED void _exit(int status) {
    exit_program();
    for (;;) kernel_call(SYS_exit_group, status, 0, 0, 0, 0, 0);
}

EXPORTED void _Exit(int status) {
    _exit(status);
}

/* The parent leaves by the C library's own _exit. */
EXPORTED int daemon(int keep_directory, int keep_files) {
    __typeof__(daemon) *next = dlsym(RTLD_NEXT, "daemon");
    exit_program();
    return next(keep_directory, keep_files);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

__attribute__((constructor)) static void begin_program(void) {
    if (recorder_is_on()) {
        note_name();
        pthread_atfork(process_note_child, NULL, begin_forked_child);
        at_quick_exit(exit_program);
        deep_binding_redirect((const deep_binding[]){{"_exit", _exit}, {0}});
        /* Seen from here too, these names mean the program's own functions if it has any. */
        if (!recorder_is_reached_by(malloc, free)) channel->findings.replaces_malloc = true;
    }
    if (!lobby) environment_restore(environ);
}
