/* The search for where most is live, held against the peak that each workload declares. */
#include "bench/run/launch/worker.h"
#include "bench/run/subject/catalog.h"
#include "bench/run/subject/prepare.h"
#include "bench/support/tests/harness.h"

static gc_error error;

static worker_result ask(const worker_job *job) {
    char *words[] = {worker_path("semispace", true), NULL};
    worker asked;
    assert_true(worker_start(&asked, job, &(text_list){words, 1}, NULL, 0, &error));
    free(words[0]);
    const worker_answer answer = worker_finish(&asked);
    free(answer.exchange);
    return answer.result;
}

static void check_workload(const char *name) {
    workload_choice choice;
    prepared_workload full, small;
    assert_true(workload_choose(name, &choice, &error));
    assert_true(workload_prepare(&choice, DEFAULT_SEED, &full, &error));
    assert_true(workload_prepare_reduced(&full, 128, &small, &error));
    worker_job job = {.task = JOB_FIND_PEAK,
                      .seed = DEFAULT_SEED,
                      .heap_bytes = 4 * small.peak_live_bytes + (1 << 20),
                      .peak_live_bytes = small.peak_live_bytes};
    char *settings = choice_settings_text(choice.table, &small.values);
    snprintf(job.workload, sizeof job.workload, "%s", name);
    snprintf(job.workload_settings, sizeof job.workload_settings, "%s", settings);
    free(settings);

    const worker_result found = ask(&job);
    assert_int_equal(found.status, RUN_OK);
    if (!peak_is_reached(found.peak_live_bytes, small.peak_live_bytes))
        fail_msg("%s: %zu bytes of %zu", name, (size_t)found.peak_live_bytes, (size_t)small.peak_live_bytes);
    job.task = JOB_FULL_PAUSE;
    job.peak = found.peak;
    assert_true(ask(&job).full_pause_ns > 0);
    job.peak = (peak_place){PEAK_AFTER_REQUEST, UINT64_MAX};
    assert_int_equal(ask(&job).status, RUN_WRONG_RESULT);
    prepared_workload_free(&small);
    prepared_workload_free(&full);
    workload_choice_free(&choice);
}

static void the_peak_of_every_workload_is_found(void **state) {
    (void)state;
    if (!text_list_has(catalog_collector_names(), "semispace")) skip();
    const text_list *names = catalog_workload_names(&error);
    for (size_t i = 0; i < names->count; i++)
        if (!catalog_find_workload(names->items[i], &error)->scheme_path) check_workload(names->items[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_peak_of_every_workload_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
