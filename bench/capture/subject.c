#include "bench/capture/subject.h"

#include "bench/support/memory.h"
#include "workloads/capture/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int forwarded_signals[] = {
    SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SUBJECT_KILL_SIGNAL};

/* For the signal handlers. */
static _Atomic pid_t running_pid;
static sem_t *_Atomic bell;
static _Atomic int attach_failure;

static void ring_bell(int number) {
    (void)number;
    sem_post(bell);
}

/* The terminal sends Ctrl-C and Ctrl-\ to the program itself. */
static void forward(int number, siginfo_t *sender, void *context) {
    (void)context;
    const int saved_errno = errno;
    const pid_t pid = running_pid;
    const bool from_keyboard = sender->si_code == SI_KERNEL && number != SIGHUP;
    if (pid && !from_keyboard && sender->si_pid != pid)
        kill(pid, number == SUBJECT_KILL_SIGNAL ? SIGKILL : number);
    errno = saved_errno;
}

static void note_attach_failure(int number, siginfo_t *sender, void *context) {
    (void)number;
    (void)context;
    if (sender->si_code == SI_QUEUE) attach_failure = sender->si_value.sival_int;
}

/* Returns 0, or why the program did not start. It inherits the signal mask and dispositions that gclab got.
 */
static int spawn(subject *program, char *const *arguments, char *const *variables, segment_head *segment) {
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0) return errno;
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    struct sigaction inherited;
    bell = &segment->bell;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = ring_bell, .sa_flags = SA_RESTART}, &inherited);

    program->pid = fork();
    int failure = program->pid < 0 ? errno : 0;
    if (program->pid == 0) {
        if (segment->kind == SEGMENT_CHANNEL) ((capture_channel *)segment)->program = getpid();
        sigaction(SIGCHLD, &inherited, NULL);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        execvpe(arguments[0], arguments, variables);
        failure = errno;
        _exit(write(failure_pipe[1], &failure, sizeof failure) < 0 ? 126 : 127);
    }
    close(failure_pipe[1]);
    if (read(failure_pipe[0], &failure, sizeof failure) > 0) waitpid(program->pid, NULL, 0);
    close(failure_pipe[0]);

    if (!failure) running_pid = program->pid;
    const struct sigaction forwarding = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < sizeof forwarded_signals / sizeof *forwarded_signals; i++)
        sigaction(forwarded_signals[i], &forwarding, NULL);
    sigaction(CHANNEL_FAILURE_SIGNAL,
              &(struct sigaction){.sa_sigaction = note_attach_failure, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    signal(SIGXFSZ, SIG_IGN); /* a write that fails is reported, and the program runs on */
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return failure;
}

bool subject_start(subject *program, char *const *arguments, segment_head *segment, gc_error *error) {
    *program = (subject){0};
    if (!segment_name_library(segment, error)) return false;
    void *memory = memory_zeroed(1, environment_extended_bytes(environ));
    const int failure = spawn(program, arguments, environment_extend(environ, segment, memory), segment);
    free(memory);
    return !failure || GC_FAIL(error, GC_ERROR_INPUT, "cannot run %s: %s", arguments[0], strerror(failure));
}

bool subject_reap(subject *program, bool wait) {
    if (!program->ended)
        program->ended = waitpid(program->pid, &program->wait_status, wait ? 0 : WNOHANG) != 0;
    if (program->ended) running_pid = 0;
    return program->ended;
}

int subject_attach_failure(void) {
    return attach_failure;
}

void subject_ignore_signals(void) {
    running_pid = 0;
    for (size_t i = 0; i < sizeof forwarded_signals / sizeof *forwarded_signals; i++)
        signal(forwarded_signals[i], SIG_IGN);
}

int subject_mirror_exit(const subject *program) {
    if (!WIFSIGNALED(program->wait_status)) return WEXITSTATUS(program->wait_status);
    /* A shell stops a loop at Ctrl-C only if its child dies of the signal. A core of gclab would mislead. */
    const int number = WTERMSIG(program->wait_status);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}
