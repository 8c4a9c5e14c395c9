/* Traces small or regular enough to know the answers for. */
#include "workloads/replay/code.h"
#include "workloads/replay/description/json.h"
#include "workloads/replay/description/outline.h"
#include "workloads/replay/settings.h"
#include "workloads/replay/tests/random_trace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static char path[] = P_tmpdir "/gclab-trace-XXXXXX";
static FILE *file;
static replay_program *program;
static gc_error error;

static void begin(const char *lines) {
    file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "gclab-trace 1\n%s", lines);
}

static const replay_facts *compile(const char *settings) {
    if (file) assert_int_equal(fclose(file), 0);
    file = NULL;
    replay_program_free(program);
    program = compile_or_fail(path, settings);
    return replay_program_facts(program);
}

static void assert_says(const char *text) {
    if (!strstr(error.message, text)) fail_msg("no \"%s\" in \"%s\"", text, error.message);
}

static void assert_refused(const char *lines, const char *text) {
    begin(lines);
    assert_int_equal(fclose(file), 0);
    file = NULL;
    replay_facts facts;
    assert_false(replay_compile_into(path, NULL, REPLAY_NO_OUTPUT, &facts, &error));
    assert_int_equal(error.kind, GC_ERROR_INPUT);
    assert_says(text);
}

static void assert_member(const char *key, const char *expected) {
    json_t *json = replay_facts_json(replay_program_facts(program));
    char *text =
        json_dumps(json_object_get(json, key), JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(4));
    assert_non_null(text);
    assert_string_equal(text, expected);
    free(text);
    json_decref(json);
}

static void a_trace_is_described(void **state) {
    (void)state;
    begin("alloc 1 16\nalloc 2 24\nalloc 3 24\nalloc 4 8\n"
          "store 1 0 2\nstore 2 0 3\nstore 3 0 2\nstore 3 2 4\nstore 1 1 null\n"
          "free 2\nfree 3\nalloc 5 0\nfree 5\nfree 4\nalloc 6 4\n");
    compile("");
    assert_member("allocations", "6");
    assert_member("frees", "4");
    assert_member("allocated_bytes", "76");
    assert_member("peak_live_bytes", "72");
    assert_member("peak_allocation", "4");
    assert_member("replay_peak_live_bytes", "104");
    assert_member("measured_allocations", "6");
    assert_member("whole_allocations", "6");
    assert_member("left_out", "null");
    assert_member("program_cpu_ns", "null");
    assert_member("capture_warnings", "[]");
    assert_member("end_live_objects", "2");
    assert_member("stores", "5");
    assert_member("added_stores", "1");
    assert_member("stores_per_object", "0.8333");
    assert_member("old_to_young_share", "0.75");
    assert_member("nursery_store_share", "0.0");
    /* 2 and 3 are a cycle, and hold on to 4. */
    assert_member("cyclic_garbage_share", "0.75");
    assert_member("warning", "null");
    assert_member("live_over_time",
                  "[{\"allocated_bytes\":16,\"live_bytes\":16},{\"allocated_bytes\":40,\"live_bytes\":40},"
                  "{\"allocated_bytes\":64,\"live_bytes\":64},{\"allocated_bytes\":72,\"live_bytes\":72},"
                  "{\"allocated_bytes\":76,\"live_bytes\":24}]");
    assert_int_equal(compile("cycles=cut")->added_stores, 2);

    replay_outline outline;
    assert_true(replay_outline_read(path, &outline, &error));
    assert_int_equal(outline.allocations, 6);
    assert_int_equal(outline.peak_allocation, 4);
    assert_int_equal(outline.peak_live_bytes, 104);
}

