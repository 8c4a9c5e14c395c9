/* What the meter keeps for each thread: its tallies, its counters and its log. A thread writes only to its
 * own gauge and takes no lock for that; any thread may add the gauges up, or write them out, while others
 * run. Private to this folder. */
#ifndef BENCH_WORKER_GAUGE_H
#define BENCH_WORKER_GAUGE_H

#include "bench/record/timeline_codec.h"
#include "bench/worker/job.h"

#include <stdatomic.h>

/* Each only rises, so a region's figure is a difference of two sums. What is LEFT_OUT was spent with the
 * clock stopped, or on reading the counters. */
typedef enum tally {
    TALLY_REQUESTS,
    TALLY_PAUSES,
    TALLY_FULL_COLLECTIONS,
    TALLY_SAFEPOINTS,
    TALLY_SAFEPOINT_TICKS,
    TALLY_LEFT_OUT_CPU_NS,
    TALLY_LEFT_OUT_FAULTS,
    TALLY_LEFT_OUT_PREEMPTIONS,
    TALLY_COLLECTOR_CPU_NS,
    TALLY_MISSED_READINGS, /* of counters that had not had the hardware all of the time */
    TALLY_COUNTED,         /* from here on, one for each counter */
    TALLY_COLLECTOR_COUNTED = TALLY_COUNTED + COUNTERS_MAX,
    TALLY_LEFT_OUT_COUNTED = TALLY_COLLECTOR_COUNTED + COUNTERS_MAX,
    TALLIES = TALLY_LEFT_OUT_COUNTED + COUNTERS_MAX,
} tally;

typedef struct tally_sums {
    uint64_t of[TALLIES];
} tally_sums;

/* A stretch in which a mutator is held up. Stops, pauses and waits nest in it. */
typedef struct hold {
    unsigned depth;
    uint64_t start_ticks;
    bool has_pause; /* that has ended, and is not logged yet */
    gc_pause pause;
} hold;

typedef struct usage {
    uint64_t cpu_ns, page_faults, preemptions;
} usage;

typedef struct gauge {
    timeline_encoder encoder;  /* given ticks in place of nanoseconds */
    _Atomic(uint8_t *) logged; /* the end of the last whole event */
    _Atomic uint64_t tallies[TALLIES];

    hold held;
    uint64_t stop_ticks; /* when it asked the others to stop */
    bool stops_world;
    bool holds_clock; /* for all threads, and since `clock_ticks` */
    uint64_t clock_ticks;
    usage at_clock_stop;
    counter_values last_reading;
    counter_group counters;

    /* Others read these, under the lock of the list. */
    struct gauge *next;
    bool is_collectors, was_mutator;
    clockid_t cpu_clock;
    log_piece piece;
    uint8_t log[];
} gauge;

/* The calling thread's, or null. */
extern _Thread_local gauge *gauge_of_thread __attribute__((tls_model("initial-exec")));
/* The bytes of events after which a thread writes its log out. */
extern atomic_size_t gauge_log_limit;

/* Gives the calling thread the first gauge, and forgets any from before. */
bool gauges_prepare(const counter_list *counters, gc_error *error);
/* Gives the calling thread a gauge for the rest of its life, or gives up. */
gauge *gauge_open(uint64_t now_ticks);

static inline void gauge_add(gauge *self, tally which, uint64_t amount) {
    const uint64_t before = atomic_load_explicit(&self->tallies[which], memory_order_relaxed);
    atomic_store_explicit(&self->tallies[which], before + amount, memory_order_relaxed);
}

/* After each event. True if the log must be written out before the next. */
static inline bool gauge_commit(gauge *self) {
    atomic_store_explicit(&self->logged, self->encoder.next, memory_order_release);
    return (size_t)(self->encoder.next - self->log) >
           atomic_load_explicit(&gauge_log_limit, memory_order_relaxed);
}

void gauge_write_log(gauge *self);

void gauge_attach(gauge *self, uint64_t now_ticks);
void gauge_detach(gauge *self, uint64_t now_ticks);
void gauge_give_to_collector(gauge *self);

typedef struct gauge_census {
    unsigned threads, attached; /* now */
    unsigned most_attached, collectors;
} gauge_census;

gauge_census gauges_census(void);
/* Over all threads, those that have ended too. It brings the kernel's account of their CPU time up to date.
 */
tally_sums gauges_sum(void);
/* Writes out the rest of every log. Nothing more is written after it. */
void gauges_finish(void);

#endif
