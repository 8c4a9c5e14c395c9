/* The executables of one program: built when first wanted, or found in the cache.
 *
 * A program is known by its digest, which is that of two executables, a timed and a checked one. What a build
 * command reads cannot be known, so those two are built again in each command of gclab's. Whatever changes
 * the code changes them, and the other builds are cached under the digest. */
#ifndef BENCH_PROGRAM_BUILDING_BUILDS_H
#define BENCH_PROGRAM_BUILDING_BUILDS_H

#include "bench/program/building/toolchain.h"
#include "bench/program/terms.h"

typedef struct program_builds program_builds;

enum { PROGRAM_WITNESSES = 2 };

/* The answer lasts as long as the process, and is the same for the same source. Null on failure. */
program_builds *program_builds_open(const program_source *source,
                                    const program_target witnesses[PROGRAM_WITNESSES], gc_error *error);

/* Of a Scheme program, it is that of its text. */
uint64_t program_builds_digest(const program_builds *builds);

/* Makes those that are missing, one straight after the other, so that all are of the same sources. */
bool program_builds_make(program_builds *builds, const program_target *targets, size_t count,
                         gc_error *error);

/* Makes it if need be. The caller frees the path. Null on failure. */
char *program_builds_executable(program_builds *builds, program_target target, gc_error *error);

/* The Scheme's, which comes with gclab. The caller frees it. */
char *program_scheme_executable(program_target target);

#endif
