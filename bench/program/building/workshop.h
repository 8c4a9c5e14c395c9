/* One run of the compiler, or of the user's build command. */
#ifndef BENCH_PROGRAM_BUILDING_WORKSHOP_H
#define BENCH_PROGRAM_BUILDING_WORKSHOP_H

#include "bench/program/building/toolchain.h"
#include "bench/program/terms.h"
#include "bench/support/scratch.h"

typedef struct build_product {
    scratch_file executable;
    text_list inputs; /* of a C file: what the compiler read */
    char *messages;   /* what a build that succeeded wrote to standard error */
} build_product;

/* Prints what a failed build printed. Refuses an executable that has objects of any other build in it. The
 * caller frees `product` in every case. */
bool workshop_build(const program_source *source, const toolchain *tools, build_product *product,
                    gc_error *error);
void build_product_free(build_product *product);

/* A copy in memory, which can be run whatever becomes of the file. */
bool workshop_load_executable(int descriptor, scratch_file *executable, gc_error *error);

#endif
