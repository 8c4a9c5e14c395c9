#include "workloads/io/progress.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmocka.h>

/* Plays a step that is a quarter done after `spent_s`, and returns what it wrote to `writing`. */
static const char *play(int writing, int reading, double spent_s, const char *label) {
    const int saved = dup(STDERR_FILENO);
    dup2(writing, STDERR_FILENO);
    progress line;
    progress_begin(&line, 100, "%s", label);
    line.began_s -= spent_s;
    line.next_s -= spent_s;
    progress_update(&line, 25);
    progress_end(&line);
    progress_update(&line, 50);
    fputc('$', stderr);
    dup2(saved, STDERR_FILENO);
    close(saved);

    static char text[256];
    size_t length = 0;
    do {
        assert_int_equal(read(reading, &text[length], 1), 1);
    } while (text[length++] != '$' && length < sizeof text);
    text[length - 1] = '\0';
    return text;
}

static void a_log_gets_plain_lines_and_only_from_a_long_step(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_string_equal(play(ends[1], ends[0], -1000, "quick"), "");
    assert_string_equal(play(ends[1], ends[0], 1200, "reading a\033b"),
                        "reading a?b: 25%, about 60 min left\n");
    close(ends[0]);
    close(ends[1]);
}

static void a_terminal_gets_a_line_that_fits_and_is_erased(void **state) {
    (void)state;
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0) skip();
    assert_int_equal(unlockpt(master), 0);
    const int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    assert_int_equal(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = 32}), 0);
    setenv("TERM", "xterm", 1);
    assert_string_equal(play(terminal, master, 1200, "reading a long name"),
                        "\r\033[Kreading: 25%, about 60 min left\r\033[K");
    close(terminal);
    close(master);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_gets_plain_lines_and_only_from_a_long_step),
        cmocka_unit_test(a_terminal_gets_a_line_that_fits_and_is_erased),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
