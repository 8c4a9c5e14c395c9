/* The parts of a search that decide what to measure. */
#include "bench/decide/search/effort.h"
#include "bench/decide/search/field.h"
#include "bench/decide/search/variants.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/tests/harness.h"

#define MIB (UINT64_C(1) << 20)

static void ladder_runs_from_the_budget_to_a_tight_heap(void **state) {
    (void)state;
    const ladder wide = ladder_below(256 * MIB, 4 * MIB, LADDER_MOST);
    assert_int_equal(wide.count, LADDER_MOST);
    assert_int_equal(wide.bytes[0], 256 * MIB);
    assert_in_range(wide.bytes[LADDER_MOST - 1], 6 * MIB, 7 * MIB);
    for (size_t i = 1; i < wide.count; i++) assert_true(wide.bytes[i] < wide.bytes[i - 1]);

    assert_int_equal(ladder_below(256 * MIB, 4 * MIB, 1).count, 1);
    assert_int_equal(ladder_below(7 * MIB, 4 * MIB, LADDER_MOST).count, 1);
    assert_int_equal(ladder_below(MIB, 4 * MIB, LADDER_MOST).count, 1);
    assert_int_equal(ladder_below(2 * MIB, 0, LADDER_MOST).bytes[2], MIB);
}

static void stretch_includes_the_peak_wherever_it_is(void **state) {
    (void)state;
    const uint64_t all = 100000000, peaks[] = {1, 1000, all / 3, all - 1000, all};
    for (size_t i = 0; i < sizeof peaks / sizeof *peaks; i++) {
        const replay_outline trace = {
            .allocations = all, .events = 3 * all, .allocated_bytes = 50 * all, .peak_allocation = peaks[i]};
        const stretch brief = effort_choose_stretch(&trace, 0), part = effort_choose_stretch(&trace, 1e11);
        assert_in_range(peaks[i], brief.skipped + 1, brief.last);
        assert_in_range(peaks[i], part.skipped + 1, part.last);
        assert_true(part.last <= all);
        assert_in_range(part.last - part.skipped, brief.last - brief.skipped + 1, all / 10);
        const stretch whole = effort_choose_stretch(&trace, 1e13);
        assert_int_equal(whole.skipped, 0);
        assert_int_equal(whole.last, all);
    }
}

static void variants_change_one_setting(void **state) {
    (void)state;
    if (!text_list_has(catalog_collector_names(), "generational")) skip();
    text_list coarse = variants_of("generational", 32 * MIB, 1, STRIDE_COARSE);
    assert_true(text_list_has(&coarse, "generational:nursery=1M"));
    assert_true(text_list_has(&coarse, "generational:remset=cards"));
    assert_false(text_list_has(&coarse, "generational:nursery=64M"));
    for (size_t i = 0; i < coarse.count; i++) assert_int_equal(variant_setting_count(coarse.items[i]), 1);
    text_list_free(&coarse);

    text_list fine = variants_of("generational:nursery=8M,remset=cards", 32 * MIB, 1, STRIDE_FINE);
    assert_true(text_list_has(&fine, "generational:nursery=4M,remset=cards"));
    assert_true(text_list_has(&fine, "generational:nursery=16M,remset=cards"));
    assert_true(text_list_has(&fine, "generational:nursery=8M"));
    text_list_free(&fine);

    assert_true(variants_are_kin("refcount:a=1", "refcount"));
    assert_false(variants_are_kin("refcount", "refcount-backup"));
}

static void workers_follow_the_cores(void **state) {
    (void)state;
    const gc_setting settings[] = {
        {.name = "workers", .kind = GC_SETTING_COUNT, .default_text = "2", .minimum = 1, .maximum = 8}, {0}};
    gc_collector made_up = {.name = "any", .abilities = {.parallel = true}, .settings = settings};
    const char *const expected[] = {[1] = "any:workers=1", [2] = "any", [9] = "any:workers=8", [10] = "any"};
    for (uint64_t cores = 1; cores <= 10; cores++) {
        made_up.abilities.parallel = cores < 10;
        char *named = variant_for_cores(&made_up, cores);
        if (expected[cores]) assert_string_equal(named, expected[cores]);
        free(named);
    }

    if (!text_list_has(catalog_collector_names(), "parallel-immix")) skip();
    text_list two = variants_of("parallel-immix", 32 * MIB, 2, STRIDE_COARSE);
    assert_true(text_list_has(&two, "parallel-immix:workers=1"));
    assert_false(text_list_has(&two, "parallel-immix:workers=4"));
    text_list_free(&two);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ladder_runs_from_the_budget_to_a_tight_heap),
        cmocka_unit_test(stretch_includes_the_peak_wherever_it_is),
        cmocka_unit_test(variants_change_one_setting),
        cmocka_unit_test(workers_follow_the_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
