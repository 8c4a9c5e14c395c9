/* The library's own system calls, which must not come back to the functions that it replaces. */
#ifndef WORKLOADS_CAPTURE_KERNEL_H
#define WORKLOADS_CAPTURE_KERNEL_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For the functions that the library replaces, and for its variables. */
#define EXPORTED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

long kernel_call(long number, long a, long b, long c, long d, long e, long f);

/* Private and anonymous. `flags` are added. Null on failure. */
char *kernel_map(void *address, size_t bytes, int protection, int flags);
bool kernel_protect(void *address, size_t bytes, int protection);
bool kernel_advise(void *address, size_t bytes, int advice);

/* Sleeps while `word` is `value`, for less than a second. Unlike the C library's waits it is no cancellation
 * point, and malloc must be none. */
void kernel_wait(_Atomic uint32_t *word, uint32_t value, long nanoseconds);

/* Returns the mask to restore. See Note [signals] in recorder.c. */
sigset_t kernel_block_signals(void);
void kernel_restore_signals(const sigset_t *mask);

#endif
