/* What workload.h asks of every workload, tried on each one in the registry.
 *
 * usage: contract [PATTERN]     runs the tests whose "WORKLOAD/TEST" names match */
#include "workloads/synthetic/tests/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALL_DIVISOR = 512, TEXT_BYTES = 1024, MOST_REQUESTS = 200000 };

/* Settings that take other paths than the tiny ones do. */
static const struct {
    const char *workload, *settings;
} VARIANTS[] = {
    {"gcbench", "depth=4,array=1000,holes=1"},
    {"gcbench", "depth=5,array=0,stretch=0"},
    {"ring", "slots=50,messages=20,bytes=9"},
    {"ring", "slots=3,messages=12,bytes=40K"},
    {"lru", "live=4K,turnover=2,bytes=8"},
    {"lru", "live=4K,bytes=4K,turnover=100"},
    {"splay", "live=4K,turnover=3,payload=0"},
    {"splay", "live=4K,turnover=3,payload=7"},
    {"fragger", "live=4K,turnover=20,spare=2,linger=5"},
    {"dial", "live=12K,turnover=2,young=0,stores=0"},
    {"dial", "live=12K,turnover=2,young=1,halflife=1,stores=2.5"},
    {"dial", "live=64K,turnover=2,smallest=17,largest=9K"},
    {"vm", "entries=1,rounds=1"},
    {"weak", "live=16K,turnover=2,bytes=9"},
    {"handoff", "live=4K,turnover=1,bytes=1001"},
};

static const workload *subject_of(void **state) {
    const workload *subject = *state;
    if (gc_needs_frees() && !subject->gives_free_hints) skip();
    if (subject->needs_weak_objects && !gc_this_collector()->abilities.weak_objects) skip();
    return subject;
}

static void for_tiny_settings(const workload *subject, void (*test)(trial plan)) {
    test((trial){subject, subject->tiny_settings, .seed = 1});
    for (size_t i = 0; i < sizeof VARIANTS / sizeof *VARIANTS; i++)
        if (strcmp(VARIANTS[i].workload, subject->name) == 0)
            test((trial){subject, VARIANTS[i].settings, .seed = i + 2});
}

/* `text` must outlive the trial. */
static trial shrunk(const workload *subject, unsigned divisor, char text[TEXT_BYTES]) {
    const workload_input whole = trial_input(&(trial){subject});
    subject->shrink(&whole.settings, divisor, text, TEXT_BYTES);
    return (trial){subject, text};
}

static uint64_t peak_of(const trial *plan) {
    const workload_input input = trial_input(plan);
    return plan->workload->peak_live_bytes(&input);
}

/* Where frees are manual, the checked build stops at the use of a freed object, so no hint is early; and if
 * just the reachable objects are left, none is missing. Under plain counting the same shows no dead cycle. */
static void expect_right_under_stress(trial plan) {
    plan.check = true;
    plan.stress_interval = 1;
    const trial_result result = trial_expect_success(&plan);
    const gc_abilities can = gc_this_collector()->abilities;
    if (can.conservative || can.outside_budget) return;
    if (plan.workload->drops_cycles && can.counts_references && !can.reclaims_cycles)
        assert_true(result.held_at_end.objects > result.reachable_at_end.objects);
    else
        assert_int_equal(result.held_at_end.objects, result.reachable_at_end.objects);
}

static void right_under_stress(void **state) {
    const workload *subject = subject_of(state);
    expect_right_under_stress((trial){subject, subject->tiny_settings});
}

static void right_with_other_settings(void **state) {
    const workload *subject = subject_of(state);
    for_tiny_settings(subject, expect_right_under_stress);
    char text[TEXT_BYTES];
    expect_right_under_stress(shrunk(subject, 1U << 31, text));
}

static void expect_peak(trial plan) {
    const uint64_t stated = peak_of(&plan);
    plan.check = true;
    if (!plan.walk_interval_bytes) plan.walk_interval_bytes = 1;
    const uint64_t found = trial_expect_success(&plan).peak_reachable_bytes;
    if (stated * 100 < found * 98 || stated * 100 > found * 102)
        fail_msg("%s states a peak of %" PRIu64 ", and a walk finds %" PRIu64, plan.settings, stated, found);
}

static void peak_matches_a_walk(void **state) {
    const workload *subject = subject_of(state);
    for_tiny_settings(subject, expect_peak);
    char text[TEXT_BYTES];
    trial plan = shrunk(subject, SMALL_DIVISOR, text);
    plan.walk_interval_bytes = peak_of(&plan) / 100;
    expect_peak(plan);
}