static void sizes_and_lifetimes_fall_in_powers_of_two(void **state) {
    (void)state;
    begin("alloc 1 7\nalloc 2 4\nalloc 3 8\nfree 1\nfree 2\n");
    compile("");
    assert_member("sizes", "[{\"from_bytes\":4,\"to_bytes\":7,\"objects\":2,\"bytes\":11},"
                           "{\"from_bytes\":8,\"to_bytes\":15,\"objects\":1,\"bytes\":8}]");
    assert_member("lifetimes", "[{\"from_bytes\":8,\"to_bytes\":15,\"objects\":2,\"bytes\":11}]");
    assert_member("has_pointers", "false");
    assert_member("rooted_share", "1.0");
    assert_member("old_to_young_share", "null");
}

static void only_an_old_source_counts_for_the_nursery(void **state) {
    (void)state;
    begin("alloc 1 16\nalloc 2 2000000\nalloc 3 8\nstore 1 0 3\nstore 2 0 3\n");
    compile("");
    assert_member("nursery_store_share", "0.5");
}

static void the_readers_warning_is_kept(void **state) {
    (void)state;
    begin("alloc 1 16\nfree 9\n");
    assert_non_null(strstr(compile("")->trace.warning, "unknown block"));
}

static void a_trace_with_no_events_compiles(void **state) {
    (void)state;
    begin("");
    assert_int_equal(compile("")->operations, 0);
    assert_member("rooted_share", "null");
    assert_member("sizes", "[]");
}

static void a_use_after_death_is_refused_with_its_line(void **state) {
    (void)state;
    assert_refused("alloc 1 8\ndrop 1\nroot 1\n", "line 4: use after death: a root for");
    assert_refused("alloc 1 8\ndrop 1\nstore 1 0 null\n", "line 4: use after death: a store into");
    assert_refused("alloc 1 8\nalloc 2 8\ndrop 2\nstore 1 0 2\n", "line 5: use after death: a store of");
    assert_refused("alloc 1 8\nalloc 2 8\nalloc 3 8\nstore 1 0 2\nstore 2 0 1\ndrop 1\ndrop 2\nstore 2 0 3\n",
                   "line 9: use after death: a store into");
    assert_refused("alloc 1 8\nalloc 2 8\nfree 2\nstore 1 0 2\n", "line 5");
    assert_refused("alloc 1 8\nstore 1 1 1\n", "line 3");
}

/* Each store is far from the root, so checking them all would take quadratic time. */
static void a_long_chain_dies_with_its_root(void **state) {
    (void)state;
    enum { LENGTH = 100000 };
    begin("alloc 1 16\n");
    for (int i = 2; i <= LENGTH; i++) fprintf(file, "alloc %d 16\nstore %d 0 %d\ndrop %d\n", i, i - 1, i, i);
    fprintf(file, "store %d 0 1\ndrop 1\nalloc %d 16\n", LENGTH, LENGTH + 1);
    const replay_facts *facts = compile("cycles=cut");
    assert_int_equal(facts->trace.peak_live_bytes, 16 * LENGTH);
    assert_int_equal(facts->trace.end_live_objects, 1);
    assert_int_equal(facts->trace.cyclic_garbage_objects, LENGTH);
    assert_int_equal(facts->added_stores, 1);
    assert_true(facts->rooted_share < 0.01);
}

static void slots_keep_the_order_of_their_words(void **state) {
    (void)state;
    enum { SLOTS = 5000 };
    begin("alloc 1 80000\nalloc 2 8\n");
    for (int slot = SLOTS; slot-- > 0;) fprintf(file, "store 1 %d 2\n", 2 * slot);
    compile("");
    uint32_t expected = SLOTS;
    replay_stream stream = replay_stream_begin(program);
    while (replay_stream_has_more(&stream)) {
        assert_true(replay_stream_fetch(&stream, &error));
        for (const replay_word *next = stream.piece.code; replay_opcode_of(*next) != REPLAY_END;) {
            const replay_word word = *next++;
            if (replay_opcode_of(word) == REPLAY_NEW) replay_layout(word, &next);
            if (replay_opcode_of(word) == REPLAY_STORE)
                assert_int_equal(replay_n(word, REPLAY_N_AFTER_B, &next), --expected);
        }
    }
    replay_stream_end(&stream);
    assert_int_equal(expected, 0);
}

