/* version1/ and version2/ hold files as gclab wrote them. They never change, and every later gclab must open
 * them whole. */
#include "bench/record/machine.h"
#include "bench/record/runs_file.h"
#include "bench/record/timeline.h"
#include "bench/support/tests/harness.h"
#include "workloads/random.h"

#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL_RECORD                                                                                         \
    "{\"format_version\":1,\"collector\":\"a\",\"workload\":\"caf\u00e9\",\"pass\":\"timing\",\"status\":"   \
    "\"ok\""
#define SMALL_LINE SMALL_RECORD ",\"cpu_ns\":1500,\"reason\":null,\"cache\":{\"source\":\"off\"}}"

#define VERSION_2_THREADS VERSION_1 "/../version2/threads"

static gc_error error;

static void write_file(const char *folder, const char *name, const void *bytes, size_t size) {
    char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "we");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    free(path);
}

/* -1 where the file is refused. */
static long count_records(const char *folder) {
    record_list list = {0};
    const long count = runs_file_read(folder, &list, &error) ? (long)list.count : -1;
    record_list_free(&list);
    return count;
}

static long count_records_of(const char *folder, const char *text) {
    write_file(folder, RUNS_FILE_NAME, text, strlen(text));
    return count_records(folder);
}

/* A later version may add keys. */
static void assert_keeps(json_t *stored, json_t *loaded, const char *name) {
    if (!json_is_object(stored)) {
        if (!json_equal(stored, loaded)) fail_msg("%s changed", name);
        return;
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(stored, key, value) assert_keeps(value, json_object_get(loaded, key), key);
}

static void assert_opens_whole(const char *folder, size_t count) {
    record_list list = {0};
    assert_true(runs_file_read(folder, &list, &error));
    assert_int_equal(list.count, count);
    char *path = text_format("%s/" RUNS_FILE_NAME, folder);
    FILE *file = fopen(path, "re");
    free(path);
    for (size_t i = 0; i < list.count; i++) {
        run_record copy = record_copy(&list.records[i]);
        record_free(&list.records[i]);
        json_t *stored = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL), *loaded = record_to_json(&copy);
        assert_non_null(stored);
        json_object_del(stored, "format_version");
        assert_keeps(stored, loaded, "record");
        json_decref(stored);
        json_decref(loaded);
        record_free(&copy);
    }
    fclose(file);
    record_list_free(&list);
}

static void records_of_every_version_open_whole(void **state) {
    (void)state;
    assert_opens_whole(VERSION_1, 6);
    assert_opens_whole(VERSION_1 "/../version2", 3);
    assert_opens_whole(VERSION_2_THREADS, 1);
    assert_opens_whole(VERSION_1 "/../version2/program", 2);
    assert_opens_whole(VERSION_1 "/../version2/folder", 4);
}

static void version_1_timeline_agrees_with_its_record(void **state) {
    (void)state;
    record_list list = {0};
    assert_true(runs_file_read(VERSION_1, &list, &error));
    const run_record *record = &list.records[0];
    char *path = text_format(VERSION_1 "/%s", record->pauses.file);
    timeline line;
    assert_true(timeline_read(path, &line, &error));
    assert_int_equal(line.wall_ns, record->wall_ns);
    assert_int_equal(line.pause_count, record->pauses.count);
    assert_int_equal(line.request_count, record->requests);
    uint64_t total_ns = 0, collections = 0, starts_ns = 0, request_ends_ns = 0;
    for (const timeline_pause *pause = line.pauses; pause < line.pauses + line.pause_count; pause++) {
        assert_string_equal(gc_cause_name(pause->cause), "full");
        assert_in_range(pause->used_bytes_before, pause->used_bytes_after + 1, record->heap_bytes);
        total_ns += pause->length_ns;
        starts_ns += pause->start_ns;
        collections += pause->ends_collection;
    }
    for (size_t i = 0; i < line.request_count; i++) request_ends_ns += line.request_ends_ns[i];
    assert_int_equal(request_ends_ns, 601874511);
    assert_int_equal(starts_ns, 57506108);
    assert_int_equal(total_ns, record->pause_total_ns);
    assert_int_equal(collections, record->collections);
    timeline_free(&line);
    free(path);
    record_list_free(&list);
}

static void assert_count_is(const json_t *object, const char *key, uint64_t count) {
    assert_int_equal(json_integer_value(json_object_get(object, key)), count);
}

