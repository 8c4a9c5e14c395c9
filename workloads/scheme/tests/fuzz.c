/* A libFuzzer target for the reader, the expander and the compiler. It runs no program. */
#include "workloads/scheme/compiler/compiler.h"
#include "workloads/scheme/syntax/reader.h"

#include <stdlib.h>

/* Reading the built-in library again for each input would take most of the time. */
enum { INPUTS_BETWEEN_STARTS = 64, BYTES_FOR_AN_INPUT = 4 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const primitive stand_ins[] = {{"%expect-values", 2, .op = OP_CONS}, {0}}, *const tables[] = {
                                                                                          stand_ins, NULL};
    static unsigned inputs;
    FILE *text = fmemopen((void *)(uintptr_t)bytes, size, "r");
    if (!text) abort();
    depth_start();
    if (!setjmp(last_refusal.jump)) {
        const bool starts = inputs++ % INPUTS_BETWEEN_STARTS == 0;
        if (starts) arena_free(&lasting);
        lasting.allowance = BYTES_FOR_AN_INPUT;
        if (starts) compiler_start(tables);
        compile_program(read_all(&(stream){.file = text, .line = 1}, name_of("/no/such/input")->number));
    }
    fclose(text);
    return 0;
}
