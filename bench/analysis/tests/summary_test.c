/* Records and side files with known contents, through summary_load. */
#include "bench/analysis/summary.h"
#include "bench/analysis/tests/near.h"
#include "bench/record/timeline.h"

enum { HEAP = 3 << 20, US = 1000, REQUESTS = 10 };

static const char *folder;
static summary results;

static int make_folder(void **state) {
    const int outcome = make_test_folder(state);
    folder = *state;
    return outcome;
}

static int remove_folder(void **state) {
    summary_free(&results);
    return remove_test_folder(state);
}

static run_record timed_run(const char *collector, uint64_t repeat, uint64_t total_ns, uint64_t paused_ns) {
    run_record run = record_empty();
    run.collector = text_copy(collector);
    run.workload = text_copy("work");
    run.repeat = repeat;
    run.heap_bytes = HEAP;
    run.heap_multiple = 3;
    run.cpu_ns = run.wall_ns = total_ns;
    run.pause_total_ns = paused_ns;
    return run;
}

static void append(run_record run) {
    assert_true(runs_file_append(folder, &run, NULL));
    record_free(&run);
}

static void load(void) {
    assert_true(summary_load((const char *const[]){folder}, 1, &results, NULL));
}

static const summary_cell *cell_of(const char *collector) {
    return summary_find_cell(summary_find_series(results.workloads, collector), HEAP);
}

static bool warns_of(const char *words) {
    for (size_t i = 0; i < results.warnings.count; i++)
        if (strstr(results.warnings.items[i], words)) return true;
    return false;
}

/* Cai and others, arXiv 2112.07880. */
static void overhead_gives_the_papers_example(void **state) {
    (void)state;
    append(timed_run("a", 0, 108330, 4460));
    append(timed_run("b", 0, 108120, 2750));
    append(timed_run("c", 0, 218720, 30));
    load();
    assert_near(results.workloads->base_ns.value, 103870, 0);
    assert_near(cell_of("a")->overhead.value, 1.043, 0.0005);
    assert_near(cell_of("b")->overhead.value, 1.041, 0.0005);
    assert_near(cell_of("c")->overhead.value, 2.106, 0.0005);
}

/* Rounds come in pairs, one 25% slower than the typical time and one 20% faster. */
static void append_noisy_rounds(const char *collector, uint64_t rounds, uint64_t typical_ns) {
    for (uint64_t i = 0; i < rounds; i++)
        append(timed_run(collector, i, i % 2 ? typical_ns * 5 / 4 : typical_ns * 4 / 5, 0));
}

static void few_rounds_give_the_base_only_by_more_than_luck(void **state) {
    (void)state;
    append_noisy_rounds("many", 40, 1000);
    append_noisy_rounds("lucky", 4, 900);
    load();
    assert_near(results.workloads->base_ns.value, 1000, 1e-6);
    summary_free(&results);
    append_noisy_rounds("faster", 4, 700);
    load();
    assert_near(results.workloads->base_ns.value, 700, 1e-6);
}

/* Ten requests of 100 us, with a pause inside the second and another inside the sixth. */
static void append_paused_run(uint64_t repeat, uint64_t first_us, uint64_t second_us, gc_cause second_cause) {
    timeline_pause pauses[] = {
        {.start_ns = 150 * US, .length_ns = first_us * US, .cause = GC_CAUSE_MINOR},
        {.start_ns = (550 + first_us) * US, .length_ns = second_us * US, .cause = second_cause},
    };
    uint64_t ends[REQUESTS];
    for (uint64_t i = 0; i < REQUESTS; i++)
        ends[i] = (100 * (i + 1) + (i >= 1 ? first_us : 0) + (i >= 5 ? second_us : 0)) * US;
    const timeline line = {ends[REQUESTS - 1], pauses, 2, ends, REQUESTS};
    run_record run = timed_run("a", repeat, line.wall_ns, (first_us + second_us) * US);
    run.requests = REQUESTS;
    run.pauses.count = 2;
    run.pauses.max_ns = (first_us > second_us ? first_us : second_us) * US;
    run.pauses.file = text_format("%d" TIMELINE_SUFFIX, (int)repeat);
    char *path = text_format("%s/%s", folder, run.pauses.file);
    assert_true(timeline_write(&line, path, NULL));
    free(path);
    append(run);
}

