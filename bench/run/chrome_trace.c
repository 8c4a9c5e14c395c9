#include "bench/run/chrome_trace.h"

#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/text.h"

#include <inttypes.h>
#include <stdlib.h>

static double microseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1000;
}

/* One at a time, as a run may have millions. Gives up the reference to `event`. */
static void write_event(FILE *stream, uint32_t thread, json_t *event, const char *after) {
    json_object_set_new(memory_require(event), "pid", json_integer(1));
    json_object_set_new(event, "tid", json_integer((json_int_t)thread + 1));
    json_dumpf(event, stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputs(after, stream);
    json_decref(event);
}

static void write_name(FILE *stream, uint32_t thread, const char *kind, const char *name) {
    write_event(stream, thread,
                json_pack("{ss ss s{so}}", "ph", "M", "name", kind, "args", "name", json_from_text(name)),
                ",\n");
}

static void write_track_names(FILE *stream, const timeline *line) {
    if (!line->threads) write_name(stream, 0, "thread_name", "mutator");
    for (uint32_t i = 0; i < line->thread_count; i++) {
        char *name = text_format("mutator %" PRIu32, i + 1);
        write_name(stream, i, "thread_name", name);
        free(name);
    }
}

static void write_heap_use(FILE *stream, uint64_t time_ns, uint64_t bytes) {
    if (bytes == GC_NOT_MEASURED) return;
    write_event(stream, 0,
                json_pack("{ss ss sf s{so}}", "ph", "C", "name", "heap in use", "ts", microseconds(time_ns),
                          "args", "bytes", json_from_count(bytes)),
                ",\n");
}

static json_t *slice(const char *category, const char *name, uint64_t start_ns, uint64_t length_ns,
                     json_t *facts) {
    return json_pack("{ss ss ss sf sf so}", "ph", "X", "cat", category, "name", name, "ts",
                     microseconds(start_ns), "dur", microseconds(length_ns), "args", facts);
}

static void write_pause(FILE *stream, const timeline_pause *pause) {
    json_t *facts = json_pack("{so so sb}", "used_bytes_before", json_from_count(pause->used_bytes_before),
                              "used_bytes_after", json_from_count(pause->used_bytes_after), "ends_collection",
                              pause->ends_collection);
    write_heap_use(stream, pause->start_ns, pause->used_bytes_before);
    write_event(stream, pause->thread,
                slice("pause", gc_cause_name(pause->cause), pause->start_ns, pause->length_ns, facts), ",\n");
    write_heap_use(stream, pause->start_ns + pause->length_ns, pause->used_bytes_after);
}

void chrome_trace_write(FILE *stream, const run_record *record, const timeline *line) {
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", stream);
    char *title = text_format("%s on %s", record->collector, record->workload);
    write_name(stream, 0, "process_name", title);
    free(title);
    write_track_names(stream, line);
    for (size_t i = 0; i < line->pause_count; i++) write_pause(stream, &line->pauses[i]);
    /* An instant and not a slice, so that every slice is a pause. */
    write_event(stream, 0,
                json_pack("{ss ss ss sf s{ss so}}", "ph", "i", "s", "p", "name", "end of run", "ts",
                          microseconds(line->wall_ns), "args", "status", run_status_name(record->status),
                          "heap_bytes", json_from_count(record->heap_bytes)),
                "\n]}\n");
}
