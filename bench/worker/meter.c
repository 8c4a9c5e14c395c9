#include "bench/worker/meter.h"

#include "bench/worker/gauge.h"
#include "bench/worker/ticks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#if HAVE_CALLGRIND_H
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_STOP_INSTRUMENTATION
#define CALLGRIND_TOGGLE_COLLECT
#define CALLGRIND_DUMP_STATS_AT(name) (void)(name)
#define VALGRIND_MONITOR_COMMAND(command) (void)(command)
#endif

/* Callgrind's own requests are about the calling thread alone. */
#define DUMP_ALL_THREADS(name) (void)VALGRIND_MONITOR_COMMAND("dump " name)

enum { TOUCHED_STACK_BYTES = 128 << 10 };

typedef enum meter_mode { METER_IDLE, METER_TIMING, METER_COUNTERS, METER_SIMULATED, METER_TALLY } meter_mode;

static struct {
    _Atomic meter_mode mode;
    meter_mode region_mode;
    tick_clock clock;
    _Atomic uint64_t origin_ticks; /* moves on by the time for which the clock stood still */
    _Atomic uint64_t longest_safepoint_ticks;
    counter_values reading_cost;
    /* As they stood when the region began. */
    uint64_t start_ticks;
    usage start_usage;
    tally_sums start_sums;
} meter;

static meter_mode mode_now(void) {
    return atomic_load_explicit(&meter.mode, memory_order_relaxed);
}

static uint64_t since_origin(uint64_t ticks) {
    return ticks - atomic_load_explicit(&meter.origin_ticks, memory_order_relaxed);
}

static uint64_t edge_ticks(void) {
    return since_origin(ticks_when_settled(&meter.clock));
}

