#include "bench/worker/meter.h"

#include "bench/record/timeline_codec.h"
#include "bench/worker/exchange.h"
#include "bench/worker/ticks.h"

#include <errno.h>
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
#endif

/* A larger log adds to the resident size; a smaller one is emptied more often, which disturbs the caches.
 * This holds about 400,000 requests. */
enum { LOG_BYTES = 1 << 20 };

enum { TOUCHED_STACK_BYTES = 128 << 10 };

typedef enum meter_mode { METER_IDLE, METER_TIMING, METER_COUNTERS, METER_SIMULATED, METER_TALLY } meter_mode;

static struct {
    meter_mode mode, region_mode;
    tick_clock clock;
    uint64_t origin_ticks, pause_start_ticks;
    uint64_t resumed_cpu_ns;
    timeline_encoder encoder; /* given ticks in place of nanoseconds */
    uint8_t *log;
    uint64_t log_offset;
    struct rusage resumed_usage;
    counter_group counters;
    counter_values last_reading, reading_cost;
    region_totals totals;
} meter;

static uint64_t region_ticks(void) {
    return ticks_when_settled(&meter.clock) - meter.origin_ticks;
}

static void write_log(void) {
    const size_t bytes = (size_t)(meter.encoder.next - meter.log);
    exchange_put(meter.log, bytes, meter.log_offset);
    meter.log_offset += bytes;
    meter.encoder.next = meter.log;
}

/* The clock stands still meanwhile, or the writing would show as a slow request. */
__attribute__((noinline, cold)) static void empty_log(void) {
    meter_clock_stops();
    write_log();
    meter_clock_resumes();
}

static void keep_room_in_log(void) {
    if (meter.encoder.next > meter.log + LOG_BYTES - TIMELINE_LONGEST_EVENT) empty_log();
}

/* Between any two readings lies the cost of one, which is neither the program's nor the collector's. */
static void charge_counters(counter_values *account) {
    counter_values reading;
    counter_group_glance(&meter.counters, &reading);
    for (size_t i = 0; i < meter.counters.count; i++) {
        const uint64_t counted = reading.counts[i] - meter.last_reading.counts[i];
        const uint64_t cost = meter.reading_cost.counts[i];
        account->counts[i] += counted > cost ? counted - cost : 0;
        meter.last_reading.counts[i] = reading.counts[i];
    }
}

/* Not inline: callgrind's requests would cost every caller a stack frame. */
__attribute__((noinline)) static void charge(counter_values *account, const char *simulated_name) {
    if (meter.mode == METER_COUNTERS) charge_counters(account);
    if (meter.mode == METER_SIMULATED) CALLGRIND_DUMP_STATS_AT(simulated_name);
}

void meter_pause_begins(void) {
    if (meter.mode == METER_TIMING)
        meter.pause_start_ticks = region_ticks();
    else
        charge(&meter.totals.mutator, SIMULATED_MUTATOR);
}

static bool covers_whole_heap(gc_cause cause) {
    return cause != GC_CAUSE_MINOR && cause != GC_CAUSE_MIDDLE && cause != GC_CAUSE_COUNTS;
}

void meter_pause_ends(const gc_pause *pause) {
    if (meter.mode == METER_TIMING) {
        const timeline_pause timed = {.start_ns = meter.pause_start_ticks,
                                      .length_ns = region_ticks() - meter.pause_start_ticks,
                                      .used_bytes_before = pause->used_bytes_before,
                                      .used_bytes_after = pause->used_bytes_after,
                                      .cause = pause->cause,
                                      .ends_collection = pause->ends_collection};
        timeline_put_pause(&meter.encoder, &timed);
        keep_room_in_log();
    } else {
        charge(&meter.totals.collector, SIMULATED_COLLECTOR);
    }
    meter.totals.pauses++;
    meter.totals.full_collections += pause->ends_collection && covers_whole_heap(pause->cause);
}

void meter_request_done(void) {
    meter.totals.requests++;
    if (meter.mode != METER_TIMING) return;
    timeline_put_request(&meter.encoder, ticks_now(&meter.clock) - meter.origin_ticks);
    keep_room_in_log();
}

