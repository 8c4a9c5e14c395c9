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

static void memory_follows_what_is_live(void **state) {
    (void)state;
    for (const char *const *format = long_trace_formats; *format; format++) {
        FILE *output = fopen("/dev/null", "we");
        trace_writer *writer = trace_writer_open(output, "out", TRACE_FORM_BINARY, NULL);
        trace_reader *reader = trace_reader_adopt(long_trace_open(*format, OBJECTS, LIVE), "in", NULL);
        assert_non_null(reader);
        const trace_totals *totals = trace_reader_totals(reader);
        size_t settled_bytes = 0;
        for (trace_batch batch; trace_reader_take(reader, &batch, NULL) == TRACE_STEP_EVENT;) {
            assert_true(trace_writer_put_all(writer, batch.events, batch.count, NULL));
            if (totals->allocations <= SETTLED) settled_bytes = heap_bytes();
        }
        assert_string_equal(trace_reader_format(reader), *format);
        assert_int_equal(totals->allocations, OBJECTS);
        assert_int_equal(totals->frees, OBJECTS - LIVE);
        /* Less than a byte for each further object. */
        assert_in_range(heap_bytes(), 0, settled_bytes + (OBJECTS - SETTLED));
        trace_reader_close(reader);
        trace_writer_close(writer);
        fclose(output);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_follows_what_is_live)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
