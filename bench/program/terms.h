/* A program that is a workload, as the command line gives it. */
#ifndef BENCH_PROGRAM_TERMS_H
#define BENCH_PROGRAM_TERMS_H

#include "bench/support/options.h"

#include <jansson.h>

/* The name of the workload that --build makes. */
#define PROGRAM_BUILT_NAME "program"

/* They hold for each of the user's programs in one command. It owns nothing, and zero means not given. */
typedef struct program_terms {
    const char *build_command;
    const char *const *arguments; /* ends with null */
    const char *input_path;
    bool ignores_output, frees;

    /* These follow from other options, and hold for the first runs too, which find the peak live size. */
    uint64_t timeout_ns;
    uint64_t largest_heap_bytes; /* where every heap is given in bytes */
    json_t *environment;
} program_terms;

/* For a table of options, and for its command's help. */
/* clang-format off */
#define PROGRAM_OPTIONS(terms)                                                                               \
    {"build", .text = &(terms)->build_command}, {"stdin", .text = &(terms)->input_path},                     \
    {"ignore-output", .flag = &(terms)->ignores_output}, {"frees", .flag = &(terms)->frees}
/* clang-format on */
#define PROGRAM_HELP                                                                                         \
    "A workload may be your own program: a .c file written against <gclab/gc.h>, a .scm file, or what\n"     \
    "--build makes. Its arguments come after --, and its output must be the same under every collector.\n"   \
    "\n"                                                                                                     \
    "  --build COMMAND  a shell command that compiles with $GCLAB_CFLAGS, links with $GCLAB_LIBS, and\n"     \
    "                   writes the executable $GCLAB_OUTPUT; it is run for each collector\n"                 \
    "  --stdin FILE     the program's standard input\n"                                                      \
    "  --ignore-output  for a program whose output varies, as when it prints its own times\n"                \
    "  --frees          the program frees what it drops, so the manual allocators can run it\n"

typedef enum program_kind {
    PROGRAM_NONE, /* a synthetic workload or a trace */
    PROGRAM_C_FILE,
    PROGRAM_BUILT, /* by a command */
    PROGRAM_SCHEME_FILE,
    PROGRAM_SHIPPED, /* a Scheme program of gclab's own */
} program_kind;

typedef struct program_source {
    program_kind kind;
    char *path; /* null for PROGRAM_BUILT */
    program_terms terms;
} program_source;

static inline bool program_is_scheme(const program_source *source) {
    return source->kind == PROGRAM_SCHEME_FILE || source->kind == PROGRAM_SHIPPED;
}

/* For a message. */
static inline const char *program_name(const program_source *source) {
    return source->path ? source->path : "the program";
}

/* By the ending of its name. */
program_kind program_kind_of_file(const char *path);

/* The operands from `first` on name workloads. If one is a user's program, or there is a build command, the
 * words after "--" move to `terms`. Gives the workloads, the built one too, as a list that the caller frees
 * in every case. Refuses terms that are for no program. */
bool program_terms_take_operands(program_terms *terms, const operands *words, size_t first,
                                 text_list *workloads, gc_error *error);

#endif
