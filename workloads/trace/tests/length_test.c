/* Reading and writing take no more memory as a trace goes on. */
#include "workloads/trace/reader.h"
#include "workloads/trace/tests/long_trace.h"
#include "workloads/trace/writer.h"

#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LIVE = 1000, SETTLED = 100000, OBJECTS = 3 * SETTLED };

/* Under a sanitizer it is always 0, and only the reading is tested. */
static size_t heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The copy has a block of an odd length first, so that batches never end where the reader's steps do. */
static void expect_steady_copy(FILE *input, const char *format, FILE *output) {
    trace_writer *writer = trace_writer_open(output, "out", TRACE_FORM_BINARY, NULL);
    trace_reader *reader = trace_reader_adopt(input, "in", NULL);
    assert_non_null(reader);
    trace_event first;
    assert_int_equal(trace_reader_next(reader, &first, NULL), TRACE_STEP_EVENT);
    assert_true(trace_writer_put(writer, &first, NULL) && trace_writer_checkpoint(writer, NULL));
    const trace_totals *totals = trace_reader_totals(reader);
    size_t settled_bytes = 0, last_bytes = 0;
    for (trace_batch batch; trace_reader_take(reader, &batch, NULL) == TRACE_STEP_EVENT;) {
        assert_true(trace_writer_put_all(writer, batch.events, batch.count, NULL));
        last_bytes = heap_bytes();
        if (totals->allocations <= SETTLED) settled_bytes = last_bytes;
    }
    assert_string_equal(trace_reader_format(reader), format);
    assert_int_equal(totals->allocations, OBJECTS);
    assert_int_equal(totals->frees, OBJECTS - LIVE);
    /* Less than a byte for each further object. */
    assert_in_range(last_bytes, 0, settled_bytes + (OBJECTS - SETTLED));
    assert_true(trace_writer_finish(writer, NULL, NULL));
    trace_reader_close(reader);
    trace_writer_close(writer);
}

static void memory_follows_what_is_live(void **state) {
    (void)state;
    for (const char *const *format = long_trace_formats; *format; format++) {
        FILE *copy = tmpfile(), *second_copy = tmpfile();
        expect_steady_copy(long_trace_open(*format, OBJECTS, LIVE), *format, copy);
        rewind(copy);
        if (format == long_trace_formats)
            expect_steady_copy(copy, "gclab", second_copy);
        else
            fclose(copy);
        fclose(second_copy);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_follows_what_is_live)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
