/* That each workload has the trait that it exists for. A test runs on the collector that begins its name. */
#include "workloads/synthetic/lru.h"
#include "workloads/synthetic/tests/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static workload_outcome outcome_at(const char *name, const char *settings, double heap_multiple) {
    trial plan = {workload_named(name), settings};
    const workload_input input = trial_input(&plan);
    plan.heap_bytes = (size_t)(heap_multiple * (double)plan.workload->peak_live_bytes(&input));
    return trial_run(&plan).outcome;
}

static void semispace_live_workloads_turn_over_ten_times(void **state) {
    (void)state;
    static const char *const names[] = {"lru", "cycles", "splay", "graph", "fragger", "dial"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const workload *subject = workload_named(names[i]);
        const workload_input defaults = trial_input(&(trial){subject});
        assert_in_range(subject->peak_live_bytes(&defaults), 32 << 20, 33 << 20);
        assert_in_range(trial_expect_success(&(trial){subject, "live=128K"}).allocated.bytes,
                        10 * (128 << 10), 13 * (128 << 10));
    }
}

static void semispace_gcbench_holes_are_geometric(void **state) {
    (void)state;
    trial plan = {workload_named("gcbench"), "depth=8,array=0"};
    const gc_census solid = trial_expect_success(&plan).allocated;
    plan.settings = "depth=8,array=0,holes=1";
    const gc_census holed = trial_expect_success(&plan).allocated;
    const uint64_t holes = holed.objects - solid.objects;
    /* A draw for each top-down node and half the bottom-up ones; 85% make a hole, of 8 + 8 / 0.15 bytes. */
    assert_in_range(100 * holes / solid.objects, 55, 68);
    assert_in_range((holed.bytes - solid.bytes) / holes, 52, 70);
}

static void semispace_lru_keys_follow_zipf(void **state) {
    (void)state;
    enum { KEYS = 100, DRAWS = 500000 };
    const lru_plan plan = {.keys = KEYS};
    double seen[KEYS + 1] = {0}, harmonic = 0;
    random_state random = random_seeded(1);
    int updates = 0;
    for (int i = 0; i < DRAWS; i++) {
        const lru_access access = lru_next_access(&plan, &random);
        seen[access.key]++;
        updates += access.updates;
    }
    assert_in_range(updates, DRAWS / 4 - DRAWS / 200, DRAWS / 4 + DRAWS / 200);
    for (int key = 1; key <= KEYS; key++) harmonic += 1.0 / key;
    for (int key = 1; key <= KEYS; key++) {
        const double expected = DRAWS / harmonic / key;
        assert_true(fabs(seen[key] - expected) < 4 * sqrt(expected));
    }
}

/* Objects of 56 bytes are 64 with a header, so the half-life below is 1024 allocations. */
enum { HALF_LIFE = 1024, HALF_LIVES = 4, TABLE_OBJECTS = 8192 };

static struct { uint64_t young, outlived[HALF_LIVES]; } deaths;

static void note_death(gc_mutator *mutator, gc_value object, uint64_t allocations) {
    const uint64_t birth = *(const uint64_t *)gc_data(mutator, object, 1) - stamp_first(0);
    const uint64_t age = allocations - 2 - birth; /* the table and the object itself */
    if (birth < TABLE_OBJECTS) return;
    if (age == 0) deaths.young++;
    for (uint64_t lives = 0; lives < HALF_LIVES; lives++) deaths.outlived[lives] += age > lives * HALF_LIFE;
}

static void expect_decay(const char *settings, uint64_t fewest_young_permille, uint64_t most_young_permille) {
    memset(&deaths, 0, sizeof deaths);
    trial_expect_success(&(trial){workload_named("dial"), settings, .watch_free = note_death});
    assert_in_range(1000 * deaths.young / (deaths.young + deaths.outlived[0]), fewest_young_permille,
                    most_young_permille);
    for (int lives = 1; lives < HALF_LIVES; lives++)
        assert_in_range(1000 * deaths.outlived[lives] / deaths.outlived[lives - 1], 480, 520);
}

