/* The threads that a collector runs for itself. */
#include "gc/core/plan.h"

#include <errno.h>
#include <link.h>
#include <signal.h>

/* No collector recurses, and the rest is for the listener. */
enum { STACK_BYTES = 512 * 1024 };

void gc_semaphore_wait(sem_t *semaphore) {
    const int before = gc_put_off_cancelling();
    while (sem_wait(semaphore) != 0) continue;
    gc_restore_cancelling(before);
}

static int add_thread_locals(struct dl_phdr_info *library, size_t info_bytes, void *total) {
    (void)info_bytes;
    for (size_t i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == PT_TLS) *(size_t *)total += library->dlpi_phdr[i].p_memsz;
    return 0;
}

/* The C library takes the program's thread-local variables out of it. */
static size_t stack_bytes(void) {
    size_t bytes = STACK_BYTES;
    dl_iterate_phdr(add_thread_locals, &bytes);
    return bytes;
}

static void *run_and_tell(void *argument) {
    gc_own_thread *own = argument;
    const gc_thread_listener *listener = &own->heap->options.thread_listener;
    gc_heap_tell(own->heap, listener->thread_begins);
    sem_post(&own->has_begun);
    own->run(own->argument);
    gc_heap_tell(own->heap, listener->thread_ends);
    return NULL;
}

/* The program's handlers expect to run on the program's threads. A fault stays a fault. */
static void block_signals(sigset_t *before) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

bool gc_own_thread_start(gc_own_thread *own, gc_heap *heap, void (*run)(void *), void *argument) {
    *own = (gc_own_thread){.heap = heap, .run = run, .argument = argument};
    sem_init(&own->has_begun, false, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes());
    sigset_t before;
    block_signals(&before);
    const int refusal = pthread_create(&own->thread, &attributes, run_and_tell, own);
    if (!refusal) gc_semaphore_wait(&own->has_begun);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    errno = refusal;
    return !refusal;
}

void gc_own_thread_join(gc_own_thread *own) {
    const int before = gc_put_off_cancelling();
    pthread_join(own->thread, NULL);
    gc_restore_cancelling(before);
    sem_destroy(&own->has_begun);
}