static void version_2_timeline_agrees_with_its_record(void **state) {
    (void)state;
    record_list list = {0};
    assert_true(runs_file_read(VERSION_2_THREADS, &list, &error));
    const run_record *record = &list.records[0];
    char *path = text_format(VERSION_2_THREADS "/%s", record->pauses.file);
    timeline line;
    assert_true(timeline_read(path, &line, &error));
    assert_int_equal(line.wall_ns, record->wall_ns);
    assert_int_equal(line.thread_count, 2);
    uint64_t sum_ns = 0;
    for (size_t i = 0; i < line.thread_count; i++) {
        const timeline_thread thread = line.threads[i];
        uint64_t paused_ns = 0;
        for (size_t j = 0; j < thread.pause_count; j++) {
            assert_int_equal(line.pauses[thread.first_pause + j].thread, i);
            paused_ns += line.pauses[thread.first_pause + j].length_ns;
        }
        const json_t *stated = json_array_get(record->threads.each, i);
        assert_count_is(stated, "active_ns", thread.end_ns - thread.start_ns);
        assert_count_is(stated, "requests", thread.request_count);
        assert_count_is(stated, "pauses", thread.pause_count);
        assert_count_is(stated, "paused_ns", paused_ns);
        sum_ns += paused_ns;
    }
    /* So they overlap. */
    assert_true(record->pause_total_ns < sum_ns);
    timeline_free(&line);
    free(path);
    record_list_free(&list);
}

static void causes_keep_their_numbers(void **state) {
    (void)state;
    static const char *const names[] = {"full",   "minor",   "middle",    "mark-step", "sweep",
                                        "forced", "cascade", "free-walk", "counts",    "stop"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(gc_cause_name((gc_cause)i), names[i]);
}

static void machine_files_open_and_name_no_host(void **state) {
    json_t *kept = machine_file_read(VERSION_1, &error);
    assert_int_equal(json_integer_value(json_object_get(json_object_get(kept, "machine"), "cpus")), 2);
    json_decref(kept);

    assert_true(machine_file_write(*state, &error));
    json_t *own = machine_file_read(*state, &error), *machine = json_object_get(own, "machine"),
           *value = NULL;
    assert_string_equal(json_string_value(json_object_get(machine, "id")), machine_id());
    char host[256] = {0};
    gethostname(host, sizeof host - 1);
    const char *key = NULL;
    json_object_foreach(machine, key, value) {
        if (json_is_string(value)) assert_string_not_equal(json_string_value(value), host);
    }
    json_decref(own);
}

static void what_is_absent_is_not_measured(void **state) {
    assert_int_equal(count_records_of(*state, SMALL_RECORD ",\"wall_ns\":1e6,\"later\":[1]}"), 1);
    record_list list = {0};
    assert_true(runs_file_read(*state, &list, &error));
    assert_int_equal(list.records[0].wall_ns, 1000000);
    assert_int_equal(list.records[0].cpu_ns, GC_NOT_MEASURED);
    assert_true(isnan(list.records[0].heap_multiple));
    char *line = record_to_line(&list.records[0]);
    assert_has_text(line, "\"cpu_ns\":null");
    free(line);
    record_list_free(&list);
}

static void editors_change_nothing(void **state) {
    assert_int_equal(count_records_of(*state, "\xef\xbb\xbf" SMALL_LINE " \r\n\r\n\t" SMALL_LINE "\r\n\r\n"),
                     2);
    assert_int_equal(count_records_of(*state, SMALL_LINE "\n" SMALL_LINE), 2);
    assert_int_equal(count_records_of(*state, ""), 0);
    assert_int_equal(count_records_of(*state,
                                      "{\"format_version\":1.0,\"collector\":\"a\",\"workload\":\"w\","
                                      "\"pass\":\"timing\",\"status\":\"ok\"}"),
                     1);
}

static void a_last_line_cut_anywhere_is_dropped_and_written_over(void **state) {
    static const char text[] = SMALL_LINE "\n" SMALL_LINE;
    run_record record = record_empty();
    record.collector = text_copy("b");
    record.workload = text_copy("w");
    for (size_t size = sizeof SMALL_LINE; size < sizeof text; size++) {
        const long whole = size == sizeof text - 1 ? 2 : 1;
        write_file(*state, RUNS_FILE_NAME, text, size);
        assert_int_equal(count_records(*state), whole);
        if (size % 16 != 0 && whole == 1) continue;
        assert_true(runs_file_append(*state, &record, &error));
        assert_int_equal(count_records(*state), whole + 1);
    }
    assert_int_equal(count_records_of(*state, SMALL_LINE "\n{\"format_version\":1,\"coll\n"), 1);
    record_free(&record);
}

static void a_failed_append_leaves_whole_lines(void **state) {
    assert_int_equal(count_records_of(*state, SMALL_LINE "\n"), 1);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof SMALL_LINE + 100, before.rlim_max});
    const run_record record = record_empty();
    const bool written = runs_file_append(*state, &record, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_has_text(error.message, "File too large");
    char *path = text_format("%s/" RUNS_FILE_NAME, (const char *)*state);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_size, sizeof SMALL_LINE);
    free(path);
}