static void semispace_dial_lifetimes_are_exponential(void **state) {
    (void)state;
    expect_decay("live=576K,smallest=56,largest=56,young=0.25,halflife=64K", 240, 260);
    /* All is pool: 1024 / ln 2 objects, each with its slot. Swaps must leave lifetimes alone. */
    expect_decay("live=104K,turnover=100,smallest=56,largest=56,young=0,stores=3", 0, 0);
}

static void semispace_dial_stores_at_the_rate_set(void **state) {
    (void)state;
    trial plan = {workload_named("dial"), "live=72K,turnover=7,smallest=56,largest=56,young=1,stores=0"};
    enum { MEMBERS = 72 * 1024 / 72, STEPS = 7 * 72 * 1024 / 56 };
    assert_int_equal(trial_expect_success(&plan).stores, MEMBERS);
    plan.settings = "live=72K,turnover=7,smallest=56,largest=56,young=1,stores=2.5";
    assert_int_equal(trial_expect_success(&plan).stores, MEMBERS + STEPS * 5 / 2);
}

static void semispace_dial_turns_over_with_a_pool_of_one(void **state) {
    (void)state;
    const trial plan = {workload_named("dial"), "live=64K,young=0,halflife=1"};
    assert_in_range(trial_expect_success(&plan).allocated.bytes, 10 * (64 << 10), 12 * (64 << 10));
}

static void semispace_dial_refuses_settings_at_odds(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"smallest=256", "smallest=256 is more than largest=128"},
        {"young=0,halflife=32M", "keeps 47275K alive, more than live=32M"},
    };
    const workload *dial = workload_named("dial");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gc_settings settings;
        gc_error error;
        assert_true(gc_settings_parse(dial->settings, "dial", cases[i][0], &settings, &error));
        assert_false(dial->accepts(&settings, &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void refcount_runs_out_on_cycles_alone(void **state) {
    (void)state;
    assert_int_equal(outcome_at("cycles", "live=512K", 6), WORKLOAD_OUT_OF_MEMORY);
    assert_int_equal(outcome_at("cycles", "live=512K", 16), WORKLOAD_OK);
    assert_int_equal(outcome_at("vm", "entries=8000,rounds=300", 3), WORKLOAD_OK);
}

static void marksweep_is_fragmented_by_fragger(void **state) {
    (void)state;
    assert_int_equal(outcome_at("fragger", "live=4M,turnover=4,spare=2", 1.25), WORKLOAD_OUT_OF_MEMORY);
    assert_int_equal(outcome_at("fragger", "live=4M,turnover=4,spare=2", 2), WORKLOAD_OK);
}

static void markcompact_is_not_fragmented_by_fragger(void **state) {
    (void)state;
    assert_int_equal(outcome_at("fragger", "live=4M,turnover=4,spare=2", 1.25), WORKLOAD_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(semispace_live_workloads_turn_over_ten_times),
        cmocka_unit_test(semispace_gcbench_holes_are_geometric),
        cmocka_unit_test(semispace_lru_keys_follow_zipf),
        cmocka_unit_test(semispace_dial_lifetimes_are_exponential),
        cmocka_unit_test(semispace_dial_stores_at_the_rate_set),
        cmocka_unit_test(semispace_dial_turns_over_with_a_pool_of_one),
        cmocka_unit_test(semispace_dial_refuses_settings_at_odds),
        cmocka_unit_test(refcount_runs_out_on_cycles_alone),
        cmocka_unit_test(marksweep_is_fragmented_by_fragger),
        cmocka_unit_test(markcompact_is_not_fragmented_by_fragger),
    };
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s_*", gc_this_collector()->name);
    cmocka_set_test_filter(pattern);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
