#include "bench/run/subject/scouting.h"

#include "bench/cache/identity.h"
#include "bench/cache/store.h"
#include "bench/record/machine.h"
#include "bench/run/launch/launch.h"
#include "bench/run/launch/program_run.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/units.h"
#include "workloads/io/checksum.h"

#include <stdlib.h>
#include <string.h>

static bool is_precise(const gc_abilities *abilities) {
    return abilities->reclaims_cycles && abilities->resizes && !abilities->needs_frees &&
           !abilities->conservative && !abilities->counts_references;
}

bool scouts_choose(scouts *party, gc_error *error) {
    const text_list *names = catalog_collector_names();
    const char *any = NULL, *steady = NULL, *quick = NULL;
    for (size_t i = 0; i < names->count && !(steady && quick); i++) {
        const gc_collector *each = catalog_collector(names->items[i], error);
        if (!each || !is_precise(&each->abilities)) continue;
        if (!any) any = each->name;
        if (!steady && !each->abilities.moves_objects) steady = each->name;
        if (!quick && each->abilities.generational) quick = each->name;
    }
    if (!any)
        return GC_FAIL(error, GC_ERROR_SYSTEM,
                       "this gclab has no precise tracing collector to find a program's live size with");
    if (!steady) steady = any;
    return collector_choose(steady, &party->steady, error) &&
           collector_choose(quick ? quick : steady, &party->quick, error);
}

void scouts_free(scouts *party) {
    collector_choice_free(&party->steady);
    collector_choice_free(&party->quick);
}

/* A program that never stops growing is to run out of memory, and the machine is not. */
static uint64_t most_heap_bytes(const program_terms *terms) {
    enum { ROOM_OVER_LARGEST = 4, ALWAYS_ALLOWED_BYTES = 512 << 20 };
    const uint64_t half = machine_memory_bytes() / 2, largest = terms->largest_heap_bytes;
    if (!largest || largest > half / ROOM_OVER_LARGEST) return half;
    const uint64_t enough = ROOM_OVER_LARGEST * largest + ALWAYS_ALLOWED_BYTES;
    return enough < half ? enough : half;
}

/* `patience` multiplies the timeout. False where the program cannot be measured at all. */
static bool run_scout(ready_program *program, const collector_choice *scout, job_task task, unsigned patience,
                      worker_result *result, gc_error *error) {
    const program_terms *terms = &program->choice->program.terms;
    worker_job job = {.task = task, .max_heap_bytes = most_heap_bytes(terms), .recording_off = true};
    snprintf(job.collector_settings, sizeof job.collector_settings, "%s", scout->settings_text);
    const uint64_t timeout_ns = launch_timeout_ns(&(run_request){.timeout_ns = terms->timeout_ns});
    const program_order order = {.program = program,
                                 .collector = scout,
                                 .checked = task == JOB_SURVEY,
                                 .environment = terms->environment};
    worker started;
    if (!program_run_start(&started, &order, &job, NULL,
                           timeout_ns < INT64_MAX / patience ? timeout_ns * patience : INT64_MAX, error))
        return false;
    const worker_answer answer = program_run_finish(&started, &order);
    free(answer.exchange);
    *result = answer.result;
    if (answer.cannot_measure) return GC_FAIL(error, GC_ERROR_SYSTEM, "%s", result->reason.message);
    return task == JOB_SURVEY || (answer.job.heaps_made == 1 && result->status != RUN_UNSUPPORTED) ||
           GC_FAIL(error, GC_ERROR_INPUT, "cannot measure %.300s: %s", program->choice->named,
                   result->reason.message);
}

/* A program may read any file or variable, so a survey is known by all that the first run was seen to do. */
static cache_key key_for(ready_program *program, const scouts *party, const worker_result *first) {
    const bool is_repeatable = program->mutators <= 1;
    const uint64_t seen[] = {program_builds_digest(program->builds),
                             program->choice->program.terms.ignores_output ? 0 : first->checksum,
                             first->region.requests,
                             is_repeatable ? first->work.collections : 0,
                             is_repeatable ? first->work.traced_bytes : 0,
                             is_repeatable ? first->work.swept_bytes : 0,
                             is_repeatable ? first->work.peak_footprint_bytes : 0};
    cache_key key = {checksum_of(seen, sizeof seen, sizeof(program_survey))};
    char *settings = memory_require(json_dumps(program->settings, 0));
    key.bits = checksum_of(settings, strlen(settings), key.bits);
    free(settings);
    for (size_t i = 0; i < program->arguments.count; i++)
        key.bits =
            checksum_of(program->arguments.items[i], strlen(program->arguments.items[i]) + 1, key.bits);
    char *path = program_builds_executable(program->builds, (program_target){party->quick.build, true}, NULL);
    if (path) file_checksum_at(path, &key.bits);
    free(path);
    return key;
}

typedef struct known_survey {
    struct known_survey *next;
    cache_key key;
    program_survey survey;
} known_survey;

/* Those of this process. The work of several threads differs from run to run, and so cannot vouch for a
 * survey from any other. */
