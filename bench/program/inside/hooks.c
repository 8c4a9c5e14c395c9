/* The measuring object, which gclab links into a program. It takes over the making of the heap, and answers
 * as a worker does. Without a job it leaves the program alone. */
#include "bench/program/inside/survey.h"
#include "bench/worker/exchange.h"
#include "bench/worker/forced_pause.h"
#include "bench/worker/measurement.h"

#include <gclab/gc.h>
#include <gclab/inline/hooks.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

extern char gclab_program_frees __attribute__((weak));

static struct {
    char job_path[JOB_TEXT_BYTES]; /* empty where there is no job */
    worker_job job;
    worker_result result;
    gc_heap *heap;
    pid_t owner; /* the process that made the heap; a child of vfork shares this memory */
    atomic_bool is_measuring;
    _Atomic uint64_t allocations;
} state;

/* Before the program can change its environment. */
__attribute__((constructor(101))) static void find_job(void) {
    const char *path = getenv(JOB_VARIABLE);
    if (path) snprintf(state.job_path, sizeof state.job_path, "%s", path);
}

static bool is_doing(job_task task) {
    return atomic_load_explicit(&state.is_measuring, memory_order_relaxed) && state.job.task == task;
}

static void finish(void) {
    if (getpid() != state.owner || !atomic_exchange(&state.is_measuring, false)) return;
    if (state.job.task == JOB_RUN) {
        measurement_region_ends();
        measurement_finish();
    }
    if (state.job.task == JOB_SURVEY) survey_report();
    if (state.job.task == JOB_FULL_PAUSE)
        RESULT_FAIL(&state.result, RUN_WRONG_RESULT, "the program ended before the place where most is live");
    state.result.complete = true;
    exchange_answer(&state.result);
}

/* The linker sends the program's calls here. One that fails may be in a signal's handler, and needs no
 * figures. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
_Noreturn void __real__exit(int status), __wrap__exit(int status), __wrap__Exit(int status);

void __wrap__exit(int status) {
    if (status == 0) finish();
    __real__exit(status);
}

void __wrap__Exit(int status) {
    __wrap__exit(status);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

_Noreturn static void answer_early(void) {
    state.is_measuring = false;
    state.result.complete = true;
    exchange_answer_and_exit(&state.result);
}

/* A child goes on with its copy of the heap, and of the meter, which must not write to the parent's log. */
static void forget_job(void) {
    state.is_measuring = false;
    exchange_use_path("/dev/null");
}

/* The count of heaps is in the file, so that it covers every process of the program. */
static worker_job claim_job(void) {
    exchange_use_path(state.job_path);
    worker_job job;
    gc_error error;
    if (!exchange_read_job(&job, &error)) exchange_give_up(&error);
    job.heaps_made++;
    exchange_put(&job.heaps_made, sizeof job.heaps_made, offsetof(worker_job, heaps_made));
    return job;
}

/* What is not a matter of the budget, the settings or the checks stays the program's. */
static gc_options options_for_job(const gc_options *own) {
    const gc_options wanted = measurement_options(&state.job);
    gc_options options = own ? *own : (gc_options){0};
    options.heap_bytes = wanted.heap_bytes;
    options.max_heap_bytes = wanted.max_heap_bytes;
    options.settings = wanted.settings;
    options.check = wanted.check;
    options.stress_interval = wanted.stress_interval;
    options.stress_seed = wanted.stress_seed;
    options.meter_footprint = wanted.meter_footprint;
    options.keep_pages = state.job.task == JOB_RUN || state.job.task == JOB_FULL_PAUSE;
    options.spare_bytes = wanted.spare_bytes;
    return options;
}

static void require_support(const gc_options *options) {
    const workload_needs needs = {.several_mutators = options->max_mutators > 1,
                                  .frees = &gclab_program_frees || state.job.program_frees};
    if (gc_this_collector()->abilities.needs_frees && !needs.frees)
        RESULT_FAIL(&state.result, RUN_UNSUPPORTED,
                    "%s reclaims only what is freed, and the program does not say that it frees, by "
                    "GCLAB_PROGRAM_FREES or --frees",
                    gc_this_collector()->name);
    if (!measurement_supports(&state.job, "the program", needs, &state.result)) answer_early();
}

