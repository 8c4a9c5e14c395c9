#include "bench/compare/comparison.h"

#include "bench/compare/running/execute.h"
#include "bench/compare/storage/resume.h"
#include "bench/support/clock.h"
#include "bench/support/message.h"
#include "workloads/io/count_text.h"

#include <stdlib.h>
#include <string.h>

static bool plan_again(comparison *job, gc_error *error) {
    if (!plan_file_read(job->out, &job->saved, error) || !plan_file_agrees(&job->saved, &job->design, error))
        return false;
    if (job->design.time_limit_ns) {
        job->saved.design.time_limit_ns = job->design.time_limit_ns;
        job->saved.design.rounds_limit_ns = job->design.rounds_limit_ns;
    }
    /* Locked before the records are read, so that no other comparison adds to them. */
    return (job->dry_run || folder_reopen(&job->folder, job->out, error)) &&
           plan_build(&job->saved.design, &job->made, error) && resume_plan(&job->made, job->out, error);
}

static bool plan_afresh(comparison *job, gc_error *error) {
    return (!job->out || folder_is_free(job->out, error)) && experiment_complete(&job->design, error) &&
           plan_build(&job->design, &job->made, error);
}

bool comparison_plan(comparison *job, gc_error *error) {
    job->start_ns = clock_now_ns();
    if (!job->resume) return plan_afresh(job, error);
    if (!job->out) return GC_FAIL(error, GC_ERROR_INPUT, "--resume needs --out DIR");
    if (folder_has(job->out, PLAN_FILE_NAME)) return plan_again(job, error);
    /* With its options, one command line can both begin and resume, as a job that is retried must. */
    if (job->design.workloads || job->design.profile) return plan_afresh(job, error);
    return GC_FAIL(error, GC_ERROR_INPUT, "nothing to resume: there is no %.400s/" PLAN_FILE_NAME, job->out);
}

static void announce(const comparison *job, const char *resume) {
    const plan *made = &job->made;
    const size_t left = plan_runs_left(made);
    if (job->saved.json)
        message_note("resuming %s: %zu of %zu runs are left", job->folder.path, left, made->run_count);
    else
        message_note("%zu run%s; if stopped, go on with: %s", left, plural(left), resume);
    if (made->design->precision > 0)
        message_note("rounds are then added until each ratio is within %s%%, or until %s have passed",
                     units_ratio(100 * made->design->precision).text,
                     units_duration(experiment_rounds_limit_ns(made->design)).text);
    if (made->cache.source == CACHE_UNAVAILABLE)
        message_warning("cache misses are unavailable: %s", made->cache.reason);
    bool simulates = false;
    for (const planned_workload *work = made->workloads; work < made->workloads + made->workload_count;
         work++) {
        simulates |= work->cache.source == CACHE_SIMULATED;
        if (work->cache.source != made->cache.source)
            message_note("cache misses of %s are left out: %s", work->choice.named, work->cache.reason);
    }
    if (simulates && made->cache.reason)
        message_note("cache misses will be simulated: %s", made->cache.reason);
}

static bool note_time_limit(const comparison *job, const char *resume, gc_error *error) {
    const size_t left = plan_runs_left(&job->made);
    const units_text limit = units_duration(job->made.design->time_limit_ns);
    if (job->made.record_count == 0)
        return GC_FAIL(error, GC_ERROR_SYSTEM,
                       "no run finished within the time limit of %s; go on with a longer --time-limit: %s",
                       limit.text, resume);
    if (left > 0 && !job->label)
        message_note("the time limit of %s left %zu of the %zu runs unmade", limit.text, left,
                     job->made.run_count);
    return true;
}

bool comparison_run(comparison *job, gc_error *error) {
    if (!job->saved.json && !folder_begin(&job->folder, job->out, &job->made, error)) return false;
    char *resume = intent_resume_command(job->folder.path);
    if (!job->label) announce(job, resume);
    const execution_terms terms = {job->start_ns, job->report_follows, job->label};
    const bool done = execute_plan(&job->made, &job->folder, terms, error)
                          ? note_time_limit(job, resume, error)
                          : GC_FAIL(error, GC_ERROR_SYSTEM, "%s; the finished runs are kept: go on with %s",
                                    error->message, strstr(resume, "--resume"));
    free(resume);
    return done;
}

void comparison_free(comparison *job) {
    folder_close(&job->folder);
    plan_free(&job->made);
    plan_file_free(&job->saved);
}
