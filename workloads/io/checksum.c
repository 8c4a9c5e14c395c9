#include "workloads/io/checksum.h"

#include "workloads/random.h"

#include <string.h>

enum { LANES = 8 };

uint64_t checksum_of(const void *start, size_t bytes, uint64_t seed) {
    const char *at = start;
    uint64_t lanes[LANES] = {0};
    seed = random_mix(seed + bytes);
    for (; bytes >= sizeof lanes; bytes -= sizeof lanes, at += sizeof lanes) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++) {
            uint64_t word;
            memcpy(&word, at + i * sizeof word, sizeof word);
            /* The shift keeps a change in a top bit from staying one bit, which the next word could undo. */
            word ^= lanes[i];
            lanes[i] = (word ^ word >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1;
        }
    }
    for (size_t i = 0; i < bytes; i++) seed = random_mix(seed + (uint8_t)at[i]);
    for (size_t i = 0; i < LANES; i++) seed = random_mix(seed + lanes[i]);
    return seed;
}