__attribute__((noinline)) static void touch_stack(void) {
    char stack[TOUCHED_STACK_BYTES];
    explicit_bzero(stack, sizeof stack);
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
    /* Not a static array, which libgc would scan for pointers at every collection. */
    meter.log =
        mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (meter.log == MAP_FAILED)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "no memory for the log: %s", strerror(errno));
    meter.encoder.next = meter.log;
    meter.log_offset = JOB_LOG_OFFSET;
    touch_stack();
    /* Before Linux 5.14 this fails, and the record shows a few more page faults. */
    madvise(__executable_start, (uintptr_t)etext - (uintptr_t)__executable_start, MADV_POPULATE_READ);
    if (!counter_group_open(&meter.counters, &job->counters))
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot open the counters: %s", strerror(errno));
    meter.reading_cost = counter_group_glance_cost(&meter.counters);
    return true;
}

/* The finest measure is read first here and last on resuming, so that it sees least of the others. */
void meter_clock_stops(void) {
    if (meter.mode == METER_SIMULATED) CALLGRIND_TOGGLE_COLLECT;
    if (meter.mode == METER_COUNTERS) charge_counters(&meter.totals.mutator);
    meter.totals.wall_ticks = region_ticks();
    meter.totals.cpu_ns += clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - meter.resumed_cpu_ns;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const struct rusage *before = &meter.resumed_usage;
    meter.totals.page_faults +=
        (uint64_t)(usage.ru_minflt + usage.ru_majflt - before->ru_minflt - before->ru_majflt);
    meter.totals.preemptions += (uint64_t)(usage.ru_nivcsw - before->ru_nivcsw);
}

void meter_clock_resumes(void) {
    getrusage(RUSAGE_SELF, &meter.resumed_usage);
    meter.resumed_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    meter.origin_ticks = ticks_when_settled(&meter.clock) - meter.totals.wall_ticks;
    if (meter.mode == METER_COUNTERS) counter_group_glance(&meter.counters, &meter.last_reading);
    if (meter.mode == METER_SIMULATED) CALLGRIND_TOGGLE_COLLECT;
}

/* A move may come inside a pause, where stopping would put the counters' reading in the wrong account. They
 * count user mode, and a move is nearly all the kernel's. */
static bool is_timing(void) {
    return meter.mode == METER_TIMING || meter.mode == METER_TALLY;
}

void meter_move_begins(void *unused) {
    (void)unused;
    if (is_timing()) meter_clock_stops();
}

void meter_move_ends(void *unused) {
    (void)unused;
    if (is_timing()) meter_clock_resumes();
}

void meter_start(void) {
    if (meter.region_mode == METER_SIMULATED) {
        CALLGRIND_START_INSTRUMENTATION;
        CALLGRIND_TOGGLE_COLLECT;
        CALLGRIND_DUMP_STATS_AT(SIMULATED_START);
    }
    meter.totals = (region_totals){0};
    meter.encoder = (timeline_encoder){.next = meter.log};
    meter.log_offset = JOB_LOG_OFFSET;
    meter.mode = meter.region_mode;
    meter_clock_resumes();
}

region_totals meter_stop(void) {
    meter_clock_stops();
    if (meter.mode == METER_SIMULATED) {
        CALLGRIND_DUMP_STATS_AT(SIMULATED_MUTATOR);
        CALLGRIND_STOP_INSTRUMENTATION;
    }
    meter.mode = METER_IDLE;
    meter.totals.counters_shared = !counter_group_read(&meter.counters, &meter.last_reading);
    meter.totals.ns_per_tick = tick_clock_ns_per_tick(&meter.clock);
    return meter.totals;
}

bool meter_finish(gc_error *error) {
    counter_group_close(&meter.counters);
    write_log();
    /* A start-up may have logged more than the region did. */
    return ftruncate(STDIN_FILENO, (off_t)meter.log_offset) == 0 ||
           GC_FAIL(error, GC_ERROR_SYSTEM, "cannot write a temporary file: %s", strerror(errno));
}

uint64_t meter_peak_rss_bytes(void) {
    char text[4096] = {0};
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0) return GC_NOT_MEASURED;
    const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, "VmHWM:") : NULL;
    close(file);
    return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : GC_NOT_MEASURED;
}
