/* The threads that a collector runs for itself. */
#include "gc/core/plan.h"

#include <signal.h>

/* No collector recurses, and the rest is for the listener. */
enum { STACK_BYTES = 512 * 1024 };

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
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t before;
    block_signals(&before);
    const bool has_started = pthread_create(&own->thread, &attributes, run_and_tell, own) == 0;
    while (has_started && sem_wait(&own->has_begun) != 0) continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

void gc_own_thread_join(gc_own_thread *own) {
    pthread_join(own->thread, NULL);
    sem_destroy(&own->has_begun);
}
