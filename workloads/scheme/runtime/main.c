/* usage: scheme FILE [ARG...]. `gclab scheme` chooses the collector's build, and sets its heap. */
#include "workloads/scheme/runtime/machine.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

int main(int argc, char **argv) {
    static machine *vm;
    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE [ARG...]\n", argv[0]);
        return EXIT_USAGE;
    }
    gc_error error = {.message = "out of memory"};
    vm = calloc(1, sizeof *vm);
    gc_heap *heap = vm ? gc_heap_create(&(gc_options){.max_heap_bytes = SIZE_MAX}, &error) : NULL;
    if (!heap) {
        fprintf(stderr, "scheme: %s\n", error.message);
        return EXIT_OUT_OF_MEMORY;
    }
    vm->mutator = gc_mutator_attach(heap);
    vm->arguments = argv + 1;
    run_program(vm, argv[1]);
}
