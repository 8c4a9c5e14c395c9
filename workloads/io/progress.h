/* A line of progress on standard error: "reading app.trace: 42%, about 12 s left".
 *
 * A terminal has one line, rewritten in place and erased at the end; a log gets a plain line now and then.
 * A step that ends within a second prints nothing. */
#ifndef WORKLOADS_IO_PROGRESS_H
#define WORKLOADS_IO_PROGRESS_H

#include <stdbool.h>

/* All zeros is one that has not begun, and stays silent. */
typedef struct progress {
    char label[200];
    double total;
    double began_s, next_s;
    bool running, on_terminal, on_screen;
} progress;

/* `total` is the work to do, in any unit that is proportional to time. Zero means unknown: the line then
 * shows the time spent. */
__attribute__((format(printf, 3, 4))) void progress_begin(progress *line, double total, const char *format,
                                                          ...);

/* Changes the label, which the next update shows. */
__attribute__((format(printf, 2, 3))) void progress_label(progress *line, const char *format, ...);

/* Reads the clock, so a hot loop should call it once in some thousands of turns. */
void progress_update(progress *line, double done);

/* Erases the line until the next update, so that something else can be printed. */
void progress_clear(progress *line);

void progress_end(progress *line);

#endif