static void a_trace_beyond_memory_is_described_and_does_not_fit(void **state) {
    (void)state;
    begin("alloc 1 8\n");
    compile("");
    assert_true(replay_facts_fit(replay_program_facts(program), &error));
    begin("");
    for (int i = 1; i <= 100; i++) fprintf(file, "alloc %d 1099511627776\nstore %d 137438953471 1\n", i, i);
    assert_int_equal(compile("")->trace.peak_live_bytes, UINT64_C(100) << 40);
    assert_false(replay_facts_fit(replay_program_facts(program), &error));
    assert_int_equal(error.kind, GC_ERROR_MEMORY);
    assert_says("102400.0 GiB live");
}

static void a_simulation_takes_the_beginning_of_a_long_trace(void **state) {
    (void)state;
    begin("");
    for (int i = 1; i <= 1000; i++) fprintf(file, "alloc %d 1000000\nfree %d\n", i, i);
    gc_settings settings;
    char text[100];
    assert_true(gc_settings_parse(replay_settings, "a trace", "cycles=cut", &settings, &error));
    assert_true(replay_simulation_settings(compile(""), &settings, text, sizeof text));
    assert_non_null(strstr(text, "cycles=cut"));
    const replay_facts *prefix = compile(text);
    assert_true(prefix->is_prefix);
    assert_in_range(prefix->trace.allocations, 200, 300);
    const uint64_t length = prefix->measured_allocations;
    assert_true(replay_simulation_settings(compile("skip=500"), NULL, text, sizeof text));
    assert_int_equal(compile(text)->skipped_allocations, 500);
    assert_in_range(compile(text)->measured_allocations, length - 1, length + 1);
    assert_false(replay_simulation_settings(compile("objects=10"), NULL, text, sizeof text));
    assert_false(compile("objects=1000")->is_prefix);
}

#define SELF_POINTERS                                                                                        \
    "alloc 1 32\nalloc 2 32\nstore 2 0 2\nstore 1 1 2\nstore 1 1 1\nfree 1\nfree 2\nalloc 3 8\nalloc 4 8\n"

static void a_self_pointer_is_an_edge_only_in_an_exact_trace(void **state) {
    (void)state;
    begin(SELF_POINTERS);
    const uint64_t digest = compile("")->digest;
    assert_member("cyclic_garbage_share", "1.0");
    assert_member("self_pointers", "0");

    /* The note comes last, past the end of a prefix too. */
    begin(SELF_POINTERS "note scanned-stores\n");
    assert_int_equal(compile("")->digest, digest);
    assert_member("cyclic_garbage_share", "0.0");
    assert_member("self_pointers", "2");
    assert_member("stores", "3");
    assert_int_equal(program->header.most_live_slots, 1);
    compile("objects=3");
    assert_member("cyclic_garbage_share", "0.0");

    begin("note scanned-stores\nalloc 1 800\nstore 1 0 1\nstore 1 99 1\n");
    compile("");
    assert_member("has_pointers", "false");
    assert_int_equal(program->header.most_live_slots, 0);
}

enum { KEPT = 5000, PASSING = 1000000 };

static void build(const char *lines) {
    begin(lines);
    for (int i = 1; i <= KEPT; i++) fprintf(file, "alloc %d 16\n", i);
}

static void churn(int objects, int size) {
    static int name = PASSING;
    for (int i = 0; i < objects; i++, name++) fprintf(file, "alloc %d %d\nfree %d\n", name, size, name);
}

/* With a passing object after each `interval` frees. */
static void free_all(int interval) {
    for (int i = 1; i <= KEPT; i++) {
        fprintf(file, "free %d\n", i);
        if (i % interval == 0) churn(1, 16);
    }
}

static void begin_version_2(const char *lines) {
    file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "gclab-trace 2\n%s", lines);
}

