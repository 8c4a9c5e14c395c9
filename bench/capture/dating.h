/* Turns the library's records into a trace's events.
 *
 * A scan sees a store long after it was made, perhaps after its target was freed. So the records between two
 * scans are held back, and each store is put at the earliest moment at which it can have happened: the latest
 * of its source's birth, its target's birth and the scan before. */
#ifndef BENCH_CAPTURE_DATING_H
#define BENCH_CAPTURE_DATING_H

#include "workloads/capture/channel.h"
#include "workloads/trace/writer.h"

typedef struct dating dating;

/* `writer` stays the caller's. */
dating *dating_open(trace_writer *writer);

bool dating_take(dating *dater, const channel_record *records, size_t count, gc_error *error);

/* Holds a mark back with the records so far. */
bool dating_mark(dating *dater, trace_event_kind mark, gc_error *error);

/* Writes what is held back. */
bool dating_flush(dating *dater, gc_error *error);

/* How many programs the library was loaded into, one after another. */
uint64_t dating_program_count(const dating *dater);

/* How many frees were of no live block, and were passed over. */
uint64_t dating_double_frees(const dating *dater);

void dating_close(dating *dater);

#endif
