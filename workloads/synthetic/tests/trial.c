#include "workloads/synthetic/tests/trial.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    const trial *plan;
    gc_heap *heap;
    trial_result result;
    uint64_t bytes_since_walk;
} current;

static void look_for_peak(void) {
    const uint64_t bytes = gc_heap_reachable(current.heap).bytes;
    if (bytes > current.result.peak_reachable_bytes) current.result.peak_reachable_bytes = bytes;
    current.bytes_since_walk = 0;
}

/* The linker sends the workloads' calls through these. */
gc_value __real_gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout);
gc_value __wrap_gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout);
gc_value __real_gc_new_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key,
                                 gc_value value);
gc_value __wrap_gc_new_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key,
                                 gc_value value);
void __real_gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
void __wrap_gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
void __real_gc_free(gc_mutator *mutator, gc_value object);
void __wrap_gc_free(gc_mutator *mutator, gc_value object);

static bool next_allocation_fails(void) {
    return ++current.result.allocation_attempts == current.plan->failing_allocation;
}

static gc_value counted(gc_value object, gc_layout layout) {
    if (gc_is_null(object)) return object;
    current.result.allocated.objects++;
    current.result.allocated.bytes += gc_layout_bytes(layout);
    current.bytes_since_walk += gc_layout_standard_bytes(layout);
    const uint64_t interval = current.plan->walk_interval_bytes;
    if (interval && current.bytes_since_walk >= interval) look_for_peak();
    return object;
}

gc_value __wrap_gc_new(gc_mutator *mutator, gc_root *root, gc_layout layout) {
    /* A walk counts dead objects whose finalizers no collection has queued yet. One may follow this
     * object, or an ephemeron after it. */
    const uint64_t interval = current.plan->walk_interval_bytes;
    if (current.plan->workload->needs_weak_objects && interval &&
        current.bytes_since_walk + gc_layout_standard_bytes(layout) +
                gc_layout_standard_bytes(gc_blob(GC_WEAK_BYTES)) >=
            interval)
        gc_collect(mutator);
    return next_allocation_fails() ? gc_null() : counted(__real_gc_new(mutator, root, layout), layout);
}

gc_value __wrap_gc_new_ephemeron(gc_mutator *mutator, gc_root *root, unsigned tag, gc_value key,
                                 gc_value value) {
    if (next_allocation_fails()) return gc_null();
    return counted(__real_gc_new_ephemeron(mutator, root, tag, key, value), gc_blob(GC_WEAK_BYTES));
}

void __wrap_gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    current.result.stores++;
    __real_gc_store(mutator, object, slot, value);
}

void __wrap_gc_free(gc_mutator *mutator, gc_value object) {
    if (current.plan->watch_free) current.plan->watch_free(mutator, object, current.result.allocated.objects);
    __real_gc_free(mutator, object);
}

static void request_done(workload_run *run) {
    (void)run;
    current.result.requests++;
}

static void work_done(workload_run *run) {
    current.result.endings++;
    current.result.collections = gc_heap_work(run->heap).collections;
    if (!run->check) return;
    gc_collect(run->mutator);
    current.result.held_at_end = gc_heap_census(run->heap);
    current.result.reachable_at_end = gc_heap_reachable(run->heap);
}

const workload *workload_named(const char *name) {
    for (const workload *const *each = workload_registry; *each; each++)
        if (strcmp((*each)->name, name) == 0) return *each;
    fail_msg("no workload is named %s", name);
    abort();
}

workload_input trial_input(const trial *plan) {
    const workload *subject = plan->workload;
    workload_input input = {.seed = plan->seed};
    gc_error error;
    if (!gc_settings_parse(subject->settings, subject->name, plan->settings, &input.settings, &error) ||
        (subject->accepts && !subject->accepts(&input.settings, &error)))
        fail_msg("%s", error.message);
    workload_keep_to_one_thread(subject, &input);
    return input;
}

static void discard_finalizers(gc_mutator *mutator) {
    gc_frame frame;
    gc_root object = {0};
    gc_frame_push(mutator, &frame, &object, 1);
    gc_collect(mutator);
    while (gc_finalizer_next(mutator, &object, NULL)) continue;
    gc_frame_pop(mutator, &frame);
}

static trial_result run_here(const trial *plan, const workload_input *input) {
    const gc_options options = {
        .heap_bytes = plan->heap_bytes ? plan->heap_bytes : TRIAL_HEAP_BYTES,
        .check = plan->check,
        .stress_interval = plan->stress_interval,
        .stress_seed = plan->seed,
    };
    memset(&current, 0, sizeof current);
    current.plan = plan;
    current.heap = plan->heap ? plan->heap : gc_heap_create(&options, NULL);
    if (!current.heap) abort();
    workload_run run = {
        .heap = current.heap,
        .mutator = gc_mutator_attach(current.heap),
        .input = input,
        .check = plan->check,
        .request_done = request_done,
        .work_done = work_done,
    };
    current.result.outcome = plan->workload->run(&run);
    current.result.checksum = run.checksum;
    current.result.counted = (gc_census){run.allocated_objects, run.allocated_bytes};
    if (plan->heap && plan->workload->needs_weak_objects) discard_finalizers(run.mutator);
    gc_mutator_detach(run.mutator);
    if (!plan->heap) gc_heap_destroy(current.heap);
    return current.result;
}

static trial_result run_in_child(const trial *plan, const workload_input *input) {
    trial_result *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(shared, MAP_FAILED);
    const pid_t child = fork();
    if (child == 0) {
        *shared = run_here(plan, input);
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    const trial_result result = *shared;
    munmap(shared, sizeof *shared);
    return result;
}

trial_result trial_run(const trial *plan) {
    const workload_input input = trial_input(plan);
    return (gc_this_collector()->abilities.single_heap ? run_in_child : run_here)(plan, &input);
}

trial_result trial_expect_success(const trial *plan) {
    const workload_input input = trial_input(plan);
    const trial_result result = trial_run(plan);
    if (result.outcome != WORKLOAD_OK || result.checksum != plan->workload->expected_checksum(&input))
        fail_msg("%s:%s with seed %" PRIu64 " %s", plan->workload->name, plan->settings, plan->seed,
                 result.outcome == WORKLOAD_OUT_OF_MEMORY ? "ran out of memory" : "gave a wrong result");
    assert_int_equal(result.endings, 1);
    assert_true(result.requests > 0);
    assert_int_equal(result.counted.objects, result.allocated.objects);
    assert_int_equal(result.counted.bytes, result.allocated.bytes);
    return result;
}