/* A thread that read the clock while another held it sees it step back. */
static uint64_t not_before(uint64_t ticks, uint64_t earliest) {
    return ticks > earliest ? ticks : earliest;
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static gauge *own_gauge(void) {
    return __builtin_expect(gauge_of_thread != NULL, 1) ? gauge_of_thread : gauge_open(edge_ticks());
}

static usage usage_of(clockid_t clock, int who) {
    struct rusage used;
    getrusage(who, &used);
    return (usage){clock_read_ns(clock), (uint64_t)(used.ru_minflt + used.ru_majflt),
                   (uint64_t)used.ru_nivcsw};
}

/* A lone thread stops the clock, or the writing would show as a slow request. */
__attribute__((noinline, cold)) static void empty_log(gauge *self) {
    const bool alone = gauges_census().threads == 1;
    if (alone) meter_clock_stops();
    gauge_write_log(self);
    if (alone) meter_clock_resumes();
}

void meter_request_done(void) {
    gauge *self = own_gauge();
    gauge_add(self, TALLY_REQUESTS, 1);
    if (mode_now() != METER_TIMING) return;
    const uint64_t now = since_origin(ticks_now(&meter.clock));
    timeline_put_request(&self->encoder, not_before(now, self->encoder.request_end_ns));
    if (gauge_commit(self)) empty_log(self);
}

typedef enum account { ACCOUNT_MUTATOR, ACCOUNT_COLLECTOR, ACCOUNT_NOBODY } account;

/* The mutator gets what the others do not. Between any two readings lies the cost of one, which is nobody's.
 */
static void charge_counters(gauge *self, account payer) {
    counter_values reading;
    counter_group_glance(&self->counters, &reading);
    for (unsigned i = 0; i < self->counters.count; i++) {
        const uint64_t counted = reading.counts[i] - self->last_reading.counts[i];
        const uint64_t owed = payer == ACCOUNT_NOBODY ? 0 : excess(counted, meter.reading_cost.counts[i]);
        gauge_add(self, TALLY_LEFT_OUT_COUNTED + i, counted - owed);
        if (payer == ACCOUNT_COLLECTOR) gauge_add(self, TALLY_COLLECTOR_COUNTED + i, owed);
        self->last_reading.counts[i] = reading.counts[i];
    }
}

/* For what the thread has done since it was last charged. Not inline: callgrind's requests would cost every
 * caller a stack frame. */
__attribute__((noinline)) static void charge(gauge *self, account payer) {
    if (self->is_collectors) return;
    if (mode_now() == METER_COUNTERS) charge_counters(self, payer);
    if (mode_now() == METER_SIMULATED)
        CALLGRIND_DUMP_STATS_AT(payer == ACCOUNT_MUTATOR ? SIMULATED_MUTATOR : SIMULATED_COLLECTOR);
}

static bool covers_whole_heap(gc_cause cause) {
    return cause != GC_CAUSE_MINOR && cause != GC_CAUSE_MIDDLE && cause != GC_CAUSE_COUNTS;
}

/* The next pause of the same hold starts where this one ends. */
static void log_pause(gauge *self) {
    const gc_pause *pause = &self->held.pause;
    const bool timing = mode_now() == METER_TIMING;
    const uint64_t now = timing ? edge_ticks() : 0;
    self->held.has_pause = false;
    gauge_add(self, TALLY_FULL_COLLECTIONS, pause->ends_collection && covers_whole_heap(pause->cause));
    if (self->is_collectors) return;
    gauge_add(self, TALLY_PAUSES, 1);
    if (!timing) {
        charge(self, ACCOUNT_COLLECTOR);
        return;
    }
    const uint64_t start = not_before(self->held.start_ticks, self->encoder.pause_end_ns);
    timeline_put_pause(&self->encoder, &(timeline_pause){.start_ns = start,
                                                         .length_ns = excess(now, start),
                                                         .used_bytes_before = pause->used_bytes_before,
                                                         .used_bytes_after = pause->used_bytes_after,
                                                         .cause = pause->cause,
                                                         .ends_collection = pause->ends_collection});
    if (gauge_commit(self)) empty_log(self);
}

static void hold_begins(gauge *self) {
    if (self->held.depth++ > 0) return;
    if (meter.region_mode == METER_TIMING)
        self->held.start_ticks = edge_ticks();
    else
        charge(self, ACCOUNT_MUTATOR);
}

static void hold_ends(gauge *self) {
    if (--self->held.depth == 0 && self->held.has_pause) log_pause(self);
}

/* For a hold in which this thread did none of the collector's work. */
static void hold_counts_as(gauge *self, gc_cause cause) {
    if (self->held.has_pause || self->held.depth > 1) return;
    self->held.has_pause = true;
    self->held.pause =
        (gc_pause){.cause = cause, .used_bytes_before = GC_NOT_MEASURED, .used_bytes_after = GC_NOT_MEASURED};
}

void meter_pause_begins(void) {
    gauge *self = own_gauge();
    if (self->held.has_pause) log_pause(self);
    hold_begins(self);
}

void meter_pause_ends(const gc_pause *pause) {
    gauge *self = own_gauge();
    self->held.has_pause = true;
    self->held.pause = *pause;
    hold_ends(self);
}

void meter_stop_begins(void) {
    gauge *self = own_gauge();
    hold_begins(self);
    self->stop_ticks = edge_ticks();
}

/* Stops never overlap, so the longest has one writer at a time. */
void meter_stop_reached(void) {
    gauge *self = own_gauge();
    const uint64_t ticks = excess(edge_ticks(), self->stop_ticks);
    self->stops_world = true;
    gauge_add(self, TALLY_SAFEPOINTS, 1);
    gauge_add(self, TALLY_SAFEPOINT_TICKS, ticks);
    if (ticks > meter.longest_safepoint_ticks) meter.longest_safepoint_ticks = ticks;
}

void meter_stop_ends(void) {
    gauge *self = own_gauge();
    self->stops_world = false;
    hold_counts_as(self, GC_CAUSE_STOP);
    hold_ends(self);
}

void meter_wait_begins(void) {
    hold_begins(own_gauge());
}

void meter_wait_ends(bool for_pause, gc_cause cause) {
    gauge *self = own_gauge();
    if (for_pause) hold_counts_as(self, cause);
    hold_ends(self);
}

void meter_mutator_attached(void) {
    gauge_attach(own_gauge(), edge_ticks());
}

void meter_mutator_detached(void) {
    gauge_detach(own_gauge(), edge_ticks());
}

__attribute__((noinline)) static void touch_stack(void) {
    char stack[TOUCHED_STACK_BYTES];
    explicit_bzero(stack, sizeof stack);
}

void meter_collector_thread_begins(void) {
    gauge_give_to_collector(own_gauge());
    if (meter.region_mode != METER_SIMULATED) return;
    /* Until then, callgrind does not follow which thread is running. */
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_DUMP_STATS_AT(SIMULATED_OWN_THREAD);
}

void meter_collector_thread_ends(void) {
    if (meter.region_mode == METER_SIMULATED) CALLGRIND_DUMP_STATS_AT(SIMULATED_COLLECTOR);
}

/* The linker's names for the ends of this program's code. */
extern char __executable_start[], etext[];

static meter_mode mode_for(const worker_job *job) {
    static const meter_mode modes[] = {[PASS_TIMING] = METER_TIMING,
                                       [PASS_COUNTERS] = METER_COUNTERS,
                                       [PASS_SIMULATED] = METER_SIMULATED,
                                       [PASS_FOOTPRINT] = METER_TALLY};
    return job->recording_off ? METER_TALLY : modes[job->pass];
}

bool meter_prepare(const worker_job *job, gc_error *error) {
    meter.region_mode = mode_for(job);
    meter.clock = tick_clock_start();
    meter.origin_ticks = meter.clock.first_ticks;
    touch_stack();
    /* Before Linux 5.14 this fails, and the record shows a few more page faults. */
    madvise(__executable_start, (uintptr_t)etext - (uintptr_t)__executable_start, MADV_POPULATE_READ);
    if (!gauges_prepare(&job->counters, error)) return false;
    meter.reading_cost = counter_group_glance_cost(&own_gauge()->counters);
    return true;
}

/* The finest measure is read first here and last on resuming, so that it sees least of the others. */
void meter_clock_stops(void) {
    gauge *self = own_gauge();
    if (meter.region_mode == METER_SIMULATED) CALLGRIND_TOGGLE_COLLECT;
    if (mode_now() == METER_COUNTERS) charge_counters(self, ACCOUNT_MUTATOR);
    self->clock_ticks = edge_ticks();
    self->at_clock_stop = usage_of(CLOCK_THREAD_CPUTIME_ID, RUSAGE_THREAD);
    self->holds_clock = self->stops_world || (!self->is_collectors && gauges_census().attached <= 1);
}

void meter_clock_resumes(void) {
    gauge *self = own_gauge();
    const usage now = usage_of(CLOCK_THREAD_CPUTIME_ID, RUSAGE_THREAD);
    gauge_add(self, TALLY_LEFT_OUT_CPU_NS, now.cpu_ns - self->at_clock_stop.cpu_ns);
    gauge_add(self, TALLY_LEFT_OUT_FAULTS, now.page_faults - self->at_clock_stop.page_faults);
    gauge_add(self, TALLY_LEFT_OUT_PREEMPTIONS, now.preemptions - self->at_clock_stop.preemptions);
    if (self->holds_clock) meter.origin_ticks = ticks_when_settled(&meter.clock) - self->clock_ticks;
    if (mode_now() == METER_COUNTERS) charge_counters(self, ACCOUNT_NOBODY);
    if (meter.region_mode == METER_SIMULATED) CALLGRIND_TOGGLE_COLLECT;
}

/* A move may come inside a pause, where stopping would put the counters' reading in the wrong account. They
 * count user mode, and a move is nearly all the kernel's. */
static bool is_timed(void) {
    return meter.region_mode == METER_TIMING || meter.region_mode == METER_TALLY;
}

void meter_move_begins(void) {
    if (is_timed()) meter_clock_stops();
}

void meter_move_ends(void) {
    if (is_timed()) meter_clock_resumes();
}

void meter_start(void) {
    if (meter.region_mode == METER_SIMULATED) CALLGRIND_START_INSTRUMENTATION;
    gauge *self = own_gauge();
    meter.longest_safepoint_ticks = 0;
    counter_group_glance(&self->counters, &self->last_reading);
    meter.start_sums = gauges_sum();
    meter.start_usage = usage_of(CLOCK_PROCESS_CPUTIME_ID, RUSAGE_SELF);
    if (meter.region_mode == METER_SIMULATED) DUMP_ALL_THREADS(SIMULATED_START);
    meter.start_ticks = edge_ticks();
    meter.mode = meter.region_mode;
}

static region_totals totals_of(const tally_sums *sums, usage used) {
    const uint64_t *of = sums->of;
    const gauge_census census = gauges_census();
    region_totals totals = {
        .cpu_ns = excess(used.cpu_ns - meter.start_usage.cpu_ns, of[TALLY_LEFT_OUT_CPU_NS]),
        .page_faults = excess(used.page_faults - meter.start_usage.page_faults, of[TALLY_LEFT_OUT_FAULTS]),
        .preemptions =
            excess(used.preemptions - meter.start_usage.preemptions, of[TALLY_LEFT_OUT_PREEMPTIONS]),
        .pauses = of[TALLY_PAUSES],
        .requests = of[TALLY_REQUESTS],
        .full_collections = of[TALLY_FULL_COLLECTIONS],
        .mutators = census.most_attached ? census.most_attached : 1,
        .collector_threads = census.collectors,
        .collector_cpu_ns = of[TALLY_COLLECTOR_CPU_NS],
        .safepoints = of[TALLY_SAFEPOINTS],
        .safepoint_ticks = of[TALLY_SAFEPOINT_TICKS],
        .longest_safepoint_ticks = meter.longest_safepoint_ticks};
    for (size_t i = 0; i < COUNTERS_MAX; i++) {
        totals.collector.counts[i] = of[TALLY_COLLECTOR_COUNTED + i];
        totals.mutator.counts[i] =
            excess(of[TALLY_COUNTED + i], of[TALLY_COLLECTOR_COUNTED + i] + of[TALLY_LEFT_OUT_COUNTED + i]);
    }
    return totals;
}

region_totals meter_stop(void) {
    const uint64_t end_ticks = not_before(edge_ticks(), meter.start_ticks);
    if (mode_now() == METER_SIMULATED) {
        DUMP_ALL_THREADS(SIMULATED_END);
        CALLGRIND_STOP_INSTRUMENTATION;
    }
    meter.mode = METER_IDLE;
    tally_sums sums = gauges_sum();
    const usage used = usage_of(CLOCK_PROCESS_CPUTIME_ID, RUSAGE_SELF);
    const bool counters_shared = sums.of[TALLY_MISSED_READINGS] > 0;
    for (size_t i = 0; i < TALLIES; i++) sums.of[i] = excess(sums.of[i], meter.start_sums.of[i]);
    region_totals totals = totals_of(&sums, used);
    totals.counters_shared = counters_shared;
    totals.window = (log_window){meter.start_ticks, end_ticks, tick_clock_ns_per_tick(&meter.clock)};
    return totals;
}

void meter_finish(void) {
    gauges_finish();
}

uint64_t meter_peak_rss_bytes(void) {
    char text[4096] = {0};
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0) return GC_NOT_MEASURED;
    const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, "VmHWM:") : NULL;
    close(file);
    return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : GC_NOT_MEASURED;
}
