#include "bench/decide/search/recording.h"

#include "bench/capture/subject.h"
#include "bench/support/clock.h"
#include "bench/support/message.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static text_list command_for(const recording *wanted) {
    text_list words = {0};
    text_list_add(&words, "gclab");
    text_list_add(&words, "capture");
    text_list_add(&words, "--output=%s", wanted->trace_path);
    if (wanted->ignored_words) text_list_add(&words, "--ignore-words=%s", wanted->ignored_words);
    text_list_add(&words, "--");
    for (char *const *word = wanted->arguments; *word; word++) text_list_add(&words, "%s", *word);
    return words;
}

/* Returns 0, or the cause. */
static int start_capture(const recording *wanted, const sigset_t *usual_mask, pid_t *capture) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, usual_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    text_list words = command_for(wanted);
    const int cause = posix_spawn(capture, "/proc/self/exe", &actions, &attributes, words.items, environ);
    text_list_free(&words);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

typedef struct ending {
    int wait_status;
    bool out_of_time, terminated;
} ending;

/* `heard` is blocked. A terminal sends Ctrl-C to the program itself; a signal from anyone else is passed on.
 * A program that is asked to stop gets half as long again to do so. */
static ending await_capture(pid_t capture, const sigset_t *heard, uint64_t limit_ns) {
    const uint64_t start_ns = clock_now_ns();
    ending end = {0};
    while (waitpid(capture, &end.wait_status, WNOHANG) == 0) {
        if (limit_ns && !end.out_of_time && clock_now_ns() - start_ns >= limit_ns) {
            end.out_of_time = true;
            kill(capture, SIGTERM);
        }
        if (end.out_of_time && clock_now_ns() - start_ns >= limit_ns + limit_ns / 2)
            kill(capture, SUBJECT_KILL_SIGNAL);
        siginfo_t sender;
        const int number = sigtimedwait(heard, &sender, &(struct timespec){.tv_nsec = NS_PER_SECOND / 10});
        if ((number == SIGINT || number == SIGTERM) && sender.si_code != SI_KERNEL) kill(capture, number);
        end.terminated |= number == SIGTERM;
    }
    return end;
}

static void note_ending(const recording *wanted, ending end, text_list *notes) {
    if (end.out_of_time)
        text_list_add(notes, "The program was stopped after %s, which is its share of the time limit.",
                      units_duration(wanted->time_limit_ns).text);
    else if (WIFSIGNALED(end.wait_status))
        text_list_add(notes, "The program was ended by a signal (%s).", strsignal(WTERMSIG(end.wait_status)));
    else if (WEXITSTATUS(end.wait_status) != 0)
        text_list_add(notes,
                      "The program failed, with exit status %d, so it may not have done its usual work.",
                      WEXITSTATUS(end.wait_status));
}

exit_status recording_make(const recording *wanted, text_list *notes) {
    sigset_t heard, usual;
    sigemptyset(&heard);
    sigaddset(&heard, SIGINT);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGCHLD);
    sigprocmask(SIG_BLOCK, &heard, &usual);
    pid_t capture;
    const int cause = start_capture(wanted, &usual, &capture);
    const ending end = cause ? (ending){0} : await_capture(capture, &heard, wanted->time_limit_ns);
    /* A Ctrl-C that came as the program ended was meant for the program too. */
    while (sigtimedwait(&heard, NULL, &(struct timespec){0}) > 0) {
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (end.terminated) raise(SIGTERM);
    if (cause) {
        message_note("cannot start the capture: %s", strerror(cause));
        return EXIT_FAILED;
    }
    if (access(wanted->trace_path, F_OK) != 0)
        return WIFEXITED(end.wait_status) && WEXITSTATUS(end.wait_status) == EXIT_USAGE ? EXIT_USAGE
                                                                                        : EXIT_FAILED;
    note_ending(wanted, end, notes);
    return EXIT_DONE;
}
