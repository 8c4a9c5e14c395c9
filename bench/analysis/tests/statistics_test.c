#include "bench/analysis/math/cost_model.h"
#include "bench/analysis/math/distribution.h"
#include "bench/analysis/math/statistics.h"
#include "bench/analysis/tests/near.h"
#include "workloads/random.h"

#include <stdlib.h>

enum { TRIALS = 4000, MOST_REPEATS = 10 };

static void student_t_matches_the_printed_tables(void **state) {
    (void)state;
    assert_near(student_t(0.95, 1), 12.706, 0.001);
    assert_near(student_t(0.95, 2), 4.303, 0.001);
    assert_near(student_t(0.95, 4), 2.776, 0.001);
    assert_near(student_t(0.95, 30), 2.042, 0.001);
    assert_near(student_t(0.95, 10000), 1.960, 0.001);
    assert_near(student_t(0.99, 10), 3.169, 0.001);
}

/* Both kinds of noise have a mean logarithm of 0. The skewed one only ever adds, as neighbours do. */
static estimate measure(random_state *random, double truth, size_t repeats, double spread, bool skewed) {
    double samples[MOST_REPEATS];
    for (size_t i = 0; i < repeats; i++) {
        const double exponential = -log(1 - random_unit(random));
        const double noise =
            skewed ? exponential - 1 : sqrt(2 * exponential) * cos(2 * M_PI * random_unit(random));
        samples[i] = truth * exp(spread * noise);
    }
    return estimate_of(samples, repeats);
}

static bool covers(estimate figure, double truth) {
    return figure.low <= truth && truth <= figure.high;
}

static void intervals_cover_a_known_mean(void **state) {
    (void)state;
    random_state random = random_seeded(1);
    for (size_t repeats = 2; repeats <= MOST_REPEATS; repeats += repeats < 5 ? 1 : 5) {
        double covered = 0, covered_skewed = 0;
        for (int i = 0; i < TRIALS; i++) {
            covered += covers(measure(&random, 250, repeats, 0.1, false), 250);
            covered_skewed += covers(measure(&random, 250, repeats, 0.1, true), 250);
        }
        assert_near(covered / TRIALS, 0.95, 0.012);
        assert_near(covered_skewed / TRIALS, 0.90, 0.03);
    }
}

static void ratios_and_means_cover_theirs(void **state) {
    (void)state;
    random_state random = random_seeded(2);
    double ratios = 0, means = 0;
    for (int i = 0; i < TRIALS; i++) {
        const estimate pair[] = {measure(&random, 400, 5, 0.15, false),
                                 measure(&random, 100, 5, 0.05, false)};
        ratios += covers(estimate_ratio(pair[0], pair[1]), 4);
        means += covers(estimate_geometric_mean(pair, 2), 200);
    }
    assert_near(ratios / TRIALS, 0.95, 0.012);
    assert_near(means / TRIALS, 0.95, 0.012);
}

static void equals_are_seldom_called_different_and_unequals_mostly(void **state) {
    (void)state;
    random_state random = random_seeded(3);
    int false_alarms = 0, found = 0;
    for (int i = 0; i < TRIALS; i++) {
        const estimate base = measure(&random, 100, 4, 0.05, true);
        false_alarms += estimate_verdict(estimate_ratio(measure(&random, 100, 4, 0.05, true), base), 1) !=
                        VERDICT_WITHIN_NOISE;
        found +=
            estimate_verdict(estimate_ratio(measure(&random, 130, 4, 0.05, true), base), 1) == VERDICT_HIGHER;
    }
    assert_in_range(false_alarms, 1, TRIALS / 20);
    assert_in_range(found, TRIALS * 9 / 10, TRIALS);
}

static void one_sample_has_no_interval_and_no_verdict(void **state) {
    (void)state;
    const estimate once = estimate_of((const double[]){7}, 1);
    assert_near(once.value, 7, 0);
    assert_false(estimate_has_interval(once));
    assert_int_equal(estimate_verdict(estimate_ratio(once, estimate_of((const double[]){1, 2}, 2)), 1),
                     VERDICT_UNTESTED);
    assert_false(estimate_is_known(estimate_of((const double[]){1, 0}, 2)));
}

static void quantiles_are_within_their_stated_error(void **state) {
    (void)state;
    distribution *lengths = calloc(1, sizeof *lengths);
    assert_true(isnan(distribution_quantile(lengths, 0.5)));
    for (uint64_t i = 1; i <= 100000; i++) distribution_add(lengths, i * i);
    for (int percent = 1; percent < 100; percent++)
        assert_near(distribution_quantile(lengths, percent / 100.0) / pow(1000.0 * percent, 2), 1, 0.004);
    assert_near(distribution_quantile(lengths, 1), 1e10, 0);
    free(lengths);
}

static void the_fit_recovers_each_textbook_curve(void **state) {
    (void)state;
    cost_point in_place[4], copying[4];
    for (int i = 0; i < 4; i++) {
        const double live = 1e6, heap = (2.5 + i) * live;
        in_place[i] =
            (cost_point){heap, live, live / (heap - live), (3 * live + 0.25 * heap) / (heap - live)};
        copying[i] = (cost_point){heap, live, live / (heap / 2 - live), 2 * live / (heap / 2 - live)};
    }
    const cost_model sweeper = cost_model_fit(in_place, 4, true), copier = cost_model_fit(copying, 4, true);
    assert_int_equal(sweeper.shape, COST_IN_PLACE);
    assert_near(sweeper.ns_per_live_byte, 3, 1e-6);
    assert_near(sweeper.ns_per_heap_byte, 0.25, 1e-6);
    assert_int_equal(copier.shape, COST_SEMISPACE);
    assert_near(copier.ns_per_live_byte, 2, 1e-6);
    assert_int_equal(cost_model_fit(in_place, 2, false).shape, COST_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_t_matches_the_printed_tables),
        cmocka_unit_test(intervals_cover_a_known_mean),
        cmocka_unit_test(ratios_and_means_cover_theirs),
        cmocka_unit_test(equals_are_seldom_called_different_and_unequals_mostly),
        cmocka_unit_test(one_sample_has_no_interval_and_no_verdict),
        cmocka_unit_test(quantiles_are_within_their_stated_error),
        cmocka_unit_test(the_fit_recovers_each_textbook_curve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
