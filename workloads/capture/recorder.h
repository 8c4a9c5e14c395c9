/* Serves and records the program's allocations, one thread at a time. */
#ifndef WORKLOADS_CAPTURE_RECORDER_H
#define WORKLOADS_CAPTURE_RECORDER_H

#include "workloads/capture/pages.h"

/* Attaches to gclab if this process has not tried, and says whether this thread's calls are recorded now.
 * They are not from within the recorder. */
bool recorder_is_on(void);

/* Whether the call comes from a process that is being recorded, and not from its child by vfork. */
bool recorder_owns_process(void);

/* Zeroed. Null means that the next allocator must serve the call. `alignment` is a power of two from
 * MIN_ALIGNMENT on, and `kind` says whether the program asked for zeros. */
void *recorder_allocate(size_t size, size_t alignment, record_kind kind);

/* These take blocks of the arena. One that is not recorded is never reused, and cannot be reallocated. */
void recorder_free(void *address);
void *recorder_reallocate(void *address, size_t size);

/* Finds the last stores of a program that is about to end. */
void recorder_scan(void);

void recorder_note_pages(uintptr_t address, size_t bytes, page_change change);

/* Whether a call of `allocate`, undone by `release_probe`, comes to this library. It leaves no record. */
bool recorder_is_reached_by(void *(*allocate)(size_t), void (*release_probe)(void *));

#endif
