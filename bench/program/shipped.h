/* The Scheme programs that come with gclab. NAME.scm is the workload scheme-NAME, and begins:
 *
 *     ;;; One line of summary
 *     ;;; version: 1
 *     ;;; size: 1000
 *
 * It takes its size, of which that is the default, and a seed as its arguments. */
#ifndef BENCH_PROGRAM_SHIPPED_H
#define BENCH_PROGRAM_SHIPPED_H

#include <gclab/settings.h>

enum { SHIPPED_SIZE }; /* its one setting */

typedef struct shipped_program {
    char *name, *path, *summary;
    unsigned version;
    char default_size[GC_SETTING_TEXT_BYTES];
    gc_setting settings[2];
} shipped_program;

/* In order of name, ending with one that has none. They last as long as the process. */
const shipped_program *shipped_programs(void);

#endif
