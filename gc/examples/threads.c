/* Threads push numbers on one stack, with no lock, while each makes garbage:
 *
 *     cc -O2 threads.c $(pkg-config --cflags --libs gclab-generational)
 */
#include <gclab/gc.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_THREADS = 4, NUMBERS = 1000 };
enum { NUMBER, NEXT, CELL_SLOTS };

static gc_heap *heap;
static gc_root stack; /* an object whose one slot is the top */

static void require(bool has_worked, const char *failure) {
    if (has_worked) return;
    fprintf(stderr, "%s\n", failure);
    exit(EXIT_FAILURE);
}

static gc_value allocate(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    const gc_value object = gc_new(mutator, root, layout);
    require(!gc_is_null(object), "out of memory");
    return object;
}

static void push(gc_mutator *mutator, gc_root *root, intptr_t number) {
    const gc_value cell = allocate(mutator, root, gc_array(CELL_SLOTS));
    gc_init(mutator, cell, NUMBER, gc_from_int(number));
    /* There is no safepoint from here on, so nothing moves, whatever other threads do. */
    const gc_value shared = gc_root_get(mutator, &stack);
    gc_value top;
    do {
        top = gc_load_acquire(mutator, shared, 0);
        gc_store(mutator, cell, NEXT, top);
    } while (!gc_compare_and_swap(mutator, shared, 0, top, cell));
}

static void *push_numbers(void *unused) {
    gc_mutator *mutator = gc_mutator_attach(heap);
    require(mutator, "too many mutators");
    gc_frame frame;
    gc_root newest;
    gc_frame_push(mutator, &frame, &newest, 1);
    for (intptr_t number = 1; number <= NUMBERS; number++) {
        gc_free(mutator, allocate(mutator, &newest, gc_blob(2000)));
        push(mutator, &newest, number);
    }
    gc_frame_pop(mutator, &frame);
    gc_mutator_detach(mutator);
    return unused;
}

static intptr_t sum_and_free(gc_mutator *mutator, gc_value cell) {
    intptr_t sum = 0;
    for (gc_value next; !gc_is_null(cell); cell = next) {
        next = gc_load(mutator, cell, NEXT);
        sum += gc_to_int(gc_load(mutator, cell, NUMBER));
        gc_free(mutator, cell);
    }
    return sum;
}

int main(void) {
    const unsigned count = gc_this_collector()->abilities.several_mutators ? MOST_THREADS : 1;
    gc_error error;
    heap = gc_heap_create(&(gc_options){.heap_bytes = 2 << 20, .max_mutators = count}, &error);
    require(heap, error.message);

    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_globals globals;
    gc_globals_add(mutator, &globals, &stack, 1);
    allocate(mutator, &stack, gc_array(1));
    gc_mutator_detach(mutator); /* or gc_mutator_leave, with one more of max_mutators */

    pthread_t threads[MOST_THREADS];
    for (unsigned i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, push_numbers, NULL) == 0, "cannot start a thread");
    for (unsigned i = 0; i < count; i++) pthread_join(threads[i], NULL);

    mutator = gc_mutator_attach(heap);
    const intptr_t sum = sum_and_free(mutator, gc_load(mutator, gc_root_get(mutator, &stack), 0));
    printf("%s: %u x %d = %" PRIdPTR "\n", gc_this_collector()->name, count, NUMBERS * (NUMBERS + 1) / 2,
           sum);
    gc_free(mutator, gc_root_get(mutator, &stack));
    gc_globals_remove(mutator, &globals);
    gc_mutator_detach(mutator);
    gc_heap_destroy(heap);
    return EXIT_SUCCESS;
}