static known_survey *known;

static bool recall(const cache_store *store, cache_key key, ready_program *program) {
    for (const known_survey *each = known; each; each = each->next) {
        if (each->key.bits != key.bits) continue;
        program->survey = each->survey;
        return true;
    }
    return store && cache_store_read(store, key, CACHE_FACTS, &program->survey, sizeof program->survey);
}

static void remember(const cache_store *store, cache_key key, const program_survey *survey) {
    known_survey *added = memory_zeroed(1, sizeof *added);
    *added = (known_survey){known, key, *survey};
    known = added;
    if (store) cache_store_write(store, key, CACHE_FACTS, survey, sizeof *survey);
}

static program_survey survey_of(const worker_result *result, uint64_t run_ns) {
    return (program_survey){.peak_live_bytes = result->peak_live_bytes,
                            .peak_allocation = result->peak.number,
                            .allocated_objects = result->allocated_objects,
                            .allocated_bytes = result->allocated_bytes,
                            .weak_objects = result->made_weak_objects,
                            .run_ns = run_ns};
}

static bool survey(ready_program *program, const scouts *party, uint64_t run_ns, gc_error *error) {
    /* Each operation is a call, and where all survives, each byte is traced a dozen times. */
    enum { PATIENCE = 100, NOTED_NS = 500000000 };
    if (run_ns > NOTED_NS)
        message_note("finding the peak live size of %s, which takes 10 to 30 times as long as a run",
                     program->choice->named);
    worker_result result;
    if (!run_scout(program, &party->quick, JOB_SURVEY, PATIENCE, &result, error)) return false;
    if (result.status != RUN_OK && result.status != RUN_TIMEOUT &&
        !run_scout(program, &party->steady, JOB_SURVEY, PATIENCE, &result, error))
        return false;
    program->survey = survey_of(&result, run_ns);
    return result.status == RUN_OK ||
           GC_FAIL(error, GC_ERROR_INPUT, "a checked build that collects often ends with status %s: %s",
                   run_status_name(result.status), result.reason.message);
}

static void warn_of_failure(const ready_program *program, const char *failure) {
    message_warning("the peak live size of %s is known only up to where it fails: %s", program->choice->named,
                    failure);
}

/* Its records then have a peak of 0, and no multiple. */
static bool do_without_peak(const ready_program *program, const char *cause, gc_error *error) {
    gc_error_set(error, GC_ERROR_INPUT, "%.300s has no peak live size, as %s", program->choice->named, cause);
    if (!program->choice->program.terms.largest_heap_bytes)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s; it can be run only in a heap that is given in bytes",
                       error->message);
    message_warning("%s", error->message);
    return true;
}

static bool do_without_memory(const ready_program *program, const worker_result *first, gc_error *error) {
    gc_error cause;
    gc_error_set(&cause, GC_ERROR_INPUT, "it runs out of memory in a heap that may grow to %s (%s)",
                 units_bytes(most_heap_bytes(&program->choice->program.terms)).text, first->reason.message);
    return do_without_peak(program, cause.message, error);
}

static bool survey_failing(ready_program *program, const scouts *party, const worker_result *first,
                           uint64_t run_ns, gc_error *error) {
    warn_of_failure(program, first->reason.message);
    worker_result result;
    if (!run_scout(program, &party->quick, JOB_SURVEY, 1, &result, error)) return false;
    program->survey = survey_of(&result, run_ns);
    return true;
}

static bool survey_unless_known(ready_program *program, const scouts *party, const worker_result *first,
                                uint64_t run_ns, const cache_store *store, gc_error *error) {
    const cache_key key = key_for(program, party, first);
    if (recall(store, key, program)) return true;
    gc_error failure;
    if (survey(program, party, run_ns, &failure))
        remember(store, key, &program->survey);
    else if (program->survey.peak_live_bytes == 0)
        return do_without_peak(program, failure.message, error);
    else
        warn_of_failure(program, failure.message);
    return true;
}

bool scouts_explore(const scouts *party, ready_program *program, gc_error *error) {
    const program_target targets[] = {{party->steady.build, false}, {party->quick.build, true}};
    if (!program_builds_make(program->builds, targets, sizeof targets / sizeof *targets, error)) return false;
    const uint64_t start_ns = clock_now_ns();
    worker_result first;
    if (!run_scout(program, &party->steady, JOB_RUN, 1, &first, error)) return false;
    const uint64_t run_ns = clock_now_ns() - start_ns;
    program->mutators = first.region.mutators;
    program->survey.run_ns = run_ns;
    if (first.status == RUN_OUT_OF_MEMORY) return do_without_memory(program, &first, error);
    if (first.status != RUN_OK) return survey_failing(program, party, &first, run_ns, error);
    cache_store store;
    if (!cache_store_find(&store, error)) return false;
    const bool is_cached = store.folder && store.bound && program->mutators <= 1;
    const bool usable = survey_unless_known(program, party, &first, run_ns, is_cached ? &store : NULL, error);
    cache_store_free(&store);
    return usable;
}
