/* The flags by which a program is compiled and linked for one build of a collector. */
#ifndef BENCH_PROGRAM_BUILDING_TOOLCHAIN_H
#define BENCH_PROGRAM_BUILDING_TOOLCHAIN_H

#include <gclab/error.h>

#include <stdint.h>

typedef struct program_target {
    const char *build; /* as in a collector_choice, and as lasting; or "recorder" */
    bool checked;
} program_target;

/* No word of the flags needs quoting, so a shell and make both take them as they are. */
typedef struct toolchain {
    char *cflags, *libs;
    char *stamp;     /* what an object file that was compiled with `cflags` says that it is for */
    uint64_t digest; /* of the flags, and of the libraries that they name */
} toolchain;

/* The caller frees it in every case. */
bool toolchain_find(program_target target, toolchain *tools, gc_error *error);
void toolchain_free(toolchain *tools);

/* Whether it needs no quoting. */
bool toolchain_path_is_plain(const char *path);

#endif