static void filtering_takes_each_pause_at_its_shortest(void **state) {
    (void)state;
    append_paused_run(0, 9000, 400, GC_CAUSE_FULL);
    append_paused_run(1, 50, 7000, GC_CAUSE_FULL);
    load();
    const summary_cell *cell = cell_of("a");
    assert_near(cell->max_pause_ns, 9000 * US, 0);
    assert_near(cell->filtered_max_pause_ns, 400 * US, 0);
    assert_near(cell->filtered.served_ns[QUANTILE_MAX], 500 * US, 0);
    assert_near(cell->filtered.longest_unpaused_ns, 100 * US, 0);
    assert_near(cell->filtered.mmu[WINDOW_1MS], 0.55, 1e-9);
    assert_near(cell->filtered.causes[GC_CAUSE_MINOR].max_ns, 50 * US, 0);
}

static void repeats_that_differ_are_not_filtered(void **state) {
    (void)state;
    append_paused_run(0, 9000, 400, GC_CAUSE_FULL);
    append_paused_run(1, 50, 7000, GC_CAUSE_MINOR);
    load();
    assert_true(isnan(cell_of("a")->filtered_max_pause_ns));
    assert_near(summary_cell_longest_pause(cell_of("a")), 9000 * US, 0);
}

/* Arrivals are 250 us apart. The second request ends at 1150, and the queue then shortens by 150 a request:
 * latencies are 100, 900, 750, 600, 450, 500, 350, 200, 100 and 100. */
static void requests_queue_behind_a_pause(void **state) {
    (void)state;
    append_paused_run(0, 800, 200, GC_CAUSE_FULL);
    load();
    const timeline_figures *figures = &cell_of("a")->raw;
    assert_near(results.workloads->arrival_period_ns, 250 * US, 0);
    assert_near(figures->served_ns[QUANTILE_P50], 100 * US, 400);
    assert_near(figures->served_ns[QUANTILE_P90], 300 * US, 1200);
    assert_near(figures->queued_ns[QUANTILE_P50], 350 * US, 1400);
    assert_near(figures->queued_ns[QUANTILE_P90], 750 * US, 3000);
    assert_near(figures->queued_ns[QUANTILE_MAX], 900 * US, 0);
}

static void a_busy_machine_does_not_slow_arrivals(void **state) {
    (void)state;
    run_record run = timed_run("a", 0, 8000, 10);
    run.wall_ns = 50000;
    run.requests = 10;
    append(run);
    load();
    assert_near(results.workloads->arrival_period_ns, 1000, 0);
}

static void a_missing_side_file_costs_only_its_figures(void **state) {
    (void)state;
    run_record run = timed_run("a", 0, 1000, 10);
    run.pauses.file = text_copy("gone" TIMELINE_SUFFIX);
    append(run);
    load();
    assert_true(summary_cell_is_timed(cell_of("a")));
    assert_false(cell_of("a")->raw.known);
    assert_true(warns_of("gone" TIMELINE_SUFFIX));
}

static void one_failed_repeat_fails_its_cell(void **state) {
    (void)state;
    append(timed_run("a", 0, 1000, 10));
    run_record crashed = timed_run("a", 1, GC_NOT_MEASURED, GC_NOT_MEASURED);
    crashed.status = RUN_CRASHED;
    append(crashed);
    load();
    assert_int_equal(cell_of("a")->status, RUN_CRASHED);
    assert_false(estimate_is_known(cell_of("a")->cpu_ns));
}

static void wide_intervals_bring_a_warning(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 3; i++) append(timed_run("a", i, 1000 + i, 10));
    load();
    assert_false(warns_of("too noisy"));
    summary_free(&results);
    append(timed_run("a", 3, 1500, 10));
    load();
    assert_true(warns_of("too noisy"));
}

static void drift_cancels_out_of_a_ratio(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 4; i++) {
        append(timed_run("jemalloc", i, 1000 * (i + 1), 0));
        if (i < 3) append(timed_run("a", i, 1100 * (i + 1) + i, 10));
        append(timed_run("apart", 10 + i, 1100 * (i + 1), 10));
    }
    load();
    assert_near(cell_of("a")->cpu_ratio.low, 1.1, 0.002);
    assert_near(cell_of("a")->cpu_ratio.high, 1.1, 0.002);
    assert_near(cell_of("jemalloc")->cpu_ratio.high, 1, 0);
    assert_near(cell_of("apart")->cpu_ratio.value, 1.1, 1e-9);
    assert_int_equal(estimate_verdict(cell_of("apart")->cpu_ratio, 1), VERDICT_WITHIN_NOISE);
}

/* The machine's speed doubles after three rounds and again after six. Each cell's own cost is constant. */
static void append_rounds(const char *collector, uint64_t heap_bytes, uint64_t rounds, uint64_t cost_ns) {
    for (uint64_t i = 0; i < rounds; i++) {
        const uint64_t total_ns = cost_ns * 2 >> i / 3;
        run_record run = timed_run(collector, i, total_ns, total_ns / 10);
        run.heap_bytes = heap_bytes;
        run.requests = 1000;
        append(run);
    }
}

