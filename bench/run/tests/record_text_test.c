/* The wording of what `run` prints, on records whose counts no real run could be relied on to give. */
#include "bench/run/record_text.h"
#include "bench/support/tests/harness.h"

#include <unistd.h>

enum { MOST_TEXT_BYTES = 4096 };

static run_record record_of_counts(uint64_t count) {
    run_record record = record_empty();
    record.collector = text_format("marksweep");
    record.workload = text_format("app.trace");
    record.trace_digest = text_format("0123456789abcdef");
    record.heap_bytes = 1 << 20;
    record.requests_per_s = record.allocated_bytes_per_s = (double)count;
    record.requests = record.page_faults = record.allocated_objects = record.end_live_objects = count;
    record.collections = record.full_collections = record.barrier_slow_paths = record.count_updates = count;
    record.trace.added_stores = record.safepoints.count = record.safepoints.total_ns = count;
    record.cache.mutator.l1d_misses = record.cache.mutator.last_level_misses = count;
    record.cache.mutator.instructions = record.cache.collector.last_level_read_misses = count;
    record.threads.each = json_pack("[{sI sI}]", "requests", (json_int_t)count, "pauses", (json_int_t)count);
    return record;
}

static void print_counts_of(uint64_t count, char text[MOST_TEXT_BYTES]) {
    run_record record = record_of_counts(count);
    FILE *file = tmpfile();
    assert_non_null(file);
    fflush(stdout);
    const int original = dup(STDOUT_FILENO);
    assert_int_equal(dup2(fileno(file), STDOUT_FILENO), STDOUT_FILENO);
    record_print_text(&record);
    fflush(stdout);
    assert_int_equal(dup2(original, STDOUT_FILENO), STDOUT_FILENO);
    close(original);
    const ssize_t bytes = pread(fileno(file), text, MOST_TEXT_BYTES - 1, 0);
    assert_true(bytes > 0);
    text[bytes] = '\0';
    fclose(file);
    record_free(&record);
}

static void nouns_agree_with_their_counts(void **state) {
    (void)state;
    static const struct {
        const char *one, *two;
    } rows[] = {
        {"1 store added, 1 object held at the end\n", "2 stores added, 2 objects held at the end\n"},
        {"1 object\n", "2 objects\n"},
        {"1 page fault\n", "2 page faults\n"},
        {"1 request, 1 pause\n", "2 requests, 2 pauses\n"},
        {"1 stop, 1 ns to reach it\n", "2 stops, 2 ns to reach them\n"},
        {"1 collection\n", "2 collections\n"},
        {"1 slow path, 1 count update\n", "2 slow paths, 2 count updates\n"},
        {"1 L1D miss, 1 last-level miss, 1 instruction\n",
         "2 L1D misses, 2 last-level misses, 2 instructions\n"},
        {"1 last-level miss on a read\n", "2 last-level misses on reads\n"},
    };
    char one[MOST_TEXT_BYTES], two[MOST_TEXT_BYTES];
    print_counts_of(1, one);
    print_counts_of(2, two);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_has_text(one, rows[i].one);
        assert_has_text(two, rows[i].two);
    }
}

static void a_program_that_marks_no_requests_has_no_figure_on_them(void **state) {
    (void)state;
    char text[MOST_TEXT_BYTES];
    print_counts_of(0, text);
    assert_null(strstr(text, "request"));
    assert_has_text(text, "/s allocated\n");
    assert_has_text(text, "0 page faults\n");
    print_counts_of(2, text);
    assert_has_text(text, " requests/s, ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nouns_agree_with_their_counts),
        cmocka_unit_test(a_program_that_marks_no_requests_has_no_figure_on_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
