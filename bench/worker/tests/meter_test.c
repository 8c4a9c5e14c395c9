/* What the meter leaves out. Each bound is held against what the test itself spent, so load cannot fail it.
 */
#include "bench/support/clock.h"
#include "bench/support/tests/harness.h"
#include "bench/worker/meter.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 2000, SPIN_NS = 20000000 };

/* Takes a fault on each of PAGES pages, and at least SPIN_NS of CPU time. */
static void toil(void) {
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), bytes = PAGES * page_bytes;
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++) ((volatile char *)pages)[i * page_bytes] = 1;
    munmap(pages, bytes);
    const uint64_t until_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) + SPIN_NS;
    while (clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) < until_ns) continue;
}

static void pause_for(gc_cause cause) {
    meter_pause_begins();
    meter_pause_ends(&(gc_pause){.cause = cause, .ends_collection = true});
}

static bool prepare(const worker_job *job) {
    static worker_job kept;
    kept = *job;
    const int file = memfd_create("log", 0);
    assert_int_equal(dup2(file, STDIN_FILENO), STDIN_FILENO);
    if (file != STDIN_FILENO) close(file);
    return meter_prepare(&kept, NULL);
}

static timeline finish(const region_totals *totals) {
    meter_finish();
    const size_t bytes = (size_t)lseek(STDIN_FILENO, 0, SEEK_END) - JOB_LOG_OFFSET;
    uint8_t *log = malloc(bytes);
    assert_int_equal(pread(STDIN_FILENO, log, bytes, JOB_LOG_OFFSET), bytes);
    timeline line;
    assert_true(timeline_from_log(log, bytes, totals->window, &line));
    free(log);
    return line;
}

static void nothing_counts_while_the_clock_is_stopped(void **state) {
    (void)state;
    assert_true(prepare(&(worker_job){.pass = PASS_TIMING}));
    const uint64_t start_ns = clock_now_ns(), start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    meter_start();
    toil();
    meter_clock_stops();
    toil();
    toil();
    meter_clock_resumes();
    meter_request_done();
    const region_totals totals = meter_stop();
    assert_in_range(totals.cpu_ns, SPIN_NS,
                    clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns - UINT64_C(2) * SPIN_NS);
    assert_in_range(totals.page_faults, PAGES, 2 * PAGES - 1);
    timeline line = finish(&totals);
    assert_in_range(line.wall_ns, SPIN_NS / 2, clock_now_ns() - start_ns - SPIN_NS);
    assert_int_equal(line.request_count, 1);
    assert_in_range(line.request_ends_ns[0], 1, line.wall_ns);
    timeline_free(&line);
}

static void a_second_start_forgets_all_before_it(void **state) {
    (void)state;
    assert_true(prepare(&(worker_job){.pass = PASS_TIMING}));
    meter_start();
    toil();
    /* Enough to have the log written out. */
    for (int i = 0; i < 200000; i++) pause_for(GC_CAUSE_FULL);
    meter_request_done();
    const uint64_t start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    meter_start();
    pause_for(GC_CAUSE_MINOR);
    pause_for(GC_CAUSE_FULL);
    const region_totals totals = meter_stop();
    pause_for(GC_CAUSE_FULL);
    assert_in_range(totals.cpu_ns, 0, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns);
    assert_in_range(totals.page_faults, 0, PAGES - 1);
    assert_int_equal(totals.requests, 0);
    assert_int_equal(totals.pauses, 2);
    assert_int_equal(totals.full_collections, 1);
    timeline line = finish(&totals);
    assert_int_equal(line.pause_count, 2);
    assert_int_equal(line.request_count, 0);
    assert_int_equal(line.pauses[0].cause, GC_CAUSE_MINOR);
    timeline_free(&line);
}

