#include "bench/support/process.h"

#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "bench/support/scratch.h"
#include "bench/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct process {
    pid_t id;
    scratch_file output, errors;
    uint64_t start_ns, deadline_ns;
    bool ended;
    process_result result;
};

/* Returns only on failure, with the cause in errno. */
static void become(const process_spec *spec, const process *child, pid_t parent) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    if ((spec->hears_interrupts ? sigprocmask(SIG_UNBLOCK, &interrupt, NULL) : setpgid(0, 0)) != 0 ||
        prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;
    const int input = spec->input ? spec->input : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (input < 0 || dup2(input, STDIN_FILENO) < 0 ||
        dup2(spec->output ? spec->output : child->output.descriptor, STDOUT_FILENO) < 0 ||
        dup2(spec->errors ? spec->errors : child->errors.descriptor, STDERR_FILENO) < 0)
        return;
    if (spec->directory && chdir(spec->directory) != 0) return;
    for (const char *const *each = spec->environment; each && *each; each++) putenv(text_copy(*each));
    text_list words = {0};
    text_list_add(&words, "%s", spec->argv[0]);
    for (const char *const *each = spec->argv + 1; *each; each++) text_list_add(&words, "%s", *each);
    execvp(spec->executable ? spec->executable : words.items[0], words.items);
}

/* Returns 0 or an errno. The child sends its own through a pipe that a successful exec closes. */
static int spawn(const process_spec *spec, process *child) {
    int report[2], cause = 0;
    if (pipe2(report, O_CLOEXEC) != 0) return errno;
    /* If whoever started gclab ignores SIGCHLD, exit statuses would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    const pid_t parent = getpid();
    child->id = fork();
    if (child->id == 0) {
        become(spec, child, parent);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0 ? 126 : 127);
    }
    if (child->id < 0) cause = errno;
    close(report[1]);
    if (child->id > 0 && TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) > 0)
        waitpid(child->id, NULL, 0);
    close(report[0]);
    return cause;
}

static void process_free(process *child) {
    scratch_close(&child->output);
    scratch_close(&child->errors);
    free(child);
}

process *process_start(const process_spec *spec, gc_error *error) {
    process *child = memory_zeroed(1, sizeof *child);
    child->start_ns = clock_now_ns();
    child->deadline_ns = spec->timeout_ns ? child->start_ns + spec->timeout_ns : UINT64_MAX;
    if (scratch_open_in_memory(&child->output, error) && scratch_open_in_memory(&child->errors, error)) {
        const int cause = spawn(spec, child);
        if (cause == 0) return child;
        gc_error_set(error, GC_ERROR_SYSTEM, "cannot run %s: %s",
                     spec->executable ? spec->executable : spec->argv[0], strerror(cause));
    }
    process_free(child);
    return NULL;
}

static uint64_t timeval_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static bool reap(process *child, int flags) {
    int status = 0;
    struct rusage usage = {0};
    if (TEMP_FAILURE_RETRY(wait4(child->id, &status, flags, &usage)) == 0) return false;
    child->ended = true;
    child->result.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    child->result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->result.wall_ns = clock_now_ns() - child->start_ns;
    child->result.cpu_ns = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
    return true;
}

static bool has_ended(process *child, uint64_t now_ns) {
    if (child->ended || reap(child, WNOHANG)) return true;
    if (now_ns < child->deadline_ns) return false;
    kill(-child->id, SIGKILL);
    child->result.timed_out = true;
    return reap(child, 0);
}

size_t process_wait_any(process *const *processes, size_t count) {
    /* While it is blocked, a SIGCHLD that comes between looking and sleeping still ends the sleep. */
    sigset_t child_ended, before;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, &before);
    for (;;) {
        const uint64_t now_ns = clock_now_ns();
        uint64_t sleep_ns = 3600 * NS_PER_SECOND;
        for (size_t i = 0; i < count; i++) {
            if (!processes[i]) continue;
            if (has_ended(processes[i], now_ns)) {
                sigprocmask(SIG_SETMASK, &before, NULL);
                return i;
            }
            if (processes[i]->deadline_ns - now_ns < sleep_ns) sleep_ns = processes[i]->deadline_ns - now_ns;
        }
        const struct timespec span = {(time_t)(sleep_ns / NS_PER_SECOND), (long)(sleep_ns % NS_PER_SECOND)};
        sigtimedwait(&child_ended, NULL, &span);
    }
}

/* The limit holds for files in memory too. */
static bool reached_file_limit(size_t bytes) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes >= limit.rlim_cur;
}

void process_finish(process *child, process_result *result) {
    process_wait_any(&child, 1);
    *result = child->result;
    size_t output_bytes = 0;
    result->output = scratch_read(&child->output, &output_bytes);
    result->errors =
        reached_file_limit(output_bytes)
            ? text_format("%s: its output passed the limit on a file's size (ulimit -f)", strerror(EFBIG))
            : scratch_read(&child->errors, NULL);
    process_free(child);
}

bool process_run(const process_spec *spec, process_result *result, gc_error *error) {
    *result = (process_result){0};
    process *child = process_start(spec, error);
    if (!child) return false;
    process_finish(child, result);
    return true;
}

void process_result_free(process_result *result) {
    free(result->output);
    free(result->errors);
    *result = (process_result){0};
}

static void do_nothing(int number) {
    (void)number;
}

/* Not SIG_IGN, which would outlast exec. */
void process_outlive_file_limit(void) {
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN) signal(SIGXFSZ, SIG_IGN);
}

char *process_find(const char *program) {
    if (strchr(program, '/')) return access(program, X_OK) == 0 ? text_copy(program) : NULL;
    const char *path = getenv("PATH");
    char *folders = text_copy(path ? path : "/bin:/usr/bin"), *found = NULL;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *file = text_format("%s/%s", *folder ? folder : ".", program);
        if (access(file, X_OK) == 0)
            found = file;
        else
            free(file);
    }
    free(folders);
    return found;
}

bool process_exists(const char *program) {
    char *path = process_find(program);
    const bool exists = path != NULL;
    free(path);
    return exists;
}
