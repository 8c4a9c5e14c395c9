/* The way from hardware counters to a record, with software events standing in for cache misses. */
#include "bench/run/launch/launch.h"
#include "bench/run/misses/events.h"
#include "bench/run/misses/miss_loop.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/tests/harness.h"

static gc_error error;

static const cache_event CLOCK = {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
                         OTHER_CLOCK = {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
                         STUCK = {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ};

static int need_perf_events(void **state) {
    event_set probe = {0};
    *state = event_set_add_named(&probe, "task-clock", &error) ? &error : NULL;
    event_set_free(&probe);
    return 0;
}

static run_record count_with(event_set *events) {
    collector_choice collector;
    workload_choice choice;
    prepared_workload workload;
    assert_true(collector_choose("semispace", &collector, &error));
    assert_true(workload_choose("binary-trees:depth=11", &choice, &error));
    assert_true(workload_prepare(&choice, DEFAULT_SEED, &workload, &error));
    const cache_plan plan = {.source = CACHE_HARDWARE, .needs_counters_pass = true, .events = events};
    const run_request request = {&collector, &workload, {.multiple = 3}, PASS_COUNTERS, .cache = &plan};
    run_record record;
    assert_true(launch_run(&request, &record, NULL, &error));
    prepared_workload_free(&workload);
    workload_choice_free(&choice);
    collector_choice_free(&collector);
    return record;
}

static void counts_are_split_between_program_and_collector(void **state) {
    if (!*state || !text_list_has(catalog_collector_names(), "semispace")) skip();
    /* The last level's event for writes does not count, so it falls back on the one for both. */
    const processor_family names = {
        .name = "a stand-in", .l1d = {CLOCK, OTHER_CLOCK, CLOCK}, .last_level = {CLOCK, STUCK, OTHER_CLOCK}};
    event_set events = {0};
    assert_true(event_set_add_cache(&events, &names, &error));
    assert_true(event_set_add_named(&events, "major-faults", &error));
    run_record record = count_with(&events);
    assert_int_equal(record.status, RUN_OK);
    assert_int_equal(record.cpu_ns, GC_NOT_MEASURED);
    assert_int_equal(record.cache.source, CACHE_HARDWARE);
    assert_string_equal(record.cache.events, "task-clock,cpu-clock,cpu-clock");
    assert_null(record.cache.reason);
    const cache_misses sides[] = {record.cache.mutator, record.cache.collector};
    for (const cache_misses *side = sides; side < sides + 2; side++) {
        assert_in_range(side->l1d_read_misses, 1, GC_NOT_MEASURED - 1);
        assert_int_equal(side->l1d_misses, side->l1d_read_misses + side->l1d_write_misses);
        assert_in_range(side->last_level_misses, 1, GC_NOT_MEASURED - 1);
        assert_int_equal(side->last_level_write_misses, GC_NOT_MEASURED);
    }
    assert_int_equal(record.event_count, 1);
    assert_in_range(record.events[0].mutator, 0, record.page_faults);
    record_free(&record);

    record = record_empty();
    event_set_fill_record(&events, &(region_totals){.counters_shared = true}, &record);
    assert_int_equal(record.cache.source, CACHE_UNAVAILABLE);
    assert_int_equal(record.events[0].mutator, GC_NOT_MEASURED);
    record_free(&record);
    event_set_free(&events);
}

static void a_counter_that_stays_at_zero_is_no_source(void **state) {
    if (!*state) skip();
    const level_events stuck = {STUCK, STUCK, STUCK};
    event_set events = {0};
    assert_false(event_set_add_cache(&events, &(processor_family){"a stand-in", NULL, stuck, stuck}, &error));
    assert_has_text(error.message, "cannot count major-faults: the counter stays at or near 0");
    event_set_free(&events);
}

static void reads_alone_never_pass_for_all_misses(void **state) {
    if (!*state) skip();
    const processor_family family = {.name = "a stand-in", .last_level.reads = CLOCK};
    event_set events = {0};
    assert_true(event_set_add_cache(&events, &family, &error));
    run_record record = record_empty();
    event_set_fill_record(&events, &(region_totals){.mutator = {{7}}}, &record);
    assert_int_equal(record.cache.mutator.last_level_read_misses, 7);
    assert_int_equal(record.cache.mutator.last_level_misses, GC_NOT_MEASURED);
    assert_int_equal(record.cache.mutator.l1d_misses, GC_NOT_MEASURED);
    assert_string_equal(record.cache.reason, "no L1D misses (no event counts them all on a stand-in); "
                                             "last-level misses are those of reads only");
    record_free(&record);
    event_set_free(&events);

    /* Nor do they where the event for writes exists and fails. */
    assert_false(
        event_set_add_cache(&events, &(processor_family){"a stand-in", .l1d = {CLOCK, STUCK}}, &error));
    event_set_free(&events);
}

static void the_loop_spreads_over_twice_the_cache(void **state) {
    (void)state;
    enum { CACHE_BYTES = 70 << 20 };
    miss_loop loop;
    assert_true(miss_loop_open(&loop, CACHE_BYTES));
    miss_loop_run(&loop);
    size_t written[2] = {0};
    for (size_t at = 0; at < loop.bytes; at += MISS_LOOP_LINE_BYTES)
        written[at >= CACHE_BYTES] += (size_t)loop.memory[at];
    assert_in_range(written[0], MISS_LOOP_ACCESSES * 45 / 100, MISS_LOOP_ACCESSES * 55 / 100);
    assert_in_range(written[1], MISS_LOOP_ACCESSES * 45 / 100, MISS_LOOP_ACCESSES * 55 / 100);
    miss_loop_close(&loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_split_between_program_and_collector),
        cmocka_unit_test(a_counter_that_stays_at_zero_is_no_source),
        cmocka_unit_test(reads_alone_never_pass_for_all_misses),
        cmocka_unit_test(the_loop_spreads_over_twice_the_cache),
    };
    return cmocka_run_group_tests(tests, need_perf_events, NULL);
}
