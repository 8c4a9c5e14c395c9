#include "bench/support/folders.h"
#include "bench/support/options.h"
#include "bench/support/process.h"
#include "bench/support/tests/harness.h"
#include "bench/support/text.h"
#include "bench/support/units.h"

#include <gclab/heap.h>

#include <math.h>
#include <signal.h>
#include <unistd.h>

static void quantities_keep_three_digits_across_units(void **state) {
    (void)state;
    assert_string_equal(units_duration(850).text, "850 ns");
    assert_string_equal(units_duration(12345).text, "12.3 µs");
    assert_string_equal(units_duration(999600).text, "1.00 ms");
    assert_string_equal(units_duration(250 * NS_PER_SECOND).text, "4 min 10 s");
    assert_string_equal(units_duration(3899 * NS_PER_SECOND).text, "1 h 5 min");
    assert_string_equal(units_duration(GC_NOT_MEASURED).text, "-");
    assert_string_equal(units_bytes(0).text, "0 B");
    assert_string_equal(units_bytes(48 << 20).text, "48.0 MiB");
    assert_string_equal(units_count(15333863).text, "15,333,863");
    assert_string_equal(units_count(UINT64_MAX - 1).text, "18,446,744,073,709,551,614");
    assert_string_equal(units_number(15333863).text, "15.3 M");
}

