/* A compiled trace: operations on registers that any collector can replay, and what is known about them. */
#ifndef WORKLOADS_REPLAY_PROGRAM_H
#define WORKLOADS_REPLAY_PROGRAM_H

#include "workloads/replay/description/description.h"

#include <gclab/error.h>

typedef struct replay_facts {
    trace_description trace;
    uint64_t digest;          /* of the events replayed, so the same for a trace in any format or wrapping */
    uint64_t peak_live_bytes; /* the base of a heap multiple: with headers, rounding and register arrays */
    uint64_t end_live_bytes;  /* counted likewise */
    uint64_t expected_checksum; /* computed without a heap */
    uint64_t operations;
    uint64_t registers;
    uint64_t added_stores; /* nulls that the compiler wrote so that objects die where the trace says */
    double rooted_share;   /* of live objects, the share in registers, averaged over the allocations */
    bool is_prefix;        /* the setting `objects` left the rest of the trace out, also from `trace` */

    uint64_t whole_allocations;  /* of the file; 0 in a prefix if the file was not read to its end */
    uint64_t region_allocations; /* likewise, but between the file's own marks of a region, if it has any */
    uint64_t own_requests;       /* that the traced program marked */
    uint64_t root_writes;        /* of references, as far as the file counts them */
    uint64_t measured_allocations, measured_bytes, measured_operations;
    uint64_t skipped_allocations; /* of the start-up */
    uint64_t teardown_allocations, teardown_frees;
    uint64_t peak_request; /* the measured request, from 1, at whose end most is live; 0 if there is none */
    char left_out[512];    /* a sentence on what is outside the measured region, or empty */
} replay_facts;

/* Fails with GC_ERROR_MEMORY if the live data alone is more than this machine's memory. Ask before making a
 * heap for the program. */
bool replay_facts_fit(const replay_facts *facts, gc_error *error);

/* A program's file is for the compiler version that wrote it, on this kind of machine; it is not a format to
 * keep. Bytes after the program are ignored. */
enum { REPLAY_NO_OUTPUT = -1 };

/* Reads and checks the header alone. */
bool replay_facts_read(const char *path, replay_facts *facts, gc_error *error);

/* Checks every byte. */
bool replay_program_verify(const char *path, gc_error *error);

typedef struct replay_program replay_program;

/* Opens a program for replay, which checks each piece before it runs. Whoever finds a damaged piece spoils
 * the header, so that the file never opens again. Null on failure. */
replay_program *replay_program_map(const char *path, gc_error *error);

const replay_facts *replay_program_facts(const replay_program *program);

/* Null is allowed. */
void replay_program_free(replay_program *program);

#endif