static const struct perf_event_attr FAULTS = {.type = PERF_TYPE_SOFTWARE,
                                              .size = sizeof FAULTS,
                                              .config = PERF_COUNT_SW_PAGE_FAULTS,
                                              .exclude_kernel = 1,
                                              .exclude_hv = 1};

static void counters_leave_out_the_same(void **state) {
    (void)state;
    if (!prepare(&(worker_job){.pass = PASS_COUNTERS, .counters = {1, {FAULTS}}})) skip();
    meter_start();
    toil();
    meter_start();
    toil();
    meter_clock_stops();
    toil();
    meter_clock_resumes();
    meter_pause_begins();
    toil();
    meter_pause_ends(&(gc_pause){0});
    const region_totals totals = meter_stop();
    meter_finish();
    assert_in_range(totals.mutator.counts[0], PAGES, 2 * PAGES - 1);
    assert_in_range(totals.collector.counts[0], PAGES, 2 * PAGES - 1);
}

static void the_cost_of_reading_is_charged_to_nobody(void **state) {
    (void)state;
    enum { PAUSES = 2000 };
    counter_list clock = {1, {FAULTS}};
    clock.events[0].config = PERF_COUNT_SW_TASK_CLOCK;
    counter_group own;
    if (!counter_group_open(&own, &clock)) skip();
    assert_true(prepare(&(worker_job){.pass = PASS_COUNTERS, .counters = clock}));
    counter_values before, after;
    counter_group_read(&own, &before);
    meter_start();
    for (int i = 0; i < PAUSES; i++) pause_for(GC_CAUSE_MINOR);
    const region_totals totals = meter_stop();
    counter_group_read(&own, &after);
    counter_group_close(&own);
    meter_finish();
    /* Uncorrected, the two accounts would lack only what lies outside the region. No system call is faster.
     */
    const uint64_t least_ns = 30, charged_ns = totals.mutator.counts[0] + totals.collector.counts[0];
    assert_in_range(charged_ns + least_ns * 2 * PAUSES, 0, after.counts[0] - before.counts[0]);
}

static void on_other_thread(void *(*run)(void *)) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run, NULL), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
}

static void *wait_for_lock_and_pause(void *unused) {
    meter_mutator_attached();
    meter_wait_begins();
    meter_wait_ends(false, GC_CAUSE_FULL);
    meter_wait_begins();
    toil();
    meter_wait_ends(true, GC_CAUSE_MINOR);
    meter_request_done();
    meter_mutator_detached();
    return unused;
}

static void *toil_for_collector(void *unused) {
    meter_collector_thread_begins();
    toil();
    meter_collector_thread_ends();
    return unused;
}

/* This thread stops the world for two pauses, and another waits for it meanwhile. */
static region_totals stop_beside_others(void) {
    meter_mutator_attached();
    meter_start();
    meter_stop_begins();
    on_other_thread(wait_for_lock_and_pause);
    meter_stop_reached();
    pause_for(GC_CAUSE_MINOR);
    pause_for(GC_CAUSE_FULL);
    meter_stop_ends();
    on_other_thread(toil_for_collector);
    return meter_stop();
}

static void each_thread_has_its_own_pauses(void **state) {
    (void)state;
    assert_true(prepare(&(worker_job){.pass = PASS_TIMING}));
    const region_totals totals = stop_beside_others();
    assert_int_equal(totals.mutators, 2);
    assert_int_equal(totals.collector_threads, 1);
    assert_true(totals.cpu_ns >= UINT64_C(2) * SPIN_NS);
    assert_in_range(totals.collector_cpu_ns, SPIN_NS, totals.cpu_ns - SPIN_NS);
    assert_int_equal(totals.safepoints, 1);
    assert_true(ticks_to_ns(totals.longest_safepoint_ticks, totals.window.ns_per_tick) > SPIN_NS / 2);
    timeline line = finish(&totals);
    assert_int_equal(line.thread_count, 2);
    assert_int_equal(line.threads[0].pause_count, 2);
    assert_int_equal(line.threads[1].pause_count, 1);
    assert_int_equal(line.threads[1].request_count, 1);
    const timeline_pause *first = &line.pauses[0], *second = &line.pauses[1], *wait = &line.pauses[2];
    assert_int_equal(second->start_ns, first->start_ns + first->length_ns);
    assert_in_range(wait->start_ns, first->start_ns, second->start_ns - wait->length_ns);
    assert_int_equal(wait->cause, GC_CAUSE_MINOR);
    assert_int_equal(wait->thread, 1);
    assert_false(wait->ends_collection);
    timeline_pause *joined = NULL;
    assert_int_equal(timeline_join_pauses(&line, &joined), 2);
    assert_int_equal(joined[0].length_ns, first->length_ns);
    free(joined);
    timeline_free(&line);
}

