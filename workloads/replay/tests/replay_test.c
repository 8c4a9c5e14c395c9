/* Replays random traces on a real collector, in its checked build. */
#include "workloads/replay/code.h"
#include "workloads/replay/interpreter/replay.h"
#include "workloads/replay/tests/random_trace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct trial {
    workload_run run;
    uint64_t audits, requests, end_live_objects;
    uint64_t objects_at_begin, objects_at_end;
    bool audit_failed, clock_stopped, region_ended;
} trial;

/* Some collectors make one heap in a process, so every replay shares it. */
static gc_heap *heap;
static trial current;

static void pause_begins(void *context) {
    (void)context;
}

static void pause_ends(void *context, const gc_pause *pause) {
    (void)context;
    if (!pause->ends_collection || !current.run.audit) return;
    current.audits++;
    current.audit_failed |= !current.run.audit(&current.run, NULL);
}

static void request_done(workload_run *run) {
    (void)run;
    assert_false(current.clock_stopped || current.region_ended);
    current.requests++;
}

static void region_begins(workload_run *run) {
    assert_false(current.clock_stopped || current.requests > 0);
    current.objects_at_begin = run->allocated_objects;
}

static void region_ends(workload_run *run) {
    assert_false(current.clock_stopped || current.region_ended);
    current.region_ended = true;
    current.objects_at_end = run->allocated_objects;
}

static void clock_stops(workload_run *run) {
    (void)run;
    assert_false(current.clock_stopped || current.region_ended);
    current.clock_stopped = true;
}

static void clock_resumes(workload_run *run) {
    (void)run;
    assert_true(current.clock_stopped);
    current.clock_stopped = false;
}

static uint64_t held_after_collection(gc_mutator *mutator) {
    gc_collect(mutator);
    return gc_heap_census(heap).objects;
}

static void work_done(workload_run *run) {
    current.end_live_objects = held_after_collection(run->mutator) - run->scaffold_objects;
}

static workload_outcome replay(const replay_program *program) {
    const workload_input input = {.program = program};
    gc_mutator *mutator = gc_mutator_attach(heap);
    current = (trial){0};
    const uint64_t left_over = held_after_collection(mutator);
    current.run = (workload_run){.heap = heap,
                                 .mutator = mutator,
                                 .input = &input,
                                 .check = true,
                                 .request_done = request_done,
                                 .work_done = work_done,
                                 .region_begins = region_begins,
                                 .region_ends = region_ends,
                                 .clock_stops = clock_stops,
                                 .clock_resumes = clock_resumes};
    const workload_outcome outcome = replay_workload.run(&current.run);
    current.run.input = NULL;
    current.end_live_objects -= left_over;
    gc_mutator_detach(mutator);
    return outcome;
}

static void check_replay(random_trace_shape shape, bool cut) {
    random_trace trace = random_trace_write(shape);
    replay_program *program = compile_or_fail(trace.path, cut ? "cycles=cut" : "");
    const replay_facts *facts = replay_program_facts(program);

    assert_int_equal(replay(program), WORKLOAD_OK);
    assert_false(current.audit_failed);
    assert_int_equal(current.run.checksum, facts->expected_checksum);
    assert_int_equal(current.run.allocated_objects - current.run.scaffold_objects, shape.objects);
    assert_true(current.requests > facts->measured_operations / 2000);

    const gc_abilities can = gc_this_collector()->abilities;
    if (can.reclaims_cycles && !can.needs_frees && !can.outside_budget) assert_true(current.audits > 0);
    const bool leaks = can.counts_references && !can.reclaims_cycles && !cut;
    if (!can.conservative && !can.outside_budget)
        assert_int_equal(current.end_live_objects,
                         trace.end_live_objects + (leaks ? facts->trace.cyclic_garbage_objects : 0));
    replay_program_free(program);
    random_trace_free(&trace);
}

static void traces_with_frees(void **state) {
    (void)state;
    check_replay((random_trace_shape){1, .objects = 1500, .usual_live = 800, .stores_per_object = 1}, false);
    check_replay((random_trace_shape){2, .objects = 600, .usual_live = 40, .stores_per_object = 5}, false);
    check_replay((random_trace_shape){2, .objects = 600, .usual_live = 40, .stores_per_object = 5}, true);
}