static void marks_bound_the_region_and_end_the_requests(void **state) {
    (void)state;
    begin_version_2("alloc 1 8\nregion-begins\nalloc 2 8\nrequest-done\nregion-ends\nregion-begins\n"
                    "alloc 3 8\nrequest-done\nalloc 4 800\nrequest-done\nfree 4\nalloc 5 8\nrequest-done\n"
                    "region-ends\nalloc 6 8\nrequest-done\nregion-ends\nalloc 7 8\n");
    assert_int_equal(compile("")->peak_request, 2);
    assert_member("own_requests", "5");
    assert_member("region_allocations", "3");
    assert_member("measured_allocations", "3");
    assert_member("left_out", "\"The measured region leaves out a start-up of 2 allocations and all that "
                              "follows allocation 5.\"");
    const uint64_t operations = compile("skip=1")->measured_operations;
    assert_int_equal(compile("")->measured_operations, operations);
    assert_int_equal(compile("skip=3")->peak_request, 1);
    assert_member("measured_allocations", "2");
    assert_int_equal(compile("skip=6")->measured_allocations, 1);
    assert_int_equal(compile("teardown=replay")->measured_allocations, 5);
    assert_true(compile("teardown=replay")->measured_operations > operations);
    assert_int_equal(compile("objects=4")->measured_allocations, 2);
    assert_refused("alloc 1 8\nrequest-done\n", "needs 'gclab-trace 2'");
}