static void expect_unwinding(trial plan) {
    const uint64_t allocations = trial_expect_success(&plan).allocated.objects;
    plan.heap = gc_heap_create(&(gc_options){.heap_bytes = TRIAL_HEAP_BYTES, .check = true}, NULL);
    /* The start of a run has the most kinds of allocation; later ones repeat. */
    for (uint64_t failing = 1; failing <= allocations; failing += 1 + failing / 200) {
        plan.failing_allocation = failing;
        const trial_result result = trial_run(&plan);
        assert_int_equal(result.outcome, WORKLOAD_OUT_OF_MEMORY);
        assert_int_equal(result.allocation_attempts, failing);
        assert_int_equal(result.endings, 0);
        assert_int_equal(gc_heap_reachable(plan.heap).objects, 0);
    }
    gc_heap_destroy(plan.heap);
}

static void out_of_memory_unwinds(void **state) {
    for_tiny_settings(subject_of(state), expect_unwinding);
}

static void same_work_in_any_heap(void **state) {
    char text[TEXT_BYTES];
    trial plan = shrunk(subject_of(state), SMALL_DIVISOR, text);
    plan.heap_bytes = 8 << 20;
    const trial_result roomy = trial_expect_success(&plan);
    plan.heap_bytes = TRIAL_HEAP_BYTES;
    plan.stress_interval = roomy.allocated.objects / 20;
    const trial_result tight = trial_expect_success(&plan);
    assert_true(tight.collections > roomy.collections);
    assert_int_equal(tight.allocated.objects, roomy.allocated.objects);
    assert_int_equal(tight.allocated.bytes, roomy.allocated.bytes);
    assert_int_equal(tight.stores, roomy.stores);
    assert_int_equal(tight.requests, roomy.requests);
}

/* Within a factor of two, as the work of the tree workloads is not linear in their size. */
static void expect_about(uint64_t actual, uint64_t expected) {
    assert_in_range(actual, expected / 2, expected * 2);
}

static void shrinks_evenly(void **state) {
    const workload *subject = subject_of(state);
    char whole_text[TEXT_BYTES], larger_text[TEXT_BYTES], smaller_text[TEXT_BYTES];
    const trial defaults = {subject}, whole = shrunk(subject, 1, whole_text);
    const workload_input given = trial_input(&defaults), written = trial_input(&whole);
    for (size_t i = 0; subject->settings[i].name; i++) {
        assert_non_null(strstr(whole_text, subject->settings[i].name));
        assert_string_equal(written.settings.values[i].text, given.settings.values[i].text);
    }

    trial larger = shrunk(subject, SMALL_DIVISOR / 4, larger_text);
    const trial smaller = shrunk(subject, SMALL_DIVISOR, smaller_text);
    larger.heap_bytes = (size_t)4 * TRIAL_HEAP_BYTES;
    expect_about(peak_of(&smaller) * SMALL_DIVISOR, peak_of(&whole));
    const trial_result result = trial_expect_success(&larger);
    expect_about(trial_expect_success(&smaller).allocated.bytes * 4, result.allocated.bytes);
    assert_in_range(result.requests * (SMALL_DIVISOR / 4), 1000, MOST_REQUESTS);
}

int main(int argc, char **argv) {
    static const struct CMUnitTest each_test[] = {
        cmocka_unit_test(right_under_stress),    cmocka_unit_test(right_with_other_settings),
        cmocka_unit_test(peak_matches_a_walk),   cmocka_unit_test(out_of_memory_unwinds),
        cmocka_unit_test(same_work_in_any_heap), cmocka_unit_test(shrinks_evenly),
    };
    enum { TESTS = sizeof each_test / sizeof *each_test };
    const char *pattern = argc > 1 ? argv[1] : "*";
    cmocka_set_test_filter(pattern);
    int failures = 0;
    bool any_ran = false;
    for (const workload *const *each = workload_registry; *each; each++) {
        workload subject = **each;
        struct CMUnitTest tests[TESTS];
        char names[TESTS][128];
        bool wanted = false;
        for (size_t i = 0; i < TESTS; i++) {
            snprintf(names[i], sizeof names[i], "%s/%s", subject.name, each_test[i].name);
            tests[i] = (struct CMUnitTest){names[i], each_test[i].test_func, .initial_state = &subject};
            wanted |= fnmatch(pattern, names[i], 0) == 0;
        }
        if (!wanted) continue;
        any_ran = true;
        failures += cmocka_run_group_tests_name(subject.name, tests, NULL, NULL);
    }
    if (!any_ran) fprintf(stderr, "no test matches '%s'; names have the form WORKLOAD/TEST\n", pattern);
    return failures > 0 || !any_ran;
}
