/* gclab's end of the shared memory through which the library speaks. */
#ifndef BENCH_CAPTURE_SEGMENT_H
#define BENCH_CAPTURE_SEGMENT_H

#include "workloads/capture/channel.h"

#include <gclab/error.h>

#include <stddef.h>

/* Null on failure. A segment goes away with the last process that has it attached. */
capture_lobby *segment_create_lobby(gc_error *error);
capture_channel *segment_create_channel(uint64_t ignored_words, gc_error *error);
void segment_detach(segment_head *segment);

/* For a segment that a program's environment is to name. */
bool segment_name_library(segment_head *segment, gc_error *error);

/* The library waits for this process between the two, and no longer. */
void segment_attend(segment_head *segment);
void segment_abandon(segment_head *segment);

void segment_await_bell(segment_head *segment, uint64_t most_ns);

/* Wakes the process that waits on a word of a segment. */
void segment_wake(_Atomic uint32_t *word);

#endif
