/* A worker's log, and how it becomes a timeline. Each thread writes pieces of its own, in any order with the
 * others'. Times are in ticks from the worker's start, and may lie outside the measured region. */
#ifndef BENCH_RECORD_TIMELINE_LOG_H
#define BENCH_RECORD_TIMELINE_LOG_H

#include "bench/record/timeline.h"

/* Events follow, encoded as timeline_codec.h says, and counting on from the thread's piece before. */
typedef struct log_piece {
    uint32_t thread, event_bytes;
    uint64_t attached_ticks;
    uint64_t detached_ticks; /* UINT64_MAX while it is attached */
} log_piece;

typedef struct log_window {
    uint64_t start_ticks, end_ticks;
    double ns_per_tick;
} log_window;

static inline uint64_t ticks_to_ns(uint64_t ticks, double ns_per_tick) {
    return (uint64_t)((double)ticks * ns_per_tick);
}

/* Keeps what lies in the window. False, with `line` empty, if the log is damaged. */
bool timeline_from_log(const uint8_t *log, size_t bytes, log_window window, timeline *line);

#endif