static void drift_leaves_no_step_between_cells_with_more_and_fewer_rounds(void **state) {
    (void)state;
    append_rounds("jemalloc", HEAP, 9, 1000);
    append_rounds("a", HEAP, 6, 2000);
    append_rounds("a", 2 * HEAP, 3, 1800);
    append_rounds("b", HEAP, 3, 900);
    load();
    const summary_cell *larger = summary_find_cell(summary_find_series(results.workloads, "a"), 2 * HEAP);
    assert_near(cell_of("jemalloc")->cpu_ns.value, 1000, 1e-6);
    assert_near(cell_of("a")->cpu_ns.value, 2000, 1e-6);
    assert_near(larger->cpu_ns.value, 1800, 1e-6);
    assert_near(larger->wall_ns.value, 1800, 1e-6);
    assert_near(larger->pause_total_ns.value, 180, 1e-6);
    assert_near(larger->requests_per_s.value, 1000 / 1800e-9, 1);
    assert_near(larger->overhead.value / cell_of("a")->overhead.value, 0.9, 1e-9);
    assert_ptr_equal(summary_fastest(results.workloads), cell_of("b"));
    /* An archive's queued latency holds for one period only, which therefore follows the times as measured.
     */
    assert_near(results.workloads->arrival_period_ns, round(2000 * sqrt(2) / 1000 / 0.8), 0);
}

static void append_at(const char *collector, uint64_t heap_bytes, uint64_t total_ns, run_status status) {
    run_record run = timed_run(collector, 0, total_ns, 0);
    run.heap_bytes = heap_bytes;
    run.status = status;
    append(run);
}

static void a_baseline_that_does_not_fit_stands_at_its_next_heap(void **state) {
    (void)state;
    append_at("a", HEAP, 3000, RUN_OK);
    append_at("b", HEAP, 6000, RUN_OK);
    append_at("jemalloc", HEAP, GC_NOT_MEASURED, RUN_OUT_OF_MEMORY);
    load();
    assert_near(cell_of("b")->cpu_ratio.value, 2, 1e-9);
    assert_false(estimate_is_known(cell_of("jemalloc")->cpu_ratio));
    summary_free(&results);
    append_at("jemalloc", HEAP - 1, 100, RUN_OK);
    append_at("jemalloc", HEAP + 1, 1000, RUN_OK);
    append_at("jemalloc", HEAP + 2, 2000, RUN_OK);
    load();
    assert_near(cell_of("b")->cpu_ratio.value, 6, 1e-9);
}

static void one_interruption_does_not_widen_the_longest_pause(void **state) {
    (void)state;
    const uint64_t lengths_us[] = {408, 9000, 400, 404};
    for (uint64_t i = 0; i < 4; i++) append_paused_run(i, 50, lengths_us[i], GC_CAUSE_FULL);
    load();
    const estimate pause = cell_of("a")->filtered_max_pause;
    assert_near(pause.value, 400 * US, 0);
    assert_near(pause.high, 400 * US * exp(4.303 * 0.8 * (log(1.01) + log(1.02)) / 2), 10);
}

static void unlike_cores_are_kept_apart_and_a_shared_one_is_told(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 3; i++) {
        run_record run = timed_run("a", i, 1000, 10);
        run.processor.kind = text_copy((const char *const[]){"big", NULL, "small"}[i]);
        run.processor.shared_core = i == 2;
        append(run);
    }
    load();
    assert_int_equal(results.workload_count, 2);
    assert_int_equal(cell_of("a")->repeat_count, 2);
    assert_true(warns_of("shared a core with another run of gclab on work (core 2),"));
}

static void misses_of_other_events_are_left_out(void **state) {
    (void)state;
    static const char *const collectors[] = {"a", "b", "c"}, *const events[] = {"L1", "L2", "L1"};
    for (size_t i = 0; i < 3; i++) {
        run_record run = timed_run(collectors[i], 0, 1000, 10);
        run.cache.source = CACHE_HARDWARE;
        run.cache.events = text_copy(events[i]);
        append(run);
    }
    load();
    assert_null(summary_find_series(results.workloads, "b")->cache);
    assert_non_null(summary_find_series(results.workloads, "c")->cache);
    assert_true(warns_of("different cache events"));
}

/* In 10 ms, the first thread is paused from 1 to 3 ms. The second starts at 2 ms, and is paused from 2.5 to
 * 3.5 ms and from 5 to 6.5. */
