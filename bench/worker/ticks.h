/* The clock for pauses and requests: the processor's own counter where the kernel keeps time by it, and
 * otherwise CLOCK_MONOTONIC. Ticks become nanoseconds only after the run. */
#ifndef BENCH_WORKER_TICKS_H
#define BENCH_WORKER_TICKS_H

#include "bench/support/clock.h"

#include <stdbool.h>

typedef struct tick_clock {
    bool uses_counter;
    uint64_t first_ticks, first_ns; /* one moment on both clocks */
} tick_clock;

tick_clock tick_clock_start(void);
/* Against CLOCK_MONOTONIC, over all the time since the start. */
double tick_clock_ns_per_tick(const tick_clock *clock);

/* It does not wait for the instructions before it, so the program's cache misses still overlap. */
static inline uint64_t ticks_now(const tick_clock *clock) {
    if (__builtin_expect(!clock->uses_counter, 0)) return clock_now_ns();
    uint64_t ticks = 0;
#if defined(__x86_64__)
    ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

/* For an edge between program and collector, where neither may be charged with the other's work. */
static inline uint64_t ticks_when_settled(const tick_clock *clock) {
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
    return ticks_now(clock);
}

#endif
