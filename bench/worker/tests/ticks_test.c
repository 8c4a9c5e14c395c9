#include "bench/record/timeline_log.h"
#include "bench/support/tests/harness.h"
#include "bench/worker/ticks.h"

/* The span in ticks lies between an inner and an outer one on the system's clock, however busy the machine.
 */
static void assert_keeps_time(tick_clock clock) {
    const uint64_t outer_start_ns = clock_now_ns();
    const uint64_t start = ticks_when_settled(&clock);
    const uint64_t inner_start_ns = clock_now_ns();
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    const uint64_t inner_ns = clock_now_ns() - inner_start_ns;
    const uint64_t ticks = ticks_now(&clock) - start;
    const uint64_t outer_ns = clock_now_ns() - outer_start_ns;
    assert_in_range(ticks_to_ns(ticks, tick_clock_ns_per_tick(&clock)), inner_ns - inner_ns / 100,
                    outer_ns + outer_ns / 100);
}

static void ticks_agree_with_the_system_clock(void **state) {
    (void)state;
    assert_keeps_time(tick_clock_start());
    assert_keeps_time((tick_clock){.uses_counter = false});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ticks_agree_with_the_system_clock)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