static void a_trace_with_roots(void **state) {
    (void)state;
    check_replay(
        (random_trace_shape){3, .objects = 500, .usual_live = 20, .stores_per_object = 3, .roots = true},
        false);
}

static void a_trace_with_no_pointers(void **state) {
    (void)state;
    check_replay((random_trace_shape){4, .objects = 1200, .usual_live = 600}, false);
}

static void the_region_is_between_the_start_up_and_the_teardown(void **state) {
    (void)state;
    random_trace trace = random_trace_write((random_trace_shape){800, .objects = 900, .usual_live = 100000,
                                                                 .stores_per_object = 1, .tears_down = true});
    replay_program *program = compile_or_fail(trace.path, "skip=500,cycles=cut");
    const replay_facts *facts = replay_program_facts(program);
    assert_int_equal(replay(program), WORKLOAD_OK);
    assert_false(current.audit_failed);
    assert_int_equal(current.run.checksum, facts->expected_checksum);
    assert_true(current.region_ended);
    assert_int_equal(current.objects_at_end - current.objects_at_begin, 400 - facts->teardown_allocations);
    const gc_abilities can = gc_this_collector()->abilities;
    if (!can.conservative && !can.outside_budget)
        assert_int_equal(current.end_live_objects, trace.end_live_objects);
    replay_program_free(program);
    random_trace_free(&trace);
}

/* The linker sends replay's stores here, so that one can be lost. */
static unsigned stores_until_lost;
void __real_gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
void __wrap_gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value);
void __wrap_gc_store(gc_mutator *mutator, gc_value object, size_t slot, gc_value value) {
    if (stores_until_lost == 0 || --stores_until_lost > 0) __real_gc_store(mutator, object, slot, value);
}

/* The events follow three allocations, of which the last two are alike. */
static void assert_loss_is_noticed(unsigned lost_store, const char *events, const char *message) {
    char path[] = P_tmpdir "/gclab-trace-XXXXXX";
    const int file = mkstemp(path);
    dprintf(file, "gclab-trace 1\nalloc 1 16\nalloc 2 16\nalloc 3 16\n%s", events);
    close(file);
    replay_program *program = compile_or_fail(path, "");
    unlink(path);
    assert_int_equal(replay(program), WORKLOAD_OK);
    stores_until_lost = lost_store;
    assert_int_equal(replay(program), WORKLOAD_WRONG_RESULT);
    if (!strstr(current.run.fault.message, message)) fail_msg("%s", current.run.fault.message);
    replay_program_free(program);
}

static void the_audit_notices_a_wrong_live_set(void **state) {
    (void)state;
    assert_loss_is_noticed(1, "store 1 0 2\n", "are live in the trace");
    /* As many objects and bytes are reachable as should be, but 2 is among them in place of 3. */
    assert_loss_is_noticed(2, "store 1 0 2\nstore 1 0 3\nfree 2\n",
                           gc_needs_frees() ? "are live in the trace"
                                            : "object 3 is live in the trace, but another");
    /* The right objects, with a wrong edge. */
    assert_loss_is_noticed(3, "store 1 0 2\nstore 1 1 3\nstore 2 0 3\n", "object 3 is missing");
}

/* A workload need not free what it keeps to the end, and under a manual baseline that is malloc's. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void) {
    return gc_this_collector()->abilities.needs_frees;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(void) {
    const gc_options options = {.heap_bytes = 8 << 20,
                                .check = true,
                                .stress_interval = 37,
                                .listener = {.pause_begins = pause_begins, .pause_ends = pause_ends}};
    gc_error error;
    heap = gc_heap_create(&options, &error);
    if (!heap) {
        print_error("%s\n", error.message);
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traces_with_frees),
        cmocka_unit_test(a_trace_with_roots),
        cmocka_unit_test(a_trace_with_no_pointers),
        cmocka_unit_test(the_region_is_between_the_start_up_and_the_teardown),
        cmocka_unit_test(the_audit_notices_a_wrong_live_set),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gc_heap_destroy(heap);
    return failures;
}
