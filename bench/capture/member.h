/* The reader of one process of a family. It is a process itself, so that readers run side by side. */
#ifndef BENCH_CAPTURE_MEMBER_H
#define BENCH_CAPTURE_MEMBER_H

#include "workloads/capture/channel.h"
#include "workloads/trace/event.h"

#include <gclab/error.h>

/* In memory that the reader shares with gclab. */
typedef struct member_report {
    _Atomic bool must_stop; /* the rest is the reader's to write */
    bool written;
    gc_error error; /* if it is not */
    char file_name[NAME_MAX + 1];
    uint64_t file_bytes, allocations;
    char warnings[TRACE_WARNING_BYTES * 2]; /* lines */
} member_report;

/* Answers at `seat`, and writes the process's trace into `folder`. */
void member_record(capture_channel *channel, lobby_seat *seat, const char *folder, member_report *report);

void member_answer(lobby_seat *seat, uint32_t answer);

#endif
