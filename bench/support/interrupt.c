#include "bench/support/interrupt.h"

#include <stddef.h>

static const int SIGNALS[] = {SIGHUP, SIGINT, SIGTERM};
enum { SIGNAL_COUNT = sizeof SIGNALS / sizeof *SIGNALS };

static void (*volatile tidy_up)(void);

static bool is_handled_by(int number, sighandler_t handler) {
    struct sigaction now;
    return sigaction(number, NULL, &now) == 0 && now.sa_handler == handler;
}

/* An ignored signal would wait too, were it blocked. */
interrupt_hold interrupts_hold(void) {
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (!is_handled_by(SIGNALS[i], SIG_IGN)) sigaddset(&held, SIGNALS[i]);
    interrupt_hold hold;
    sigprocmask(SIG_BLOCK, &held, &hold.blocked_before);
    return hold;
}

void interrupts_release(const interrupt_hold *hold) {
    sigprocmask(SIG_SETMASK, &hold->blocked_before, NULL);
}

bool interrupt_is_waiting(void) {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (sigismember(&pending, SIGNALS[i])) return true;
    return false;
}

static void tidy_and_end(int number) {
    tidy_up();
    signal(number, SIG_DFL);
    raise(number);
}

void interrupts_tidy_with(void (*tidy)(void)) {
    const sighandler_t from = tidy ? SIG_DFL : tidy_and_end, to = tidy ? tidy_and_end : SIG_DFL;
    if (tidy) tidy_up = tidy;
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        if (is_handled_by(SIGNALS[i], from))
            sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = to}, NULL);
}
