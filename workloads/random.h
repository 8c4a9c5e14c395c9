/* A small seeded generator (SplitMix64) that gives the same numbers on every machine. */
#ifndef WORKLOADS_RANDOM_H
#define WORKLOADS_RANDOM_H

#include <stdint.h>

typedef struct random_state {
    uint64_t counter;
} random_state;

/* A one-to-one scramble in which every bit of the result depends on every bit of `word`. */
static inline uint64_t random_mix(uint64_t word) {
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/* Any seed is good, 0 too. */
static inline random_state random_seeded(uint64_t seed) {
    return (random_state){random_mix(seed)};
}

static inline uint64_t random_next(random_state *state) {
    return random_mix(state->counter += 0x9e3779b97f4a7c15);
}

/* Maps a random word to [0, bound) without a division. The bias is below bound / 2^64. */
static inline uint64_t random_scale(uint64_t word, uint64_t bound) {
    return (uint64_t)((unsigned __int128)word * bound >> 64);
}

/* Uniform in [0, bound). */
static inline uint64_t random_below(random_state *state, uint64_t bound) {
    return random_scale(random_next(state), bound);
}

/* Uniform in [0, 1). */
static inline double random_unit(random_state *state) {
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

#endif
