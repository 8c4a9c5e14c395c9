/* Keeps SIGHUP, SIGINT and SIGTERM from leaving partial files behind. A signal that is ignored, as under
 * nohup, stays so. */
#ifndef BENCH_SUPPORT_INTERRUPT_H
#define BENCH_SUPPORT_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>

typedef struct interrupt_hold {
    sigset_t blocked_before;
} interrupt_hold;

/* The signals wait until the release. Holds may nest. */
interrupt_hold interrupts_hold(void);
void interrupts_release(const interrupt_hold *hold);
bool interrupt_is_waiting(void);

/* Until a call with null, a signal that would end the process first calls `tidy`, in its handler. */
void interrupts_tidy_with(void (*tidy)(void));

#endif
