#include "workloads/io/zstd_output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

struct zstd_output {
    FILE *file;
    ZSTD_CCtx *context;
    unsigned char packed[64 * 1024];
};

zstd_output *zstd_output_open(FILE *file, int level, gc_error *error) {
    zstd_output *output = malloc(sizeof *output);
    ZSTD_CCtx *context = output ? ZSTD_createCCtx() : NULL;
    if (!context) {
        free(output);
        gc_error_set(error, GC_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    output->file = file;
    output->context = context;
    return output;
}

static bool compress(zstd_output *output, ZSTD_inBuffer in, ZSTD_EndDirective directive, gc_error *error) {
    size_t held;
    do {
        ZSTD_outBuffer out = {.dst = output->packed, .size = sizeof output->packed};
        held = ZSTD_compressStream2(output->context, &out, &in, directive);
        if (ZSTD_isError(held)) return GC_FAIL(error, GC_ERROR_SYSTEM, "%s", ZSTD_getErrorName(held));
        if (fwrite(output->packed, 1, out.pos, output->file) != out.pos)
            return GC_FAIL(error, GC_ERROR_SYSTEM, "%s", strerror(errno));
    } while (directive == ZSTD_e_continue ? in.pos < in.size : held != 0);
    return true;
}

bool zstd_output_write(zstd_output *output, const void *data, size_t bytes, gc_error *error) {
    return compress(output, (ZSTD_inBuffer){.src = data, .size = bytes}, ZSTD_e_continue, error);
}

bool zstd_output_end_block(zstd_output *output, gc_error *error) {
    return compress(output, (ZSTD_inBuffer){0}, ZSTD_e_flush, error);
}

bool zstd_output_end_frame(zstd_output *output, gc_error *error) {
    return compress(output, (ZSTD_inBuffer){0}, ZSTD_e_end, error);
}

void zstd_output_close(zstd_output *output) {
    if (!output) return;
    ZSTD_freeCCtx(output->context);
    free(output);
}
