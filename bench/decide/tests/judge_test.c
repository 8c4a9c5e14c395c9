#include "bench/decide/judge.h"
#include "workloads/random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { DIFFS = 300, CELLS = 30, REPEATS = 4 };
static const double THRESHOLD = 1.05, NOISE = 0.03;

static estimate noisy_time(random_state *random, double typical) {
    double samples[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        const double radius = sqrt(-2 * log(1 - random_unit(random)));
        samples[i] = typical * exp(NOISE * radius * cos(2 * M_PI * random_unit(random)));
    }
    return estimate_of(samples, REPEATS);
}

/* How many of `diffs` raise an alarm, where one cell's true ratio is `first` and the others' is `rest`. */
static size_t count_alarms(size_t diffs, double first, double rest) {
    random_state random = random_seeded(1);
    size_t alarms = 0;
    for (size_t trial = 0; trial < diffs; trial++) {
        estimate ratios[CELLS];
        change rows[CELLS + 1];
        for (size_t i = 0; i < CELLS; i++) {
            const estimate before = noisy_time(&random, 1);
            ratios[i] = estimate_ratio(noisy_time(&random, i == 0 ? first : rest), before);
            rows[i] = (change){.scope = SCOPE_HEAP, .ratio = ratios[i]};
        }
        rows[CELLS] = (change){.scope = SCOPE_COLLECTOR, .ratio = estimate_geometric_mean(ratios, CELLS)};
        change_list found = {.changes = rows, .count = CELLS + 1};
        judge_changes(&found, THRESHOLD);
        alarms += change_list_count(&found, CHANGE_REGRESSION) > 0;
    }
    return alarms;
}

/* The worst case: every cell stands right on the threshold. Intervals alone would fail half of these. */
static void about_one_diff_in_twenty_is_a_false_alarm_at_most(void **state) {
    (void)state;
    assert_in_range(count_alarms(DIFFS, THRESHOLD, THRESHOLD), 1, DIFFS * 8 / 100);
}

static void a_large_change_in_one_cell_is_found(void **state) {
    (void)state;
    assert_in_range(count_alarms(40, 1.3, 1), 36, 40);
}

static void a_small_change_in_every_cell_is_found(void **state) {
    (void)state;
    assert_in_range(count_alarms(40, 1.07, 1.07), 36, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(about_one_diff_in_twenty_is_a_false_alarm_at_most),
        cmocka_unit_test(a_large_change_in_one_cell_is_found),
        cmocka_unit_test(a_small_change_in_every_cell_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