static void ratios_have_no_exponent(void **state) {
    (void)state;
    static const struct {
        double ratio;
        const char *text;
    } cases[] = {{1.0512, "1.05"}, {12.01, "12"},   {43712, "43,700"}, {999.6, "1,000"},
                 {100, "100"},     {0, "0"},        {-2.5, "-2.5"},    {4.2e-6, "0.0000042"},
                 {-1e-30, "0"},    {INFINITY, "∞"}, {NAN, "-"},        {2.5e12, "2,500,000,000,000"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(units_ratio(cases[i].ratio).text, cases[i].text);
    assert_string_equal(units_digits(1234.5, 15).text, "1,234.5");
}

static void times_need_a_unit_and_a_plain_number(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint64_t nanoseconds;
    } good[] = {{"1ms", 1000000}, {"1.5 ms", 1500000}, {"100\u00b5s", 100000}, {"2min", 120 * NS_PER_SECOND}};
    uint64_t nanoseconds = 0;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(units_parse_duration(good[i].text, &nanoseconds));
        assert_int_equal(nanoseconds, good[i].nanoseconds);
    }
    static const char *const bad[] = {"",      "5",    "ms",    "-1ms", "1e3ms",
                                      "0x10s", "nans", "1,5ms", "1M",   "99999999999h"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(units_parse_duration(bad[i], &nanoseconds));
}

static void names_that_are_not_utf8_are_escaped(void **state) {
    (void)state;
    char *kept = text_as_utf8("caf\u00e9"), *escaped = text_as_utf8("caf\xe9");
    assert_string_equal(kept, "caf\u00e9");
    assert_string_equal(escaped, "caf\\xe9");
    free(kept);
    free(escaped);
}

static void options_and_operands_mix(void **state) {
    (void)state;
    bool json = false;
    const char *out = NULL;
    uint64_t repeats = 0, memory = 0;
    const option_spec table[] = {{"json", .flag = &json},
                                 {"out", 'o', .text = &out},
                                 {"repeats", .count = &repeats, .maximum = 9},
                                 {"memory", .bytes = &memory},
                                 {0}};
    const text_list words = text_list_split("command, a,--repeats=3,-o,x y,b,--memory,2K,--json,--,--json");
    char *argv[16];
    memcpy(argv, words.items, (words.count + 1) * sizeof *argv);
    operands rest;
    gc_error error;
    assert_true(options_parse((int)words.count, argv, table, &rest, &error));
    assert_true(json);
    assert_string_equal(out, "x y");
    assert_int_equal(repeats, 3);
    assert_int_equal(memory, 2048);
    char *joined = text_list_join(&(text_list){rest.words, rest.count}, " ");
    assert_string_equal(joined, "a b --json");
    assert_int_equal(rest.before_dashes, 2);
    assert_null(rest.words[3]);
    free(joined);
    text_list_free(&(text_list){words.items, words.count});
}

static bool parse_words(const text_list *words, const option_spec *table, operands *rest) {
    static char *argv[16];
    memcpy(argv, words->items, (words->count + 1) * sizeof *argv);
    gc_error error;
    return options_parse((int)words->count, argv, table, rest, &error);
}

static void options_repeat_and_take_percentages(void **state) {
    (void)state;
    text_list variables = {0};
    double precision = 0;
    const option_spec table[] = {{"env", .each = &variables}, {"precision", .fraction = &precision}, {0}};
    static const struct {
        const char *words;
        bool accepted, has_dashes;
    } cases[] = {{"c,--env,A=1,--precision,3%,--env=B=2,x", true, false},
                 {"c,--precision=3,x,--", true, true},
                 {"c,--precision=-3", false, false},
                 {"c,--precision=nan", false, false},
                 {"c,--precision=3x", false, false},
                 {"c,--precision=%", false, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text_list words = text_list_split(cases[i].words);
        operands rest;
        precision = 0;
        assert_int_equal(parse_words(&words, table, &rest), cases[i].accepted);
        assert_int_equal(rest.has_dashes, cases[i].has_dashes);
        assert_int_equal(lround(1000 * precision), cases[i].accepted ? 30 : 0);
        text_list_free(&words);
    }
    assert_int_equal(variables.count, 2);
    assert_string_equal(variables.items[1], "B=2");
    text_list_free(&variables);
}

static void a_process_gives_its_output_and_status(void **state) {
    const process_spec spec = {
        .argv = (const char *[]){"sh", "-c", "echo \"$WORD\"; ls; echo no >&2; exit 3", NULL},
        .environment = (const char *[]){"WORD=a b", NULL},
        .directory = *state};
    char *folder = text_format("%s/x/y/", (const char *)*state);
    gc_error error;
    assert_true(folder_make(folder, &error));
    assert_true(folder_make(folder, &error));
    free(folder);
    process_result end;
    assert_true(process_run(&spec, &end, &error));
    assert_int_equal(end.exit_code, 3);
    assert_string_equal(end.output, "a b\nx\n");
    assert_string_equal(end.errors, "no\n");
    process_result_free(&end);

    assert_false(process_run(&(process_spec){.argv = (const char *[]){"gclab-no-such", NULL}}, &end, &error));
    assert_has_text(error.message, "cannot run gclab-no-such: No such file");
    assert_false(process_exists("gclab-no-such"));
    assert_true(process_exists("sh"));
    assert_false(folder_make("/dev/null/x", &error));
    assert_false(folder_make("", &error));
}

static void waiting_finds_the_process_that_ends_or_times_out(void **state) {
    (void)state;
    gc_error error;
    process *running[] = {process_start(&(process_spec){.argv = (const char *[]){"sleep", "1000", NULL},
                                                        .timeout_ns = NS_PER_SECOND / 10},
                                        &error),
                          NULL,
                          process_start(&(process_spec){.argv = (const char *[]){"true", NULL}}, &error)};
    for (int left = 2; left > 0; left--) {
        const size_t ended = process_wait_any(running, 3);
        process_result end;
        process_finish(running[ended], &end);
        running[ended] = NULL;
        assert_int_equal(end.timed_out, ended == 0);
        assert_int_equal(end.signal, ended == 0 ? SIGKILL : 0);
        process_result_free(&end);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_keep_three_digits_across_units),
        cmocka_unit_test(ratios_have_no_exponent),
        cmocka_unit_test(times_need_a_unit_and_a_plain_number),
        cmocka_unit_test(names_that_are_not_utf8_are_escaped),
        cmocka_unit_test(options_and_operands_mix),
        cmocka_unit_test(options_repeat_and_take_percentages),
        test_in_folder(a_process_gives_its_output_and_status),
        cmocka_unit_test(waiting_finds_the_process_that_ends_or_times_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
