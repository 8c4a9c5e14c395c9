/* The deaths in a recorded trace, against what a real collection leaves at every allocation. */
#include "workloads/recorder/environment.h"
#include "workloads/recorder/tests/subject.h"
#include "workloads/replay/compiler/compile.h"
#include "workloads/trace/reader.h"

#include <gclab/gc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static char path[] = P_tmpdir "/gclab-recorded-XXXXXX";
static subject_log *truth;
static replay_facts facts;

static pid_t start_child(void) {
    fflush(NULL);
    const pid_t child = fork();
    assert_true(child >= 0);
    return child;
}

static int status_of(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* Returns the most bytes that the heap held. */
static uint64_t hold_against_truth(bool is_exact) {
    static uint64_t bytes_of[SUBJECT_OBJECTS + 1];
    gc_error error;
    trace_reader *reader = trace_reader_open(path, &error);
    assert_non_null(reader);
    gc_census live = {0};
    uint64_t pointer_stores = 0, peak_bytes = 0, live_sum = 0, held_sum = 0;
    for (trace_event event; trace_reader_next(reader, &event, &error) == TRACE_STEP_EVENT;) {
        pointer_stores += event.target != TRACE_NULL;
        if (event.kind == TRACE_FREE) {
            live.objects--;
            live.bytes -= bytes_of[event.object];
        }
        if (event.kind != TRACE_ALLOCATE) continue;
        assert_in_range(event.object, 1, truth->objects);
        const gc_census held = truth->before[event.object];
        if (is_exact && (live.objects != held.objects || live.bytes != held.bytes))
            fail_msg("before object %u the trace has %ju objects, and the heap %ju", event.object,
                     (uintmax_t)live.objects, (uintmax_t)held.objects);
        live_sum += live.objects;
        held_sum += held.objects;
        live.objects++;
        live.bytes += bytes_of[event.object] = gc_layout_standard_bytes(gc_blob(event.size));
        if (held.bytes + bytes_of[event.object] > peak_bytes)
            peak_bytes = held.bytes + bytes_of[event.object];
    }
    trace_reader_close(reader);
    assert_int_equal(pointer_stores, truth->pointer_stores);
    assert_in_range(live_sum, held_sum / 2, held_sum * 2);
    return peak_bytes;
}

static void record(subject_habits habits) {
    memset(truth, 0, sizeof *truth);
    const pid_t child = start_child();
    if (child == 0) subject_run(habits, truth);
    assert_int_equal(status_of(child), 0);

    gc_error error;
    if (!replay_compile_into(path, NULL, REPLAY_NO_OUTPUT, &facts, &error)) fail_msg("%s", error.message);
    assert_int_equal(facts.trace.origin.traits, TRACE_SELF_RECORDED | TRACE_TAGGED_OBJECTS);
    assert_int_equal(facts.trace.origin.program_cpu_ns, 1234);
    assert_int_equal(facts.trace.allocations, truth->objects);
    assert_int_equal(facts.own_requests, truth->requests);
    const uint64_t peak_bytes = hold_against_truth(!habits.writes_roots_directly);
    if (!habits.writes_roots_directly) assert_int_equal(facts.peak_live_bytes, peak_bytes);
}

static void assert_warned(const char *of_what) {
    assert_int_equal(facts.trace.origin.warning_count, 1);
    assert_non_null(strstr(facts.trace.origin.warnings[0], of_what));
}

static void every_death_is_on_time(void **state) {
    (void)state;
    record((subject_habits){.seed = 1});
    assert_int_equal(facts.trace.origin.warning_count, 0);
}

static void weak_objects_die_as_in_the_heap(void **state) {
    (void)state;
    record((subject_habits){.seed = 2, .makes_weak_objects = true});
    assert_warned("weak objects");
}

static void a_window_may_end_among_stores_or_at_exit(void **state) {
    (void)state;
    record((subject_habits){.seed = 3, .stores_at_length = true, .leaves_frames = true});
    assert_true(facts.trace.stores > 40000);
    assert_int_equal(facts.trace.origin.warning_count, 0);
}

static void roots_that_are_written_directly_leave_a_sound_trace(void **state) {
    (void)state;
    record((subject_habits){.seed = 4, .writes_roots_directly = true});
    assert_warned("without gc_root_set");
}

static void threads_and_a_second_heap_are_refused(void **state) {
    (void)state;
    for (unsigned mutators = 1; mutators <= 2; mutators++) {
        const pid_t child = start_child();
        if (child == 0) {
            gc_heap_create(&(gc_options){.max_mutators = mutators}, NULL);
            if (mutators == 1) gc_heap_create(NULL, NULL);
            _exit(0);
        }
        assert_int_equal(status_of(child), 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_death_is_on_time),
        cmocka_unit_test(weak_objects_die_as_in_the_heap),
        cmocka_unit_test(a_window_may_end_among_stores_or_at_exit),
        cmocka_unit_test(roots_that_are_written_directly_leave_a_sound_trace),
        cmocka_unit_test(threads_and_a_second_heap_are_refused),
    };
    truth = mmap(NULL, sizeof *truth, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (truth == MAP_FAILED || close(mkstemp(path)) != 0) return 1;
    setenv(RECORDER_PATH_VARIABLE, path, 1);
    setenv(RECORDER_TIME_VARIABLE, "1234", 1);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failed;
}
