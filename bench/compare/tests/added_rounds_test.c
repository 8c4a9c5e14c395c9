/* The runs are real, but the clock leaps by hours after each, so the machine's speed decides nothing. */
#include "bench/compare/comparison.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/clock.h"
#include "bench/support/tests/harness.h"

enum { SLOW, QUICK, WORKLOADS };
enum { REPEATS = 5, SECONDS_AN_HOUR = 3600 };

static const time_t HOURS_A_RUN[WORKLOADS] = {[SLOW] = 10, [QUICK] = 2};

static time_t hours_passed;
static size_t added_runs[WORKLOADS];

int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);
__typeof__(folder_save) __real_folder_save, __wrap_folder_save;

int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
    const int outcome = __real_clock_gettime(clock, now);
    if (clock == CLOCK_MONOTONIC) now->tv_sec += hours_passed * SECONDS_AN_HOUR;
    return outcome;
}

bool __wrap_folder_save(const results_folder *folder, const planned_run *run, run_record *record,
                        const timeline *line, gc_error *error) {
    if (run->pass == PASS_TIMING) {
        hours_passed += HOURS_A_RUN[run->workload];
        added_runs[run->workload] += run->repeat >= REPEATS;
    }
    return __real_folder_save(folder, run, record, line, error);
}

/* The planned runs take 100 and 20 hours, and leave 60. That is too little for the quick workload to catch
 * up, so it would get all 60 if the planned runs counted against the shares. */
static void a_slow_workload_gets_added_rounds_too(void **state) {
    const text_list *built = catalog_collector_names();
    if (!text_list_has(built, "semispace") || !text_list_has(built, "marksweep")) skip();
    const char *const workloads[] = {
        [SLOW] = "binary-trees:depth=6", [QUICK] = "ring:slots=500,messages=3000", [WORKLOADS] = NULL};
    comparison job = {.design = {.workloads = workloads,
                                 .collectors = "semispace,marksweep",
                                 .heaps = "4M",
                                 .repeats = REPEATS,
                                 .cache = "off",
                                 .precision = 1e-9,
                                 .rounds_limit_ns = (uint64_t)180 * SECONDS_AN_HOUR * NS_PER_SECOND},
                      .out = *state};
    gc_error error;
    if (!comparison_plan(&job, &error) || !comparison_run(&job, &error)) fail_msg("%s", error.message);
    assert_int_equal(job.made.failures, 0);
    assert_int_not_equal(added_runs[SLOW], 0);
    assert_true(added_runs[QUICK] > added_runs[SLOW]);
    comparison_free(&job);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(a_slow_workload_gets_added_rounds_too)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
