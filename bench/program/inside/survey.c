/* Live data grows no faster than allocation. So after a collection that finds `live`, nothing can pass the
 * peak so far by more than a tolerance until `peak + tolerance - live` more has been allocated, and the next
 * collection waits until then. No spike is missed, however short. As each full collection earns a fixed share
 * of the peak, the time is in proportion to what is allocated.
 *
 * Where most objects die young, a minor collection earns nearly as much: no more is live than was at the last
 * full collection, and all that has been traced or promoted since. */
#include "bench/program/inside/survey.h"

#include "bench/worker/exchange.h"

#include <gclab/gc.h>

#include <sched.h>
#include <stdatomic.h>

enum {
    /* The peak that is found is then at most 7.7% short. A larger number costs as much more time. */
    TOLERANCE_SHARE = 12,
    /* A long run that keeps next to nothing need not collect at every other object. */
    TOLERANCE_OF_ALLOCATED = 16384,
    LEAST_TOLERANCE_BYTES = 4096,
    /* A minor collection that earns less than this share of the tolerance is followed by a full one. */
    WORTHWHILE_SHARE = 4,
};

static struct {
    gc_heap *heap;
    worker_result *result;
    _Atomic uint64_t allocated_bytes, next_sample_bytes; /* as heaps are measured, over the whole run */
    _Atomic uint64_t region_objects, region_bytes;
    atomic_bool region_is_over;

    atomic_flag is_sampling;         /* guards the rest, and the result's peak */
    uint64_t live_bytes, kept_bytes; /* at the last full collection */
    uint64_t peak_without_newest;
} survey;

/* The allocation that this thread is making, and whether the peak counts on it. */
static _Thread_local struct {
    uint64_t bytes;
    bool raised_peak;
} newest;

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint64_t tolerance_bytes(void) {
    const uint64_t earned = survey.allocated_bytes / TOLERANCE_OF_ALLOCATED;
    return larger(survey.result->peak_live_bytes / TOLERANCE_SHARE,
                  earned < LEAST_TOLERANCE_BYTES ? earned : LEAST_TOLERANCE_BYTES);
}

/* A collector may promote what it has not traced. What it both traces and promotes counts twice. */
static uint64_t kept_bytes(void) {
    const gc_work work = gc_heap_work(survey.heap);
    return work.traced_bytes + work.promoted_bytes;
}

/* Each of these two returns the most that is live once an object of `bytes` has been made. */
static uint64_t bound_by_minor_collection(gc_mutator *mutator, uint64_t bytes) {
    gc_collect_step(mutator);
    return survey.live_bytes + kept_bytes() - survey.kept_bytes + bytes;
}

static uint64_t count_by_full_collection(gc_mutator *mutator, uint64_t bytes) {
    gc_collect(mutator);
    survey.kept_bytes = kept_bytes();
    survey.live_bytes = gc_heap_census(survey.heap).bytes;
    return survey.live_bytes + bytes;
}

static void raise_peak(uint64_t live_bytes, uint64_t number) {
    survey.peak_without_newest = larger(survey.result->peak_live_bytes, survey.live_bytes);
    newest.raised_peak = true;
    survey.result->peak_live_bytes = live_bytes;
    survey.result->peak = (peak_place){PEAK_BEFORE_ALLOCATION, number};
    exchange_answer(survey.result);
}

/* Returns how much more may be allocated unseen. */
static uint64_t sample(gc_mutator *mutator, uint64_t bytes, uint64_t number) {
    const uint64_t tolerance = tolerance_bytes(), ceiling = survey.result->peak_live_bytes + tolerance;
    if (gc_this_collector()->abilities.generational) {
        const uint64_t bound = bound_by_minor_collection(mutator, bytes);
        if (bound + tolerance / WORTHWHILE_SHARE < ceiling) return ceiling - bound;
    }
    const uint64_t live_bytes = count_by_full_collection(mutator, bytes);
    if (live_bytes > survey.result->peak_live_bytes) raise_peak(live_bytes, number);
    return survey.result->peak_live_bytes + tolerance_bytes() - live_bytes;
}

static uint64_t count(gc_layout layout) {
    if (!atomic_load_explicit(&survey.region_is_over, memory_order_relaxed)) {
        atomic_fetch_add_explicit(&survey.region_objects, 1, memory_order_relaxed);
        atomic_fetch_add_explicit(&survey.region_bytes, gc_layout_bytes(layout), memory_order_relaxed);
    }
    const uint64_t bytes = gc_layout_standard_bytes(layout);
    return atomic_fetch_add_explicit(&survey.allocated_bytes, bytes, memory_order_relaxed) + bytes;
}

void survey_allocation(gc_mutator *mutator, gc_layout layout, uint64_t number) {
    enum { ADDRESS_BITS = 48 };
    newest.raised_peak = false;
    newest.bytes = 0;
    if (layout.values >> ADDRESS_BITS || layout.bytes >> ADDRESS_BITS) return;
    newest.bytes = gc_layout_bytes(layout);
    if (count(layout) <= atomic_load_explicit(&survey.next_sample_bytes, memory_order_relaxed)) return;
    while (atomic_flag_test_and_set(&survey.is_sampling)) {
        gc_poll(mutator);
        sched_yield();
    }
    const uint64_t allocated_bytes = survey.allocated_bytes;
    if (allocated_bytes > survey.next_sample_bytes)
        survey.next_sample_bytes =
            allocated_bytes + sample(mutator, gc_layout_standard_bytes(layout), number);
    atomic_flag_clear(&survey.is_sampling);
}

/* A program may ask for more than there is, and go on without it. */
void survey_allocation_failed(void) {
    if (newest.bytes && !survey.region_is_over) {
        survey.region_objects--;
        survey.region_bytes -= newest.bytes;
    }
    if (!newest.raised_peak || atomic_flag_test_and_set(&survey.is_sampling)) return;
    survey.result->peak_live_bytes = survey.peak_without_newest;
    survey.next_sample_bytes = 0;
    exchange_answer(survey.result);
    atomic_flag_clear(&survey.is_sampling);
}

void survey_begin(gc_heap *heap, worker_result *result) {
    survey.heap = heap;
    survey.result = result;
}

void survey_region_begins(void) {
    survey.region_objects = survey.region_bytes = 0;
    survey.region_is_over = false;
}

void survey_region_ends(void) {
    survey.region_is_over = true;
}

void survey_report(void) {
    survey.result->allocated_objects = survey.region_objects;
    survey.result->allocated_bytes = survey.region_bytes;
}