static void a_program_that_records_itself_declares_its_slots(void **state) {
    (void)state;
    static const char events[] = "alloc 1 800 70\nalloc 2 512\nalloc 3 9 0\nstore 1 69 2\nstore 2 3 null\n";
    static const struct {
        const char *notes;
        uint64_t slots;
    } cases[] = {
        {"", 1}, {"note self-recorded\n", 70 + 64}, {"note self-recorded\nnote scanned-stores\n", 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        begin_version_2(events);
        fputs(cases[i].notes, file);
        compile("");
        assert_int_equal(program->header.most_live_slots, cases[i].slots);
    }
}

static void a_teardown_is_left_out(void **state) {
    (void)state;
    build("");
    free_all(20);
    churn(10, 100);
    churn(1, 10000000);
    const replay_facts *facts = compile("");
    assert_int_equal(facts->measured_allocations, KEPT);
    assert_in_range(facts->measured_operations, KEPT, 3 * KEPT);
    assert_int_equal(facts->teardown_frees, facts->trace.frees);
    assert_int_equal(facts->trace.end_live_objects, 0);
    assert_non_null(
        strstr(facts->left_out, "teardown at exit, which is its last 5,261 frees and 261 allocations"));

    assert_int_equal(compile("teardown=replay")->measured_allocations, KEPT + 261);
    assert_member("left_out", "null");
    assert_int_equal(compile("skip=5100")->measured_allocations, 161);
    assert_int_equal(compile("objects=5200")->teardown_frees, 0);
}

static void real_work_is_no_teardown(void **state) {
    (void)state;
    build("");
    free_all(KEPT);
    churn(300, 16);
    assert_int_equal(compile("")->teardown_frees, 0);

    build("");
    free_all(KEPT);
    churn(20, 1000000);
    assert_int_equal(compile("")->teardown_frees, 0);

    /* Few allocations, but nearly all of the bytes. */
    build("");
    churn(100000, 16);
    free_all(KEPT);
    churn(30, 10000000);
    assert_int_equal(compile("")->teardown_frees, 0);

    build("alloc 999999 8\n");
    free_all(KEPT);
    for (int i = 0; i < 20000; i++) fputs("store 999999 0 999999\n", file);
    assert_int_equal(compile("")->teardown_frees, 0);

    build("");
    free_all(3);
    assert_int_equal(compile("")->teardown_frees, 0);

    build("note cut-short\n");
    free_all(KEPT);
    assert_int_equal(compile("")->teardown_frees, 0);
}

static void a_stretch_says_what_it_leaves_out(void **state) {
    (void)state;
    build("");
    churn(3000, 16);
    const replay_facts *facts = compile("skip=7000,objects=7100");
    /* Only the survivors are made before the region. */
    assert_in_range(facts->operations - facts->measured_operations, KEPT, 3 * KEPT);
    assert_member("measured_allocations", "100");
    assert_member("whole_allocations", "8000");
    assert_member("left_out", "\"The measured region leaves out a start-up of 7,000 allocations and all that "
                              "follows allocation 7,100.\"");
    compile("objects=10");
    assert_member("whole_allocations", "null");

    static const char *const empty[] = {"skip=8000", "skip=10,objects=10"};
    for (size_t i = 0; i < 2; i++) {
        gc_settings settings;
        replay_facts refused;
        assert_true(gc_settings_parse(replay_settings, "a trace", empty[i], &settings, &error));
        assert_false(replay_compile_into(path, &settings, REPLAY_NO_OUTPUT, &refused, &error));
        assert_says("leaves nothing");
    }
}

static void flip(int output, off_t offset) {
    uint8_t byte;
    assert_int_equal(pread(output, &byte, 1, offset), 1);
    byte ^= (uint8_t)(1U << offset % 8);
    assert_int_equal(pwrite(output, &byte, 1, offset), 1);
}

static void damage_anywhere_is_noticed(void **state) {
    (void)state;
    begin("");
    churn(1200, 16);
    compile("");
    char output_path[] = P_tmpdir "/gclab-program-XXXXXX";
    const int output = mkstemp(output_path);
    replay_facts facts;
    assert_true(replay_compile_in_pieces(path, NULL, output, 100, &facts, &error));
    replay_header header;
    assert_int_equal(pread(output, &header, sizeof header, 0), sizeof header);
    for (off_t offset = (off_t)header.file_bytes - 1; offset >= 0;
         offset -= offset + 64 > (off_t)header.file_bytes ? 1 : 31) {
        assert_true(replay_program_verify(output_path, &error));
        flip(output, offset);
        assert_null(replay_program_map(output_path, &error));
        assert_says("damaged");
        /* Whoever found it has spoiled the header. */
        assert_false(replay_facts_read(output_path, &facts, &error));
        flip(output, offset);
        assert_int_equal(pwrite(output, &header, sizeof header, 0), sizeof header);
    }
    assert_true(replay_facts_read(output_path, &facts, &error));
    assert_int_equal(facts.trace.allocations, 1200);
    assert_int_equal(ftruncate(output, (off_t)header.file_bytes - 1), 0);
    assert_false(replay_facts_read(output_path, &facts, &error));
    close(output);
    unlink(output_path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_is_described),
        cmocka_unit_test(sizes_and_lifetimes_fall_in_powers_of_two),
        cmocka_unit_test(only_an_old_source_counts_for_the_nursery),
        cmocka_unit_test(the_readers_warning_is_kept),
        cmocka_unit_test(a_trace_with_no_events_compiles),
        cmocka_unit_test(a_long_chain_dies_with_its_root),
        cmocka_unit_test(slots_keep_the_order_of_their_words),
        cmocka_unit_test(a_use_after_death_is_refused_with_its_line),
        cmocka_unit_test(a_trace_beyond_memory_is_described_and_does_not_fit),
        cmocka_unit_test(a_simulation_takes_the_beginning_of_a_long_trace),
        cmocka_unit_test(a_self_pointer_is_an_edge_only_in_an_exact_trace),
        cmocka_unit_test(marks_bound_the_region_and_end_the_requests),
        cmocka_unit_test(a_program_that_records_itself_declares_its_slots),
        cmocka_unit_test(a_teardown_is_left_out),
        cmocka_unit_test(real_work_is_no_teardown),
        cmocka_unit_test(a_stretch_says_what_it_leaves_out),
        cmocka_unit_test(damage_anywhere_is_noticed),
    };
    close(mkstemp(path));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    replay_program_free(program);
    unlink(path);
    return failures;
}
