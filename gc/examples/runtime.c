/* The pieces of an interpreter: an operand stack, typed objects, errors by longjmp, files that close when
 * they are dropped, a buffer lent to C, and a cache that does not keep its keys alive.
 *
 *     cc -O2 runtime.c $(pkg-config --cflags --libs gclab-generational)
 */
#include <gclab/gc.h>

#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TAG_FILE = 1, TAG_BYTES };
enum { STACK_ROOTS = 16, CACHE_ROOTS = 8, BUFFER_BYTES = 64, ROUNDS = 100 };

static gc_mutator *mutator;
static gc_range stack;
static gc_root operands[STACK_ROOTS], cache[CACHE_ROOTS];
static jmp_buf on_error;
static size_t bytes_read, reads, errors, closed;

static void require(bool holds) {
    if (!holds) longjmp(on_error, 1);
}

static gc_root *push(void) {
    const size_t depth = gc_range_length(mutator, &stack);
    require(depth < STACK_ROOTS);
    gc_range_resize(mutator, &stack, depth + 1);
    return &operands[depth];
}

static void open_file(gc_root *file, const char *path) {
    require(!gc_is_null(gc_new(mutator, file, gc_tagged(gc_array(1), TAG_FILE))));
    const int descriptor = open(path, O_RDONLY);
    require(descriptor >= 0);
    gc_store(mutator, gc_root_get(mutator, file), 0, gc_from_int(descriptor));
    if (gc_finalizer_add(mutator, gc_root_get(mutator, file), gc_null())) return;
    close(descriptor);
    require(false);
}

/* Reads a file's first bytes once, and remembers them for as long as the file lives. */
static gc_value first_bytes(const gc_root *file) {
    gc_frame frame;
    gc_root bytes;
    gc_frame_push(mutator, &frame, &bytes, 1);
    require(gc_has_tag(mutator, gc_root_get(mutator, file), TAG_FILE));
    gc_root *entry = &cache[gc_hash(mutator, gc_root_get(mutator, file)) % CACHE_ROOTS];
    const gc_value known = gc_root_get(mutator, entry);
    if (!gc_is_null(known) && gc_same(mutator, gc_weak_key(mutator, known), gc_root_get(mutator, file)))
        return gc_frame_return(mutator, &frame, gc_weak_value(mutator, known));

    const gc_value buffer = gc_new_pinnable(mutator, &bytes, gc_tagged(gc_blob(BUFFER_BYTES), TAG_BYTES));
    gc_pin pin;
    require(!gc_is_null(buffer) && gc_pin_add(mutator, &pin, buffer));
    void *lent = gc_data(mutator, buffer, 0);
    gc_collect_step(mutator); /* as a callback from C might cause */
    const int descriptor = (int)gc_to_int(gc_load(mutator, gc_root_get(mutator, file), 0));
    const bool is_read = read(descriptor, lent, BUFFER_BYTES) == BUFFER_BYTES;
    gc_pin_remove(mutator, &pin);
    reads++;
    require(is_read && !gc_is_null(gc_new_ephemeron(mutator, entry, 0, gc_root_get(mutator, file),
                                                    gc_root_get(mutator, &bytes))));
    return gc_frame_return(mutator, &frame, gc_root_get(mutator, &bytes));
}

static void evaluate(bool is_wrong) {
    const gc_frame_mark mark = gc_frames_save(mutator);
    if (setjmp(on_error)) {
        gc_frames_unwind(mutator, mark);
        errors++;
    } else {
        gc_root *operand = push();
        open_file(operand, "/dev/zero");
        if (is_wrong) gc_root_set(mutator, operand, gc_from_char('x'));
        for (int i = 0; i < 2; i++) bytes_read += gc_size_of(mutator, first_bytes(operand));
    }
    gc_range_resize(mutator, &stack, 0);
}

/* Finalizers run here, when the program chooses, and never inside a collection. */
static void close_dropped_files(void) {
    gc_frame frame;
    gc_root file;
    gc_frame_push(mutator, &frame, &file, 1);
    for (; gc_finalizer_next(mutator, &file, NULL); closed++)
        close((int)gc_to_int(gc_load(mutator, gc_root_get(mutator, &file), 0)));
    gc_frame_pop(mutator, &frame);
}

int main(void) {
    gc_error error;
    gc_heap *heap = gc_heap_create(&(gc_options){.max_heap_bytes = 64 << 20}, &error);
    if (!heap) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    mutator = gc_mutator_attach(heap);
    gc_globals globals;
    gc_globals_add(mutator, &globals, cache, CACHE_ROOTS);
    gc_range_add(mutator, &stack, operands, STACK_ROOTS);

    for (int round = 0; round < ROUNDS; round++) {
        evaluate(round % 10 == 0);
        close_dropped_files();
    }
    gc_collect(mutator);
    close_dropped_files();
    printf("%s: %zu bytes from %zu reads, %zu errors, %zu files closed\n", gc_this_collector()->name,
           bytes_read, reads, errors, closed);

    gc_range_remove(mutator, &stack);
    gc_globals_remove(mutator, &globals);
    gc_mutator_detach(mutator);
    gc_heap_destroy(heap);
    return EXIT_SUCCESS;
}
