#include "bench/worker/gauge.h"

#include "bench/support/clock.h"
#include "bench/worker/exchange.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

/* A lone thread's log holds about 400,000 requests. A larger one adds to the resident size; a smaller one is
 * emptied more often, which disturbs the caches. Among several threads the clock cannot stop for the writing,
 * as the others would run for free, so each writes so little at a time that no request shows it. */
enum { LONE_LOG_BYTES = 1 << 20, SHARED_LOG_BYTES = 4 << 10 };

_Static_assert(offsetof(gauge, log) == offsetof(gauge, piece) + sizeof(log_piece), "they are written as one");

_Thread_local gauge *gauge_of_thread;
atomic_size_t gauge_log_limit;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    gauge *live, *spare;
    tally_sums ended;
    gauge_census census;
    uint32_t opened;
    uint64_t log_offset;
    bool finished;
    const counter_list *counters;
    pthread_key_t at_thread_exit;
} gauges;

/* Not static storage, which libgc would scan for pointers at every collection. */
static gauge *map_gauge(size_t log_bytes) {
    void *pages = mmap(NULL, sizeof(gauge) + log_bytes + TIMELINE_LONGEST_EVENT, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static void write_piece(gauge *each) {
    const uint8_t *end = atomic_load_explicit(&each->logged, memory_order_acquire);
    if (gauges.finished || each->is_collectors || (end == each->log && !each->was_mutator)) return;
    each->piece.event_bytes = (uint32_t)(end - each->log);
    const size_t bytes = sizeof each->piece + each->piece.event_bytes;
    exchange_put((const char *)each + offsetof(gauge, piece), bytes, gauges.log_offset);
    gauges.log_offset += bytes;
}

static void add_counters(const gauge *each, tally_sums *sums) {
    counter_values counted;
    sums->of[TALLY_MISSED_READINGS] += !counter_group_read(&each->counters, &counted);
    for (size_t i = 0; i < each->counters.count; i++) {
        sums->of[TALLY_COUNTED + i] += counted.counts[i];
        if (each->is_collectors)
            sums->of[TALLY_COLLECTOR_COUNTED + i] +=
                counted.counts[i] - each->tallies[TALLY_LEFT_OUT_COUNTED + i];
    }
}

static void add_gauge(const gauge *each, tally_sums *sums) {
    for (size_t i = 0; i < TALLIES; i++) sums->of[i] += each->tallies[i];
    /* The process's clock lacks what a running thread has spent since the last tick, until its own is read.
     */
    const uint64_t cpu_ns = clock_read_ns(each->cpu_clock);
    if (each->is_collectors)
        sums->of[TALLY_COLLECTOR_CPU_NS] += cpu_ns - each->tallies[TALLY_LEFT_OUT_CPU_NS];
    add_counters(each, sums);
}

static void close_gauge(void *ending) {
    gauge *self = ending;
    pthread_mutex_lock(&list_lock);
    write_piece(self);
    add_gauge(self, &gauges.ended);
    counter_group_close(&self->counters);
    gauge **link = &gauges.live;
    while (*link != self) link = &(*link)->next;
    *link = self->next;
    self->next = gauges.spare;
    gauges.spare = self;
    gauges.census.threads--;
    pthread_mutex_unlock(&list_lock);
    gauge_of_thread = NULL;
}

static bool enlist(gauge *self, uint64_t now_ticks, gc_error *error) {
    if (!self) return GC_FAIL(error, GC_ERROR_SYSTEM, "no memory for the log: %s", strerror(errno));
    *self = (gauge){
        .encoder.next = self->log,
        .logged = self->log,
        .next = gauges.live,
        .piece = {.thread = gauges.opened++, .attached_ticks = now_ticks, .detached_ticks = now_ticks}};
    pthread_getcpuclockid(pthread_self(), &self->cpu_clock);
    if (!counter_group_open(&self->counters, gauges.counters))
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot open the counters: %s", strerror(errno));
    gauges.live = gauge_of_thread = self;
    gauges.census.threads++;
    pthread_setspecific(gauges.at_thread_exit, self);
    return true;
}

bool gauges_prepare(const counter_list *counters, gc_error *error) {
    if (gauges.live) pthread_key_delete(gauges.at_thread_exit);
    memset(&gauges, 0, sizeof gauges);
    gauge_log_limit = LONE_LOG_BYTES;
    gauges.counters = counters;
    gauges.log_offset = JOB_LOG_OFFSET;
    const int cause = pthread_key_create(&gauges.at_thread_exit, close_gauge);
    if (cause) return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot follow the threads: %s", strerror(cause));
    return enlist(map_gauge(LONE_LOG_BYTES), 0, error);
}

gauge *gauge_open(uint64_t now_ticks) {
    gc_error error;
    pthread_mutex_lock(&list_lock);
    gauge *self = gauges.spare ? gauges.spare : map_gauge(SHARED_LOG_BYTES);
    if (gauges.spare) gauges.spare = gauges.spare->next;
    if (!enlist(self, now_ticks, &error)) exchange_give_up(&error);
    gauge_log_limit = SHARED_LOG_BYTES;
    pthread_mutex_unlock(&list_lock);
    return self;
}

void gauge_write_log(gauge *self) {
    pthread_mutex_lock(&list_lock);
    write_piece(self);
    self->logged = self->encoder.next = self->log;
    pthread_mutex_unlock(&list_lock);
}

void gauge_attach(gauge *self, uint64_t now_ticks) {
    pthread_mutex_lock(&list_lock);
    if (!self->was_mutator) self->piece.attached_ticks = now_ticks;
    self->was_mutator = true;
    self->piece.detached_ticks = UINT64_MAX;
    if (++gauges.census.attached > gauges.census.most_attached) gauges.census.most_attached++;
    pthread_mutex_unlock(&list_lock);
}

void gauge_detach(gauge *self, uint64_t now_ticks) {
    pthread_mutex_lock(&list_lock);
    self->piece.detached_ticks = now_ticks;
    gauges.census.attached--;
    pthread_mutex_unlock(&list_lock);
}

void gauge_give_to_collector(gauge *self) {
    pthread_mutex_lock(&list_lock);
    self->is_collectors = true;
    gauges.census.collectors++;
    pthread_mutex_unlock(&list_lock);
}

gauge_census gauges_census(void) {
    pthread_mutex_lock(&list_lock);
    const gauge_census census = gauges.census;
    pthread_mutex_unlock(&list_lock);
    return census;
}

tally_sums gauges_sum(void) {
    pthread_mutex_lock(&list_lock);
    tally_sums sums = gauges.ended;
    for (const gauge *each = gauges.live; each; each = each->next) add_gauge(each, &sums);
    pthread_mutex_unlock(&list_lock);
    return sums;
}

void gauges_finish(void) {
    pthread_mutex_lock(&list_lock);
    for (gauge *each = gauges.live; each; each = each->next) write_piece(each);
    gauges.finished = true;
    pthread_mutex_unlock(&list_lock);
}
