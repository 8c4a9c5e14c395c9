#include "bench/run/subject/prepare.h"

#include "bench/cache/compile.h"
#include "bench/program/shipped.h"
#include "bench/run/launch/worker.h"
#include "bench/run/subject/catalog.h"
#include "bench/run/subject/ready_program.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "workloads/replay/description/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Sets the peak live size, and the values after shrinking. */
static bool ask_size(prepared_workload *prepared, unsigned divisor, gc_error *error) {
    const workload_choice *choice = prepared->choice;
    const char *build = catalog_any_build(error);
    if (!build) return false;
    worker_job job = {.task = JOB_SIZE, .seed = prepared->seed, .divisor = divisor};
    char *settings = choice_settings_text(choice->table, &prepared->values);
    snprintf(job.workload, sizeof job.workload, "%s", choice->name);
    snprintf(job.workload_settings, sizeof job.workload_settings, "%s", settings);
    free(settings);

    worker_result result;
    if (!worker_ask(build, false, &job, NULL, 0, &result, error)) return false;
    if (result.status == RUN_UNSUPPORTED) return GC_FAIL(error, GC_ERROR_INPUT, "%s", result.reason.message);
    if (result.status != RUN_OK)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot find the size of %s: %s", choice->named,
                       result.reason.message);
    prepared->peak_live_bytes = result.peak_live_bytes;
    prepared->threads = result.region.mutators;
    return gc_settings_parse(choice->table, choice->name, result.workload_settings, &prepared->values, error);
}

static void take_facts(prepared_workload *prepared, const replay_facts *facts) {
    prepared->facts = memory_zeroed(1, sizeof *facts);
    *prepared->facts = *facts;
    prepared->peak_live_bytes = facts->peak_live_bytes;
    prepared->trace_digest = text_format("%016" PRIx64, facts->digest);
    prepared->trace = (trace_facts){.has_pointers = facts->trace.has_pointers,
                                    .rooted_share = facts->rooted_share,
                                    .added_stores = facts->added_stores,
                                    .description = memory_require(replay_facts_json(facts))};
}

static bool compile_trace(prepared_workload *prepared, gc_error *error) {
    const char *path = prepared->choice->trace_path;
    replay_facts facts;
    if (!cache_compile(path, &prepared->values, &prepared->program, &facts, error)) return false;
    gc_error cause;
    if (!replay_facts_fit(&facts, &cause)) {
        scratch_close(&prepared->program);
        return GC_FAIL(error, GC_ERROR_INPUT, "%s: %s", path, cause.message);
    }
    take_facts(prepared, &facts);
    return true;
}

static bool make_program_ready(prepared_workload *prepared, gc_error *error) {
    prepared->ready = ready_program_make(prepared->choice, &prepared->values, prepared->seed, error);
    if (!prepared->ready) return false;
    prepared->peak_live_bytes = prepared->ready->survey.peak_live_bytes;
    prepared->threads = prepared->ready->mutators;
    return true;
}

bool workload_prepare(const workload_choice *choice, uint64_t seed, prepared_workload *prepared,
                      gc_error *error) {
    *prepared = (prepared_workload){.choice = choice, .seed = seed, .values = choice->values, .reduction = 1};
    if (choice->program.kind != PROGRAM_NONE) return make_program_ready(prepared, error);
    if (choice->name) return ask_size(prepared, 1, error);
    if (!compile_trace(prepared, error)) return false;
    const char *warning = prepared->facts->trace.warning;
    if (*warning) message_warning("%s: %s", choice->trace_path, warning);
    return true;
}

static bool share_trace(const prepared_workload *full, prepared_workload *reduced, gc_error *error) {
    if (!scratch_share(&full->program, &reduced->program, error)) return false;
    take_facts(reduced, full->facts);
    return true;
}

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) != 0 || !S_ISREG(status.st_mode);
}

bool workload_can_shrink(const workload_choice *choice) {
    return choice->program.kind == PROGRAM_NONE || choice->program.kind == PROGRAM_SHIPPED;
}

static bool shrink_program(prepared_workload *reduced, unsigned divisor, gc_error *error) {
    const workload_choice *choice = reduced->choice;
    if (!workload_can_shrink(choice)) return make_program_ready(reduced, error);
    const uint64_t size = reduced->values.values[SHIPPED_SIZE].whole;
    char *settings =
        text_format("%s=%" PRIu64, choice->table[SHIPPED_SIZE].name, (size + divisor - 1) / divisor);
    const bool valid = gc_settings_parse(choice->table, choice->name, settings, &reduced->values, error);
    free(settings);
    return valid && make_program_ready(reduced, error);
}

bool workload_prepare_reduced(const prepared_workload *full, unsigned divisor, prepared_workload *reduced,
                              gc_error *error) {
    const workload_choice *choice = full->choice;
    *reduced =
        (prepared_workload){.choice = choice, .seed = full->seed, .values = full->values, .reduction = 1};
    if (!choice->trace_path) {
        if (!(full->ready ? shrink_program : ask_size)(reduced, divisor, error)) return false;
        /* A workload that is small already shrinks by less than it was asked to. */
        const double ratio = (double)full->peak_live_bytes / fmax((double)reduced->peak_live_bytes, 1);
        while (reduced->reduction < divisor && reduced->reduction * M_SQRT2 < ratio) reduced->reduction *= 2;
        return true;
    }
    char settings[JOB_TEXT_BYTES];
    /* A pipe cannot be read a second time. */
    if (divisor == 1 || is_pipe(choice->trace_path) ||
        !replay_simulation_settings(full->facts, &full->values, settings, sizeof settings))
        return share_trace(full, reduced, error);
    return gc_settings_parse(choice->table, "a trace", settings, &reduced->values, error) &&
           compile_trace(reduced, error);
}

void prepared_workload_free(prepared_workload *prepared) {
    ready_program_free(prepared->ready);
    free(prepared->trace_digest);
    free(prepared->facts);
    json_decref(prepared->trace.description);
    scratch_close(&prepared->program);
    *prepared = (prepared_workload){0};
}