static gc_heap *create_measured(gc_options options, gclab_heap_maker *create) {
    require_support(&options);
    gc_error error;
    if (!measurement_prepare(&state.job, &state.result, &error)) exchange_give_up(&error);
    if (state.job.task == JOB_RUN) measurement_listen(&options);
    if (state.job.task == JOB_FULL_PAUSE) forced_pause_listen(&options);
    gc_heap *heap = create(&options, &error);
    if (!heap) {
        measurement_heap_refused(&error, &state.result);
        answer_early();
    }
    state.owner = getpid();
    if (atexit(finish) != 0 || at_quick_exit(finish) != 0 || pthread_atfork(NULL, NULL, forget_job) != 0) {
        gc_error_set(&error, GC_ERROR_SYSTEM, "no memory to watch for the program's end");
        exchange_give_up(&error);
    }
    state.is_measuring = true;
    if (state.job.task == JOB_SURVEY) survey_begin(heap, &state.result);
    if (state.job.task == JOB_RUN) measurement_region_begins(heap);
    return heap;
}

gc_heap *gclab_heap_create(const gc_options *options, gc_error *error, gclab_heap_maker *create) {
    if (!state.job_path[0]) return create(options, error);
    const worker_job job = claim_job();
    if (job.heaps_made > 1) _exit(EXIT_FAILURE);
    state.job = job;
    const gc_options given = options_for_job(options);
    if (job.task == JOB_UNMEASURED) return create(&given, error);
    state.heap = create_measured(given, create);
    return state.heap;
}

void gclab_heap_ends(gc_heap *heap) {
    (void)heap;
    finish();
}

void gclab_request_done(gc_mutator *mutator) {
    (void)mutator;
    if (is_doing(JOB_RUN)) measurement_request_done();
}

void gclab_region_begins(gc_mutator *mutator) {
    (void)mutator;
    if (is_doing(JOB_RUN)) measurement_region_begins(state.heap);
    if (is_doing(JOB_SURVEY)) survey_region_begins();
}

void gclab_region_ends(gc_mutator *mutator) {
    (void)mutator;
    if (is_doing(JOB_RUN)) measurement_region_ends();
    if (is_doing(JOB_SURVEY)) survey_region_ends();
}

static void note_allocation(gc_mutator *mutator, gc_layout layout) {
    const uint64_t number = atomic_fetch_add_explicit(&state.allocations, 1, memory_order_relaxed) + 1;
    if (state.job.task == JOB_SURVEY) {
        survey_allocation(mutator, layout, number);
    } else if (number == state.job.peak.number) {
        state.result.full_pause_ns = forced_pause_take(mutator, gc_collect, gc_collect_step);
        answer_early();
    }
}

static void note_weak_allocation(gc_mutator *mutator, gc_layout layout, gc_value *operands) {
    enum { OPERANDS = 2 };
    __atomic_store_n(&state.result.made_weak_objects, true, __ATOMIC_RELAXED);
    gc_frame frame;
    gc_root held[OPERANDS];
    gc_frame_push(mutator, &frame, held, OPERANDS);
    for (size_t i = 0; i < OPERANDS; i++) gc_root_set(mutator, &held[i], operands[i]);
    note_allocation(mutator, layout);
    for (size_t i = 0; i < OPERANDS; i++) operands[i] = gc_root_get(mutator, &held[i]);
    gc_frame_pop(mutator, &frame);
}

void gclab_allocating(gc_mutator *mutator, gc_layout layout, gc_value *operands) {
    if (!is_doing(JOB_SURVEY) && !is_doing(JOB_FULL_PAUSE)) return;
    if (operands)
        note_weak_allocation(mutator, layout, operands);
    else
        note_allocation(mutator, layout);
}

/* gclab hears at once, as the program may abort next. */
void gclab_allocation_failed(void) {
    if (!state.is_measuring) return;
    if (state.job.task == JOB_SURVEY) survey_allocation_failed();
    const uint64_t failures = __atomic_add_fetch(&state.result.failed_allocations, 1, __ATOMIC_RELAXED);
    exchange_put(&failures, sizeof failures, JOB_RESULT_OFFSET + offsetof(worker_result, failed_allocations));
}
