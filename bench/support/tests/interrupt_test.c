#include "bench/support/interrupt.h"
#include "bench/support/tests/harness.h"

#include <sys/wait.h>
#include <unistd.h>

static void an_ignored_signal_is_no_interrupt(void **state) {
    (void)state;
    signal(SIGHUP, SIG_IGN);
    const interrupt_hold hold = interrupts_hold();
    raise(SIGHUP);
    assert_false(interrupt_is_waiting());
    interrupts_release(&hold);
}

static int witness[2];

static void leave_a_mark(void) {
    if (write(witness[1], "t", 1) != 1) _exit(1);
}

static void a_held_signal_tidies_and_ends_at_the_release(void **state) {
    (void)state;
    assert_int_equal(pipe(witness), 0);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        interrupts_tidy_with(leave_a_mark);
        const interrupt_hold hold = interrupts_hold();
        raise(SIGTERM);
        if (interrupt_is_waiting() && write(witness[1], "w", 1) == 1) interrupts_release(&hold);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    char marks[4] = {0};
    assert_int_equal(read(witness[0], marks, sizeof marks - 1), 2);
    assert_string_equal(marks, "wt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ignored_signal_is_no_interrupt),
        cmocka_unit_test(a_held_signal_tidies_and_ends_at_the_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