static void counters_cover_every_thread(void **state) {
    (void)state;
    if (!prepare(&(worker_job){.pass = PASS_COUNTERS, .counters = {1, {FAULTS}}})) skip();
    const region_totals totals = stop_beside_others();
    meter_finish();
    assert_in_range(totals.collector.counts[0], 2 * PAGES, 3 * PAGES - 1);
    assert_in_range(totals.mutator.counts[0], 0, PAGES - 1);
}

static atomic_bool keeps_serving;
static atomic_uint served;

static void *serve(void *unused) {
    meter_mutator_attached();
    for (; keeps_serving; served++) meter_request_done();
    return unused;
}

static void a_region_may_begin_and_end_while_others_run(void **state) {
    (void)state;
    enum { REQUESTS = 20000 }; /* enough to have the log written out */
    assert_true(prepare(&(worker_job){.pass = PASS_TIMING}));
    meter_mutator_attached();
    keeps_serving = true;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, serve, NULL), 0);
    while (served < REQUESTS) sched_yield();
    meter_start();
    const uint64_t start_ns = clock_now_ns();
    meter_clock_stops();
    for (const unsigned before = served; served < before + REQUESTS;) sched_yield();
    meter_clock_resumes();
    const uint64_t stopped_ns = clock_now_ns() - start_ns;
    const region_totals totals = meter_stop();
    timeline line = finish(&totals);
    keeps_serving = false;
    assert_int_equal(pthread_join(thread, NULL), 0);
    /* The other thread did not run for free. */
    assert_true(line.wall_ns > stopped_ns - stopped_ns / 100);
    assert_in_range(line.threads[1].request_count, REQUESTS - 2, served - REQUESTS);
    timeline_free(&line);
}

static counter_page page;

/* 48 bits that stand for -16. The kernel rewrites the page during the first reading. */
static uint64_t read_register(uint32_t index) {
    assert_int_equal(index, 2);
    if (page.lock == 2) return UINT64_C(0xabcdfffffffffff0);
    page.lock = 2;
    page.offset = 1000;
    return 77;
}

static void a_counter_is_read_from_its_page(void **state) {
    (void)state;
    page = (counter_page){.index = 3, .offset = 5, .pmc_width = 48};
    uint64_t count = 0;
    assert_false(counter_page_read(&page, read_register, &count));
    page.cap_usr_rdpmc = 1;
    assert_true(counter_page_read(&page, read_register, &count));
    assert_int_equal(count, 984);
    page.index = 0;
    assert_false(counter_page_read(&page, read_register, &count));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_counts_while_the_clock_is_stopped),
        cmocka_unit_test(a_second_start_forgets_all_before_it),
        cmocka_unit_test(counters_leave_out_the_same),
        cmocka_unit_test(the_cost_of_reading_is_charged_to_nobody),
        cmocka_unit_test(each_thread_has_its_own_pauses),
        cmocka_unit_test(counters_cover_every_thread),
        cmocka_unit_test(a_region_may_begin_and_end_while_others_run),
        cmocka_unit_test(a_counter_is_read_from_its_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