static void append_run_of_two_threads(uint64_t repeat, uint64_t processors) {
    timeline_pause pauses[] = {{.start_ns = 1000 * US, .length_ns = 2000 * US},
                               {.start_ns = 2500 * US, .length_ns = 1000 * US, .thread = 1},
                               {.start_ns = 5000 * US, .length_ns = 1500 * US, .thread = 1}};
    uint64_t ends[] = {4000 * US, 4500 * US, 7000 * US};
    timeline_thread threads[] = {{0, 10000 * US, 0, 1, 0, 1}, {2000 * US, 8000 * US, 1, 2, 1, 2}};
    const timeline line = {10000 * US, pauses, 3, ends, 3, threads, 2};
    run_record run = timed_run("a", repeat, 10000 * US + repeat, 4000 * US);
    run.threads.mutators = 2;
    run.processor.count = processors;
    run.processor.too_few = processors < 2;
    run.pauses = (pause_summary){.count = 3, .max_ns = 2000 * US, .file = text_format("%d", (int)repeat)};
    char *path = text_format("%s/%s", folder, run.pauses.file);
    assert_true(timeline_write(&line, path, NULL));
    free(path);
    append(run);
}

static void each_thread_has_figures_of_its_own_and_none_is_filtered(void **state) {
    (void)state;
    append_run_of_two_threads(0, 2);
    append_run_of_two_threads(1, 1);
    load();
    const summary_cell *cell = cell_of("a");
    assert_true(cell->work_varies && summary_cell_pause_is_raw(cell) && !cell->filtered.known);
    assert_int_equal(cell->each_thread_count, 2);
    assert_near(cell->each_thread[0].mmu[WINDOW_10MS], 0.8, 1e-9);
    assert_near(cell->each_thread[1].mmu[WINDOW_10MS], 0.75, 1e-9);
    assert_near(cell->raw.mmu[WINDOW_10MS], 0.75, 1e-9);
    assert_near(cell->raw.mmu[WINDOW_2MS], 0, 1e-9);
    assert_near(cell->each_thread[0].served_ns[QUANTILE_MAX], 4000 * US, 0);
    assert_near(cell->each_thread[1].served_ns[QUANTILE_MAX], 2500 * US, 0);
    assert_near(cell->each_thread[1].longest_unpaused_ns, 1500 * US, 0);
    assert_int_equal(cell->processors, 1);
    assert_true(warns_of("fewer cores than threads") && warns_of("different numbers of processors"));
}

static void a_collectors_own_threads_are_overhead(void **state) {
    (void)state;
    run_record run = timed_run("a", 0, 1000, 100);
    run.cpu_ns = 1500;
    run.threads.collector = 1;
    run.threads.collector_cpu_ns = 700;
    append(run);
    load();
    assert_near(cell_of("a")->overhead.value, 1500.0 / 800, 1e-9);
    assert_true(cell_of("a")->work_varies);
}

static void one_thread_is_what_older_records_had(void **state) {
    (void)state;
    for (int threads = 0; threads < 3; threads++) {
        run_record run = timed_run("a", (uint64_t)threads, 1000, 100);
        run.workload_settings = json_pack("{si}", "depth", 4);
        if (threads) json_object_set_new(run.workload_settings, "threads", json_integer(threads));
        append(run);
    }
    load();
    assert_int_equal(results.workload_count, 2);
    assert_int_equal(cell_of("a")->repeat_count, 2);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(overhead_gives_the_papers_example),
        IN_FOLDER(few_rounds_give_the_base_only_by_more_than_luck),
        IN_FOLDER(filtering_takes_each_pause_at_its_shortest),
        IN_FOLDER(repeats_that_differ_are_not_filtered),
        IN_FOLDER(requests_queue_behind_a_pause),
        IN_FOLDER(a_busy_machine_does_not_slow_arrivals),
        IN_FOLDER(a_missing_side_file_costs_only_its_figures),
        IN_FOLDER(one_failed_repeat_fails_its_cell),
        IN_FOLDER(wide_intervals_bring_a_warning),
        IN_FOLDER(unlike_cores_are_kept_apart_and_a_shared_one_is_told),
        IN_FOLDER(misses_of_other_events_are_left_out),
        IN_FOLDER(drift_cancels_out_of_a_ratio),
        IN_FOLDER(drift_leaves_no_step_between_cells_with_more_and_fewer_rounds),
        IN_FOLDER(a_baseline_that_does_not_fit_stands_at_its_next_heap),
        IN_FOLDER(one_interruption_does_not_widen_the_longest_pause),
        IN_FOLDER(each_thread_has_figures_of_its_own_and_none_is_filtered),
        IN_FOLDER(a_collectors_own_threads_are_overhead),
        IN_FOLDER(one_thread_is_what_older_records_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
