#include "bench/analysis/math/utilisation.h"
#include "bench/analysis/tests/near.h"
#include "workloads/random.h"

enum { LONGEST_RUN = 160, TRIALS = 1500 };

/* Some pauses touch each other or an end of the run, and some have no length. */
static pause_spans random_pauses(random_state *random, span *spans) {
    pause_spans run = {spans, 0, 1 + (int64_t)random_below(random, LONGEST_RUN)};
    const uint64_t longest_gap = 1 + random_below(random, 30), longest_pause = 2 + random_below(random, 20);
    for (int64_t now = 0; run.count < LONGEST_RUN; run.count++) {
        const int64_t start = now + (int64_t)random_below(random, longest_gap);
        now = start + (int64_t)random_below(random, longest_pause);
        if (now > run.total_ns) break;
        spans[run.count] = (span){start, now};
    }
    return run;
}

/* Tries every window, nanosecond by nanosecond. */
static void mmu_and_bmu_agree_with_brute_force(void **state) {
    (void)state;
    random_state random = random_seeded(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        span spans[LONGEST_RUN];
        const pause_spans run = random_pauses(&random, spans);
        int paused_before[LONGEST_RUN + 1] = {0};
        for (int64_t now = 0; now < run.total_ns; now++) {
            bool paused = false;
            for (size_t i = 0; i < run.count; i++)
                paused |= spans[i].start_ns <= now && now < spans[i].end_ns;
            paused_before[now + 1] = paused_before[now] + paused;
        }
        double bounded = 1;
        for (int64_t window = run.total_ns; window > 0; window--) {
            double least = 1;
            for (int64_t start = 0; start + window <= run.total_ns; start++)
                least =
                    fmin(least, 1 - (paused_before[start + window] - paused_before[start]) / (double)window);
            bounded = fmin(bounded, least);
            assert_near(minimum_utilisation(run, window), least, 1e-12);
            assert_near(bounded_utilisation(run, window), bounded, 1e-12);
        }
        assert_true(isnan(minimum_utilisation(run, run.total_ns + 1)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(mmu_and_bmu_agree_with_brute_force)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
