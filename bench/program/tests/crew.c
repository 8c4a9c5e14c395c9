/* Two threads each hold a list of 24-byte cells, at one time, while they make and drop short ones. */
#include <gclab/gc.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 2, KEPT_CELLS = 20000, REQUESTS = 200, CELLS_PER_REQUEST = 500 };
enum { KEPT, PASSING, NEWEST, ROOTS };

static gc_heap *heap;
static pthread_barrier_t meeting;

static void prepend(gc_mutator *mutator, gc_root *roots, size_t list, int cells) {
    for (; cells > 0; cells--) {
        const gc_value cell = gc_new(mutator, &roots[NEWEST], gc_array(2));
        if (gc_is_null(cell)) abort();
        gc_init(mutator, cell, 0, gc_root_get(mutator, &roots[list]));
        gc_root_set(mutator, &roots[list], cell);
    }
}

static void meet(gc_mutator *mutator) {
    gc_mutator_leave(mutator);
    pthread_barrier_wait(&meeting);
    gc_mutator_enter(mutator);
}

static void *work(void *unused) {
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_frame frame;
    gc_root roots[ROOTS];
    gc_frame_push(mutator, &frame, roots, ROOTS);
    prepend(mutator, roots, KEPT, KEPT_CELLS);
    meet(mutator);
    for (int request = 0; request < REQUESTS; request++) {
        prepend(mutator, roots, PASSING, CELLS_PER_REQUEST);
        gc_root_set(mutator, &roots[PASSING], gc_null());
        gc_mark_request_done(mutator);
    }
    meet(mutator);
    gc_frame_pop(mutator, &frame);
    gc_mutator_detach(mutator);
    return unused;
}

int main(void) {
    heap = gc_heap_create(&(gc_options){.max_mutators = THREADS}, NULL);
    pthread_barrier_init(&meeting, NULL, THREADS);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    puts("done");
    return EXIT_SUCCESS;
}
