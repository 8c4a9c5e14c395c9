/* Decides when to scan. Shorter intervals see more of the stores, and longer ones cost less. */
#ifndef WORKLOADS_CAPTURE_PACE_H
#define WORKLOADS_CAPTURE_PACE_H

#include "workloads/capture/arena.h"

enum {
    /* Scans read SCAN_RATIO bytes for each byte allocated, and LARGE_SCAN_RATIO in the part of a heap that no
     * cache holds. */
    MIN_SCAN_INTERVAL = 256 << 10,
    SCAN_RATIO = 8,
    CACHED_HEAP_BYTES = 32 << 20,
    LARGE_SCAN_RATIO = 3,
    /* A program spends less time on a byte of a buffer than on one of a small object, so the bytes of a block
     * past the first FULLY_COUNTED_BYTES bring the next scan nearer by less. */
    FULLY_COUNTED_BYTES = 256,
    BUFFER_DISCOUNT = 3,
    /* It spends none on pages that it never touches. The scans that a few of those bring on are cheap; past
     * this many bytes they count only enough to bound the addresses that wait for a scan. */
    COUNTED_UNTOUCHED_BYTES = 64 << 20,
    UNTOUCHED_DISCOUNT = 64,
};

typedef struct scan_pace {
    int64_t bytes_until_scan;
    size_t untouched_bytes;
    block_id last_scanned; /* the youngest block at the last scan */
} scan_pace;

static inline bool pace_is_due(const scan_pace *pace) {
    return pace->bytes_until_scan <= 0;
}

static inline void pace_count_block(scan_pace *pace, size_t size) {
    const size_t full = size < FULLY_COUNTED_BYTES ? size : FULLY_COUNTED_BYTES;
    pace->bytes_until_scan -= (int64_t)(GAP_BYTES + full + (size - full) / BUFFER_DISCOUNT);
}

/* For a block that has been freed. */
static inline void pace_count_untouched(scan_pace *pace, block_id block, size_t bytes) {
    if (block <= pace->last_scanned) return;
    pace->untouched_bytes += bytes;
    if (pace->untouched_bytes > COUNTED_UNTOUCHED_BYTES)
        pace->bytes_until_scan += (int64_t)(bytes / BUFFER_DISCOUNT - bytes / UNTOUCHED_DISCOUNT);
}

static inline void pace_begin_interval(scan_pace *pace, size_t scanned_bytes, block_id youngest) {
    const size_t cached = scanned_bytes < CACHED_HEAP_BYTES ? scanned_bytes : CACHED_HEAP_BYTES;
    const size_t interval = cached / SCAN_RATIO + (scanned_bytes - cached) / LARGE_SCAN_RATIO;
    pace->bytes_until_scan = (int64_t)(interval > MIN_SCAN_INTERVAL ? interval : MIN_SCAN_INTERVAL);
    pace->last_scanned = youngest;
}

#endif
