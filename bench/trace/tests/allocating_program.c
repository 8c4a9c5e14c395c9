/* A program for other tools to trace. With an argument it also makes the calls that heaptrack misses. */
#include <malloc.h>
#include <mcheck.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 97, STEPS = 3000 };

static void *volatile blocks[BLOCKS];

static void *allocate_aligned(size_t turn, size_t size) {
    void *block;
    if (turn % 4 == 0) return memalign(64, size);
    if (turn % 4 == 1) return aligned_alloc(32, size * 32);
    return posix_memalign(&block, 128, size) == 0 ? block : NULL;
}

int main(int argc, char **argv) {
    (void)argv;
    const bool every_call = argc > 1;
    mtrace();
    for (size_t step = 0; step < STEPS; step++) {
        void *volatile *block = &blocks[step * step % BLOCKS];
        const size_t size = 1 + step * 37 % 500;
        if (step % 3 == 0) {
            void *moved = realloc(*block, size);
            if (!moved) return EXIT_FAILURE;
            *block = moved;
            continue;
        }
        free(*block);
        if (step % 5 == 0)
            *block = calloc(3, size);
        else if (step % 7 == 0)
            *block = every_call ? allocate_aligned(step, size) : NULL;
        else
            *block = malloc(size);
        if (step % 1000 == 1) fputs("output with no line end, ", stderr);
        if (step % 1000 == 2) fputs("free(0x0) = 0x10\n", stderr);
    }
    return EXIT_SUCCESS;
}
