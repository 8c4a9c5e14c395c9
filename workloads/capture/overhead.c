#include "workloads/capture/overhead.h"

#include "workloads/capture/kernel.h"
#include "workloads/capture/sender.h"

#include <errno.h>
#include <string.h>
#include <time.h>

enum {
    /* What reading a clock costs moves with the machine's load, so it is measured again and again. */
    READINGS_PER_CHECK = 16,
    CHECK_WEIGHT = 8,
    UNTIMED_COPY_BYTES = 256,
    LONGEST_COPY_NS = 20 * 1000, /* or the thread was interrupted */
};

typedef struct stopwatch {
    uint64_t start_ns;
    double reading_ns;
    unsigned uses;
} stopwatch;

static THREAD_LOCAL struct {
    unsigned depth;
    int saved_errno;
    stopwatch cpu, wall;
} this_thread;

static double recent_step_ns[3];
static uint64_t rehearsals;

static void add(double nanoseconds) {
    if (channel) channel->findings.overhead_ns += (uint64_t)(nanoseconds + 0.5);
}

static uint64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void stopwatch_start(stopwatch *watch, clockid_t clock) {
    watch->start_ns = read_clock(clock);
    if (watch->uses++ % READINGS_PER_CHECK) return;
    const uint64_t before = read_clock(clock);
    const double reading_ns = (double)(read_clock(clock) - before);
    if (watch->reading_ns == 0 || reading_ns < watch->reading_ns / 2)
        watch->reading_ns = reading_ns;
    else if (reading_ns < 2 * watch->reading_ns) /* or an interrupt came between */
        watch->reading_ns += (reading_ns - watch->reading_ns) / CHECK_WEIGHT;
}

/* With both readings, of which one's worth falls outside the interval. */
static double stopwatch_stop(const stopwatch *watch, clockid_t clock) {
    return (double)(read_clock(clock) - watch->start_ns) + watch->reading_ns;
}

void overhead_begin(void) {
    if (this_thread.depth++) return;
    this_thread.saved_errno = errno;
    stopwatch_start(&this_thread.cpu, CLOCK_THREAD_CPUTIME_ID);
}

void overhead_end(void) {
    if (--this_thread.depth) return;
    add(stopwatch_stop(&this_thread.cpu, CLOCK_THREAD_CPUTIME_ID));
    errno = this_thread.saved_errno;
}

void overhead_copy(void *destination, const void *source, size_t bytes) {
    const bool is_timed = bytes > UNTIMED_COPY_BYTES && !this_thread.depth;
    if (is_timed) stopwatch_start(&this_thread.wall, CLOCK_MONOTONIC);
    memcpy(destination, source, bytes);
    if (!is_timed) return;
    const double spent_ns = stopwatch_stop(&this_thread.wall, CLOCK_MONOTONIC);
    if (spent_ns < LONGEST_COPY_NS) add(spent_ns);
}

void overhead_rehearse(void (*rehearsal)(void), unsigned steps) {
    const uint64_t before = read_clock(CLOCK_MONOTONIC), start = read_clock(CLOCK_MONOTONIC);
    rehearsal();
    const double step_ns = ((double)(read_clock(CLOCK_MONOTONIC) - start) - (double)(start - before)) / steps;
    if (step_ns <= 0) return;
    if (rehearsals == 0) recent_step_ns[1] = recent_step_ns[2] = step_ns;
    recent_step_ns[rehearsals++ % 3] = step_ns;
}

void overhead_add_short_steps(uint64_t steps) {
    const double a = recent_step_ns[0], b = recent_step_ns[1], c = recent_step_ns[2];
    const double low = a < b ? a : b, high = a < b ? b : a;
    add((c < low ? low : c > high ? high : c) * (double)steps);
}
