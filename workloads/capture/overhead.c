#include "workloads/capture/overhead.h"

#include "workloads/capture/kernel.h"
#include "workloads/capture/sender.h"

#include <errno.h>
#include <time.h>

/* The clock's own cost moves with the machine's load, so it is measured again at every so many steps. */
enum { STEPS_PER_CLOCK_CHECK = 16, CLOCK_CHECK_WEIGHT = 8 };

static THREAD_LOCAL struct {
    unsigned depth, steps;
    int saved_errno;
    uint64_t start_ns, reading_ns;
} this_thread;

static double recent_step_ns[3];
static uint64_t rehearsals;

static void add(uint64_t nanoseconds) {
    if (channel) channel->findings.overhead_ns += nanoseconds;
}

uint64_t overhead_clock(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t overhead_since(uint64_t start) {
    const uint64_t passed = overhead_clock() - start;
    return passed > this_thread.reading_ns ? passed - this_thread.reading_ns : 0;
}

static void check_clock(void) {
    const uint64_t before = overhead_clock(), reading = overhead_clock() - before;
    const uint64_t usual = this_thread.reading_ns;
    if (!usual || reading < usual / 2)
        this_thread.reading_ns = reading;
    else if (reading < 2 * usual) /* or an interrupt came between */
        this_thread.reading_ns = (usual * (CLOCK_CHECK_WEIGHT - 1) + reading) / CLOCK_CHECK_WEIGHT;
}

void overhead_begin(void) {
    if (this_thread.depth++) return;
    this_thread.saved_errno = errno;
    this_thread.start_ns = overhead_clock();
    if (this_thread.steps++ % STEPS_PER_CLOCK_CHECK == 0) check_clock();
}

void overhead_end(void) {
    if (--this_thread.depth) return;
    /* Of the two readings, one's worth falls outside the interval. */
    add(overhead_clock() - this_thread.start_ns + this_thread.reading_ns);
    errno = this_thread.saved_errno;
}

void overhead_note_rehearsal(uint64_t nanoseconds, unsigned steps) {
    const double step_ns = (double)nanoseconds / steps;
    if (rehearsals == 0) recent_step_ns[1] = recent_step_ns[2] = step_ns;
    recent_step_ns[rehearsals++ % 3] = step_ns;
}

void overhead_add_short_steps(uint64_t steps) {
    const double a = recent_step_ns[0], b = recent_step_ns[1], c = recent_step_ns[2];
    const double low = a < b ? a : b, high = a < b ? b : a;
    const double median = c < low ? low : c > high ? high : c;
    add((uint64_t)(median * (double)steps));
}
