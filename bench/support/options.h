/* A subcommand's options, read against a table. */
#ifndef BENCH_SUPPORT_OPTIONS_H
#define BENCH_SUPPORT_OPTIONS_H

#include "bench/support/text.h"

#include <gclab/error.h>

#include <stddef.h>
#include <stdint.h>

/* Set one of the destinations, which stays as it is unless the option is given. A table has up to 64
 * options, and ends with an entry that has no name. */
typedef struct option_spec {
    const char *name; /* "heap", for --heap VALUE and --heap=VALUE */
    char letter;      /* 'o', for -o VALUE; or 0 */
    bool *flag;
    const char **text;
    text_list *each;       /* may be given many times; the caller frees the list, also after a refusal */
    double *fraction;      /* a percentage from 0 to a million: "3%" and "3" are 0.03 */
    uint64_t *count;       /* a whole number from `minimum` to `maximum` */
    uint64_t *bytes;       /* a size above zero, such as 256M */
    uint64_t *nanoseconds; /* a time above zero, such as 1ms */
    uint64_t minimum;
    uint64_t maximum; /* 0 means INT64_MAX */
} option_spec;

/* The words that are not options, in order. They are part of argv, and end with its null. */
typedef struct operands {
    char **words;
    size_t count;
    bool has_dashes;
    size_t before_dashes; /* how many of them stood before "--"; all, where there was none */
} operands;

/* argv[0] is the subcommand's name. Options and operands may be mixed, up to "--". An option that is
 * given twice is refused, unless it has `each`. Rearranges argv. */
bool options_parse(int argc, char **argv, const option_spec *table, operands *rest, gc_error *error);
/* The same, but the first operand ends the options, as for a command that passes the rest on. */
bool options_parse_leading(int argc, char **argv, const option_spec *table, operands *rest, gc_error *error);

#endif