static void other_damage_is_refused_with_its_line(void **state) {
    static const char *const cases[][2] = {
        {SMALL_RECORD "\n" SMALL_LINE "\n", "line 1: not one JSON record"},
        {SMALL_LINE "\n\nnonsense\n", "line 3: not one JSON record"},
        {SMALL_LINE "\n{nonsense}\n", "line 2: not one JSON record"},
        {SMALL_LINE SMALL_LINE, "line 1: not one JSON record"},
        {SMALL_LINE "\n{\"format_version\":3}", "line 2: format version 3 is newer"},
        {"[]\n", "line 1: not gclab's"},
        {"{\"format_version\":1}\n", "line 1: collector is missing"},
        {SMALL_RECORD ",\"cpu_ns\":-1}\n", "line 1: cpu_ns is not a whole number"},
        {SMALL_RECORD ",\"cpu_ns\":\"1\"}\n", "line 1: cpu_ns is not a whole number"},
        {SMALL_RECORD ",\"pauses\":3}\n", "line 1: pauses is not an object"},
        {SMALL_RECORD ",\"cache\":{\"source\":\"guess\"}}\n",
         "line 1: cache.source is 'guess', not one of off, hardware"},
        {SMALL_RECORD ",\"events\":[1]}\n", "line 1: events is not a list"},
        {"\xff\xfe{", "UTF-16"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(count_records_of(*state, cases[i][0]), -1);
        assert_has_text(error.message, cases[i][1]);
    }
    assert_int_equal(count_records(VERSION_1 "/none"), -1);
    assert_has_text(error.message, "No such file");
}

static timeline random_timeline(size_t count) {
    random_state random = random_seeded(7);
    timeline line = {.pauses = calloc(count, sizeof *line.pauses),
                     .pause_count = count,
                     .request_ends_ns = calloc(count, sizeof(uint64_t)),
                     .request_count = count};
    for (size_t i = 0; i < count; i++) {
        timeline_pause *pause = &line.pauses[i];
        pause->start_ns = line.wall_ns += random_next(&random) >> (24 + i % 40);
        line.wall_ns += pause->length_ns = random_next(&random) >> (24 + i % 37);
        pause->used_bytes_before = i % 3 ? random_next(&random) : GC_NOT_MEASURED;
        pause->used_bytes_after = i;
        pause->cause = (gc_cause)(i % (GC_CAUSE_COUNTS + 1));
        pause->thread = (uint32_t)i % 3;
        pause->ends_collection = i % 2;
        line.request_ends_ns[i] = line.wall_ns;
    }
    return line;
}

static void timelines_come_back_exactly_and_damage_is_refused(void **state) {
    enum { COUNT = 50000 };
    timeline line = random_timeline(COUNT), back;
    char *path = text_format("%s/run", (const char *)*state);
    assert_true(timeline_write(&line, path, &error));
    assert_true(timeline_read(path, &back, &error));
    assert_int_equal(back.wall_ns, line.wall_ns);
    assert_int_equal(back.pause_count, COUNT);
    assert_memory_equal(back.request_ends_ns, line.request_ends_ns, COUNT * sizeof(uint64_t));
    for (size_t i = 0; i < COUNT; i++)
        assert_memory_equal(&back.pauses[i], &line.pauses[i], offsetof(timeline_pause, ends_collection) + 1);
    timeline_free(&back);

    assert_int_equal(truncate(path, 100000), 0);
    assert_false(timeline_read(path, &back, &error));
    assert_null(back.pauses);
    line.wall_ns--;
    assert_true(timeline_write(&line, path, &error));
    assert_false(timeline_read(path, &back, &error));
    assert_has_text(error.message, "damaged");

    static const char *const cases[][2] = {
        {"gclab-timeline\n\x03", "format version 3 is newer"},
        /* A thread that outlasts the run, one with a request after its end, and a request of no thread's. */
        {"gclab-timeline\n\x02\x09\x01\x01\x01\x01\x0a\x01\x01\x02\x03\x01\x01\x01\x01\x01", "damaged"},
        {"gclab-timeline\n\x02\x09\x01\x01\x01\x01\x05\x01\x01\x0a\x03\x01\x01\x01\x01\x01", "damaged"},
        {"gclab-timeline\n\x02\x09\x01\x02\x01\x01\x05\x01\x01\x02\x03\x01\x01\x01\x01\x01", "damaged"},
        {"gclab-timeline\n\x01\x01\xff\xff\xff\xff\xff\xff\x01\x01\x02", "damaged"},
        {"gclab-timeline\n", "damaged"},
        {"something else", "not a gclab timeline"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file(*state, "run", cases[i][0], strlen(cases[i][0]));
        assert_false(timeline_read(path, &back, &error));
        assert_has_text(error.message, cases[i][1]);
    }
    timeline_free(&line);
    free(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_every_version_open_whole),
        cmocka_unit_test(version_1_timeline_agrees_with_its_record),
        cmocka_unit_test(version_2_timeline_agrees_with_its_record),
        cmocka_unit_test(causes_keep_their_numbers),
        test_in_folder(machine_files_open_and_name_no_host),
        test_in_folder(what_is_absent_is_not_measured),
        test_in_folder(editors_change_nothing),
        test_in_folder(a_last_line_cut_anywhere_is_dropped_and_written_over),
        test_in_folder(a_failed_append_leaves_whole_lines),
        test_in_folder(other_damage_is_refused_with_its_line),
        test_in_folder(timelines_come_back_exactly_and_damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
