/* How workloads and their models mark objects and sum up what they read. */
#ifndef WORKLOADS_SYNTHETIC_CHECKSUM_H
#define WORKLOADS_SYNTHETIC_CHECKSUM_H

#include "workloads/random.h"

#include <stddef.h>

/* One-to-one in each argument, so no single wrong word goes unseen; the order of the words matters. */
static inline uint64_t checksum_add(uint64_t checksum, uint64_t word) {
    return ((checksum << 23 | checksum >> 41) + word + 1) * 0x9e3779b97f4a7c15;
}

/* Objects are told apart by stamps that count up from this one. No stamp looks like an address. */
static inline uint64_t stamp_first(uint64_t seed) {
    return random_mix(seed) >> 2 | UINT64_C(1) << 63;
}

/* Marks the first and the last whole word of plain data: enough to notice an object that was lost, reused or
 * cut short, without making the workload a test of memory bandwidth. */
static inline void stamp_write(void *data, size_t bytes, uint64_t stamp) {
    uint64_t *words = data;
    words[0] = words[bytes / sizeof *words - 1] = stamp;
}

/* One-to-one in each word, and not linear, so that errors do not cancel in a plain sum. */
static inline uint64_t stamp_read(const void *data, size_t bytes) {
    const uint64_t *words = data, first = words[0], last = words[bytes / sizeof *words - 1];
    return (2 * first + 1) * last + first;
}

/* What stamp_read gives for data that was marked with `stamp`. */
static inline uint64_t stamp_expected(uint64_t stamp) {
    return stamp_read(&stamp, sizeof stamp);
}

#endif
