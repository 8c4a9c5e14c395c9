/* The ways to start a program. The library follows its process through exec and, if children are captured
 * too, goes into each of them, whatever environment it is given. */
#include "workloads/capture/environment.h"
#include "workloads/capture/process.h"
#include "workloads/capture/recorder.h"
#include "workloads/capture/sender.h"

#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* On the stack, which is all that a child of vfork can take without its parent losing it. */
#define EXTENDED(variables, segment)                                                                         \
    environment_extend(variables, segment, alloca(environment_extended_bytes(variables)))

typedef struct exec_call {
    enum { BY_PATH, BY_SEARCH, BY_DIRECTORY } way;
    int directory;
    const char *path;
    char *const *arguments;
    char *const *variables;
    int flags;
} exec_call;

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *spawn, *spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} next;

__attribute__((constructor)) static void find_next(void) {
    if (next.popen) return;
    next.execve = dlsym(RTLD_NEXT, "execve");
    next.execvpe = dlsym(RTLD_NEXT, "execvpe");
    next.spawn = dlsym(RTLD_NEXT, "posix_spawn");
    next.spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
    next.system = dlsym(RTLD_NEXT, "system");
    next.popen = dlsym(RTLD_NEXT, "popen");
}

static int exec_with(const exec_call *call, char *const *variables) {
    find_next();
    if (call->way == BY_DIRECTORY)
        return (int)kernel_call(SYS_execveat, call->directory, (long)call->path, (long)call->arguments,
                                (long)variables, call->flags, 0);
    return (call->way == BY_SEARCH ? next.execvpe : next.execve)(call->path, call->arguments, variables);
}

static bool lacks_lobby(char *const *variables) {
    return lobby && !environment_is_extended(variables, &lobby->head);
}

static int execute(exec_call call) {
    char *const *variables =
        lacks_lobby(call.variables) ? EXTENDED(call.variables, &lobby->head) : call.variables;
    if (!recorder_owns_process()) {
        process_note_child();
        return exec_with(&call, variables);
    }
    if (!lobby) variables = EXTENDED(variables, &channel->head);
    snprintf(channel->findings.executed, sizeof channel->findings.executed, "%s", call.path);
    process_end_program(STAGE_EXECUTING);
    exec_with(&call, variables);
    channel->findings.stage = STAGE_RUNNING;
    return -1;
}

/* Readies the start of a child. */
static bool child_lacks_lobby(char *const *variables) {
    find_next();
    process_note_child();
    return lacks_lobby(variables);
}

static int execute_list(exec_call call, bool lists_variables, const char *first, va_list rest) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *each = first; each; each = va_arg(counted, const char *)) count++;
    va_end(counted);

    char **arguments = alloca(count * sizeof *arguments);
    arguments[0] = (char *)(uintptr_t)first;
    for (size_t i = 1; i < count; i++) arguments[i] = va_arg(rest, char *);
    call.arguments = arguments;
    call.variables = lists_variables ? va_arg(rest, char *const *) : environ;
    return execute(call);
}

/* The C library's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int execve(const char *path, char *const arguments[], char *const variables[]) {
    return execute((exec_call){BY_PATH, AT_FDCWD, path, arguments, variables});
}

EXPORTED int execv(const char *path, char *const arguments[]) {
    return execute((exec_call){BY_PATH, AT_FDCWD, path, arguments, environ});
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const variables[]) {
    return execute((exec_call){BY_SEARCH, AT_FDCWD, name, arguments, variables});
}

EXPORTED int execvp(const char *name, char *const arguments[]) {
    return execute((exec_call){BY_SEARCH, AT_FDCWD, name, arguments, environ});
}

EXPORTED int execveat(int directory, const char *path, char *const arguments[], char *const variables[],
                      int flags) {
    return execute((exec_call){BY_DIRECTORY, directory, path, arguments, variables, flags});
}

EXPORTED int fexecve(int file, char *const arguments[], char *const variables[]) {
    return execute((exec_call){BY_DIRECTORY, file, "", arguments, variables, AT_EMPTY_PATH});
}

#define DEFINE_LIST_EXEC(name, way, lists_variables)                                                         \
    EXPORTED int name(const char *path, const char *first, ...) {                                            \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        const int result = execute_list((exec_call){way, AT_FDCWD, path}, lists_variables, first, rest);     \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }

DEFINE_LIST_EXEC(execl, BY_PATH, false)
DEFINE_LIST_EXEC(execle, BY_PATH, true)
DEFINE_LIST_EXEC(execlp, BY_SEARCH, false)

#define DEFINE_SPAWN(name, function)                                                                         \
    EXPORTED int name(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,             \
                      const posix_spawnattr_t *attributes, char *const arguments[],                          \
                      char *const variables[]) {                                                             \
        if (child_lacks_lobby(variables)) variables = EXTENDED(variables, &lobby->head);                     \
        return next.function(child, path, actions, attributes, arguments, variables);                        \
    }

DEFINE_SPAWN(posix_spawn, spawn)
DEFINE_SPAWN(posix_spawnp, spawnp)

/* These two take no environment but the process's own. */
EXPORTED int system(const char *command) {
    char **const own = environ;
    if (!child_lacks_lobby(own)) return next.system(command);
    environ = EXTENDED(own, &lobby->head);
    const int status = next.system(command);
    environ = own;
    return status;
}

EXPORTED FILE *popen(const char *command, const char *mode) {
    char **const own = environ;
    if (!child_lacks_lobby(own)) return next.popen(command, mode);
    environ = EXTENDED(own, &lobby->head);
    FILE *stream = next.popen(command, mode);
    environ = own;
    return stream;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
