#include "workloads/io/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double QUIET_S = 1, TERMINAL_INTERVAL_S = 0.1, LOG_INTERVAL_S = 5;
static const char ERASE_LINE[] = "\r\033[K";

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((format(printf, 2, 0))) static void set_label(progress *line, const char *format,
                                                            va_list arguments) {
    vsnprintf(line->label, sizeof line->label, format, arguments);
    /* A label may hold a file's name, which must not drive the terminal. */
    for (char *letter = line->label; *letter; letter++)
        if ((unsigned char)*letter < ' ') *letter = '?';
}

void progress_begin(progress *line, double total, const char *format, ...) {
    const char *terminal = getenv("TERM");
    *line = (progress){
        .total = total,
        .began_s = now_s(),
        .running = true,
        .on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
    };
    line->next_s = line->began_s + QUIET_S;
    va_list arguments;
    va_start(arguments, format);
    set_label(line, format, arguments);
    va_end(arguments);
}

void progress_label(progress *line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_label(line, format, arguments);
    va_end(arguments);
    /* The next update may be the last for a long while. */
    if (line->on_screen) line->next_s = 0;
}

static void describe(const progress *line, double done, double spent_s, char *text, size_t bytes) {
    if (line->total <= 0 || done <= 0) {
        snprintf(text, bytes, ": %.0f s so far", spent_s);
        return;
    }
    const double share = done < line->total ? done / line->total : 1;
    const double left_s = spent_s * (1 - share) / share;
    const bool minutes = left_s >= 100;
    snprintf(text, bytes, ": %d%%, about %.0f %s left", (int)(share * 100),
             minutes ? left_s / 60 : left_s + 0.5, minutes ? "min" : "s");
}

/* A line that wraps cannot be erased, so the label gives way. */
static int label_room(size_t taken) {
    struct winsize window;
    const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    return columns > (int)taken ? columns - (int)taken - 1 : 0;
}

void progress_update(progress *line, double done) {
    if (!line->running) return;
    const double now = now_s();
    if (now < line->next_s) return;
    line->next_s = now + (line->on_terminal ? TERMINAL_INTERVAL_S : LOG_INTERVAL_S);
    char state[64];
    describe(line, done, now - line->began_s, state, sizeof state);
    if (line->on_terminal)
        fprintf(stderr, "%s%.*s%s", ERASE_LINE, label_room(strlen(state)), line->label, state);
    else
        fprintf(stderr, "%s%s\n", line->label, state);
    line->on_screen = line->on_terminal;
}

void progress_clear(progress *line) {
    if (!line->on_screen) return;
    fputs(ERASE_LINE, stderr);
    line->on_screen = false;
    line->next_s = 0;
}

void progress_end(progress *line) {
    progress_clear(line);
    line->running = false;
}
