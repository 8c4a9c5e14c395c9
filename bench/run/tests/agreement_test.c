/* Every workload does the same work in every timed worker, at a size at which the heap fills many times. The
 * workloads' own tests do the like in the checked builds, under stress. */
#include "bench/record/machine.h"
#include "bench/run/launch/launch.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/tests/harness.h"

enum { MOST_LIVE_BYTES = 400 << 10, SPARE_BYTES = 16 << 20, HARNESS_BYTES = 10 << 20 };

static gc_error error;

/* Each collector, and again with each other value of a setting that selects a build. */
static text_list every_build(void) {
    text_list builds = {0};
    const text_list *names = catalog_collector_names();
    for (size_t i = 0; i < names->count; i++) {
        text_list_add(&builds, "%s", names->items[i]);
        const gc_collector *collector = catalog_collector(names->items[i], &error);
        assert_non_null(collector);
        for (const gc_setting *setting = collector->settings; setting->name; setting++) {
            char *choices = setting->selects_build ? text_copy(setting->choices) : NULL;
            for (char *rest = choices, *value; (value = strsep(&rest, "|"));)
                if (strcmp(value, setting->default_text) != 0)
                    text_list_add(&builds, "%s:%s=%s", collector->name, setting->name, value);
            free(choices);
        }
    }
    return builds;
}

static run_record run_on(const char *name, prepared_workload *workload) {
    collector_choice collector;
    assert_true(collector_choose(name, &collector, &error));
    run_request request = {.collector = &collector, .workload = workload, .heap.multiple = 5};
    run_record record;
    assert_true(launch_run(&request, &record, NULL, &error));
    /* A sanitizer's frames have gaps, and one stale word there keeps a whole chain of splay's dead nodes. */
    const bool keeps_garbage = (!record.abilities.reclaims_cycles && record.leaked_bytes > 0) ||
                               (record.abilities.conservative && !machine_build_is_optimized());
    if (record.status == RUN_OUT_OF_MEMORY && keeps_garbage) {
        record_free(&record);
        request.heap.multiple = 40;
        assert_true(launch_run(&request, &record, NULL, &error));
    }
    collector_choice_free(&collector);
    return record;
}

static void assert_same_work(const run_record *record, const run_record *first) {
    if (record->status != RUN_OK) fail_msg("%s: %s", record->collector, record->reason);
    assert_string_equal(record->checksum, first->checksum);
    assert_int_equal(record->allocated_objects, first->allocated_objects);
    assert_int_equal(record->allocated_bytes, first->allocated_bytes);
    assert_int_equal(record->requests, first->requests);
    if (record->abilities.outside_budget) return;
    if (record->peak_footprint_bytes != GC_NOT_MEASURED)
        assert_in_range(record->peak_footprint_bytes, 1, record->heap_bytes);
    /* A manual allocator touches an arena for each thread beforehand. */
    if (machine_build_is_optimized() && !(record->abilities.needs_frees && record->threads.mutators > 1))
        assert_in_range(record->peak_rss_bytes, 1, record->heap_bytes + SPARE_BYTES + HARNESS_BYTES);
}

static void all_collectors_agree(void **state) {
    workload_choice choice;
    prepared_workload full, small;
    assert_true(workload_choose(*state, &choice, &error));
    assert_true(workload_prepare(&choice, 3, &full, &error));
    unsigned divisor = 1;
    while (full.peak_live_bytes / divisor > MOST_LIVE_BYTES) divisor *= 2;
    assert_true(workload_prepare_reduced(&full, divisor, &small, &error));

    text_list builds = every_build();
    run_record first = record_empty();
    for (size_t i = 0; i < builds.count; i++) {
        run_record record = run_on(builds.items[i], &small);
        if ((record.abilities.needs_frees && !choice.gives_free_hints) ||
            (!record.abilities.several_mutators && record.threads.mutators > 1) ||
            (!record.abilities.weak_objects && text_same(choice.name, "weak"))) {
            assert_int_equal(record.status, RUN_UNSUPPORTED);
        } else {
            if (!first.checksum) first = record_copy(&record);
            assert_same_work(&record, &first);
        }
        record_free(&record);
    }
    record_free(&first);
    text_list_free(&builds);
    prepared_workload_free(&small);
    prepared_workload_free(&full);
    workload_choice_free(&choice);
}

int main(void) {
    const text_list *names = catalog_workload_names(&error);
    if (!names) return fprintf(stderr, "%s\n", error.message), 1;
    struct CMUnitTest *tests = calloc(names->count, sizeof *tests);
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (!catalog_find_workload(names->items[i], &error)->scheme_path)
            tests[count++] =
                (struct CMUnitTest){names->items[i], all_collectors_agree, .initial_state = names->items[i]};
    const int failures = _cmocka_run_group_tests("agreement", tests, count, NULL, NULL);
    free(tests);
    return failures;
}
