/* A heap size as a user gives it: a multiple of the workload's peak live size, bytes, or automatic. */
#ifndef BENCH_RUN_SUBJECT_HEAP_SIZE_H
#define BENCH_RUN_SUBJECT_HEAP_SIZE_H

#include "bench/record/record.h"

enum { HEAP_SIZE_SMALLEST = 1 << 20 };

/* It has a multiple or bytes, or is automatic. */
typedef struct heap_size {
    double multiple;
    uint64_t bytes;
    bool automatic;
    uint64_t min_bytes, max_bytes; /* of an automatic one; 0 leaves it to the collector */
} heap_size;

/* Reads "3x", "1.5x", "48M", "50331552", "auto", "auto:8M..1G", "auto:8M.." or "auto:..1G". */
bool heap_size_parse(const char *text, heap_size *size, gc_error *error);

/* A multiple is raised to HEAP_SIZE_SMALLEST where it comes to less. For an automatic heap it is a guess. */
uint64_t heap_size_bytes(heap_size size, uint64_t peak_live_bytes);

/* For gc_options.max_heap_bytes: 0 unless it is automatic. */
uint64_t heap_size_most_bytes(heap_size size);

/* The heap that is as roomy for `to_live_bytes` as this one is for `from_live_bytes`. */
heap_size heap_size_scaled(heap_size size, uint64_t from_live_bytes, uint64_t to_live_bytes);

/* Refuses a heap that is larger than the machine's memory. `workload` is what the message calls it. */
bool heap_size_fits_machine(heap_size size, uint64_t peak_live_bytes, const char *workload, gc_error *error);

/* Runs of one workload were given the same heap if they have the same key: a fixed heap's bytes in decimal,
 * or an automatic one as it could be typed, whatever it then chose. */
typedef struct heap_key {
    char text[80];
} heap_key;

heap_key heap_key_of_size(heap_size size, uint64_t peak_live_bytes);
heap_key heap_key_of_record(const run_record *record);
bool heap_key_same(heap_key a, heap_key b);

/* For people: "48 MiB", or an automatic heap's key. */
heap_key heap_words_of_size(heap_size size, uint64_t peak_live_bytes);
heap_key heap_words_of_record(const run_record *record);

#endif
