#include "bench/compare/running/forecast.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const double SECOND = 1e9;

static double seconds_left(const forecast *outlook) {
    return forecast_ns_left(outlook) / SECOND;
}

static void learns_each_workload_from_its_own_runs(void **state) {
    (void)state;
    pass_tally tallies[2][PASS_KINDS] = {{[PASS_TIMING] = {.left = 4}}, {[PASS_TIMING] = {.left = 4}}};
    forecast outlook = {tallies, 2, {1, 1, 1, 1}};

    forecast_finished(&outlook, &(planned_run){.workload = 0}, 1 * SECOND);
    assert_float_equal(seconds_left(&outlook), 3 * 1 + 4 * 1, 1e-6);
    forecast_finished(&outlook, &(planned_run){.workload = 1}, 10 * SECOND);
    assert_float_equal(seconds_left(&outlook), 3 * 1 + 3 * 10, 1e-6);
    forecast_finished(&outlook, &(planned_run){.workload = 1}, 20 * SECOND);
    assert_float_equal(seconds_left(&outlook), 3 * 1 + 2 * 15, 1e-6);
}

static void counts_simulations_before_one_has_run_and_shares_them_between_lanes(void **state) {
    (void)state;
    pass_tally tallies[1][PASS_KINDS] = {{[PASS_TIMING] = {.left = 1}, [PASS_SIMULATED] = {.left = 9}}};
    forecast outlook = {
        tallies, 1, {[PASS_TIMING] = 1, [PASS_COUNTERS] = 1, [PASS_SIMULATED] = 4, [PASS_FOOTPRINT] = 4}};

    forecast_finished(&outlook, &(planned_run){.pass = PASS_TIMING}, 1 * SECOND);
    assert_true(seconds_left(&outlook) > 1);
    forecast_finished(&outlook, &(planned_run){.pass = PASS_SIMULATED}, 6 * SECOND);
    assert_float_equal(seconds_left(&outlook), 8 * 6 / 4.0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(learns_each_workload_from_its_own_runs),
        cmocka_unit_test(counts_simulations_before_one_has_run_and_shares_them_between_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
