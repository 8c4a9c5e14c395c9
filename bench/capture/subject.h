/* The program under capture, as a child process with the library in it. Unlike gclab's other children it
 * keeps the user's terminal, descriptors and process group, and gets the signals that are sent to gclab. */
#ifndef BENCH_CAPTURE_SUBJECT_H
#define BENCH_CAPTURE_SUBJECT_H

#include "bench/capture/segment.h"

#include <signal.h>

/* Sent to gclab, this kills the program, and the trace is still written. */
#define SUBJECT_KILL_SIGNAL SIGALRM

typedef struct subject {
    pid_t pid;
    bool ended;
    int wait_status; /* once it has ended */
} subject;

/* One at a time. `arguments[0]` is looked for on the PATH. The end of any child then rings the segment's
 * bell. */
bool subject_start(subject *program, char *const *arguments, segment_head *segment, gc_error *error);

/* Says whether it has ended. */
bool subject_reap(subject *program, bool wait);

/* The errno with which its library could not attach the segment, or 0. */
int subject_attach_failure(void);

/* For a process that gclab forks for itself, and that must outlive the signals meant for the program. */
void subject_ignore_signals(void);

/* Ends gclab by the signal that ended the program; or returns the program's exit status. */
int subject_mirror_exit(const subject *program);

#endif
