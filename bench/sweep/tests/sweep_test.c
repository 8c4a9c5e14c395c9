#include "bench/run/subject/catalog.h"
#include "bench/run/subject/choice.h"
#include "bench/support/tests/harness.h"
#include "bench/sweep/sweep.h"

/* The names with blanks between them, or the message. The caller frees it. */
static char *expand(const char *collectors, const char *workload) {
    const sweep_request request = {collectors, (const char *const[]){workload, NULL}, 3, 100000};
    sweep_names names;
    gc_error error;
    char *text = sweep_expand(&request, &names, &error)
                     ? text_list_join(workload ? &names.workloads : &names.collectors, " ")
                     : text_format("refused: %s", error.message);
    sweep_names_free(&names);
    return text;
}

static void ranges_and_lists_are_written_out(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"lru:live=512K..2M", "lru:live=512K lru:live=1M lru:live=2M"},
        {"lru:live=1m..3MiB", "lru:live=1M lru:live=2M"},
        {"lru:live=1M..2M+512K", "lru:live=1M lru:live=1536K lru:live=2M"},
        {"lru:live = 1M .. 16M x 4 ", "lru:live=1M lru:live=4M lru:live=16M"},
        {"lru:live=1M..1M", "lru:live=1M"},
        {"lru:turnover=1..1000*10", "lru:turnover=1 lru:turnover=10 lru:turnover=100 lru:turnover=1000"},
        {"lru:turnover=4..9x1.5", "lru:turnover=4 lru:turnover=6 lru:turnover=9"},
        {"dial:young=0..0.3+0.1", "dial:young=0 dial:young=0.1 dial:young=0.2 dial:young=0.3"},
        {"dial:young=0.00001..0.00002", "dial:young=0.00001 dial:young=0.00002"},
        {"dial:halflife=auto/1M..2M", "dial:halflife=auto dial:halflife=1M dial:halflife=2M"},
        {"gcbench:holes=0|1,array=5,depth=8/4",
         "gcbench:holes=0,array=5,depth=8 gcbench:holes=0,array=5,depth=4 gcbench:holes=1,array=5,depth=8 "
         "gcbench:holes=1,array=5,depth=4"},
        {"/dev/../dev/null:cycles=keep/cut", "/dev/../dev/null:cycles=keep /dev/../dev/null:cycles=cut"},
        {"/dev/../dev/null", "/dev/../dev/null"},
        {"lru:live=1024k", "lru:live=1024k"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *names = expand("", cases[i][0]);
        assert_string_equal(names, cases[i][1]);
        free(names);
    }
}

static void a_bad_sweep_is_refused_with_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"lru:live=4M..1M", "backwards"},
        {"lru:live=1M..", "lacks an end"},
        {"lru:live=..1M", "lacks an end"},
        {"lru:live=1M...4M", "FIRST..LAST"},
        {"lru:live=1M..4M..1M", "FIRST..LAST+STEP"},
        {"lru:live=1M..4M+0", "a size above 0"},
        {"lru:live=1M..4Mx1", "factor above 1"},
        {"lru:live=1..4M", "from 4K"},
        {"lru:live=1M/", "cannot be ''"},
        {"lru:live=1M/1024K", "1M twice"},
        {"lru:live=1M/2M,live=3M", "given twice"},
        {"lru:life=1M/2M", "no setting 'life'"},
        {"lru:turnover=1..4+0.5", "whole number"},
        {"lru:turnover=1..4x1.1", "too small"},
        {"gcbench:depth=10..16", "10..16+2"},
        {"gcbench:holes=0..1", "starts at 0"},
        {"dial:halflife=auto..1M", "no range of numbers"},
        {"lru:turnover=1..1001+1", "1,001 workloads"},
        {"ring:slots=1..1000000+1,messages=1..1000000+1", "1,000,000,000,000 workloads"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *message = expand("", cases[i][0]);
        assert_has_text(message, "refused: ");
        assert_has_text(message, cases[i][1]);
        free(message);
    }
}

static void commas_still_separate_collectors_and_settings(void **state) {
    (void)state;
    if (!catalog_collector("generational", NULL)) skip();
    static const char *const cases[][3] = {
        {"generational:generations=2..3+1,nursery=1M,generational", NULL,
         "generational:generations=2,nursery=1M generational:generations=3,nursery=1M generational"},
        {"generational:nursery=1M,2M", NULL, "as in generational:nursery=1M/2M"},
        {"generational:remset=slots..cards", NULL, "no range of numbers"},
        {"generational:nursery=1M..500M+1M", "lru:turnover=1..100+1", "150,000 timed runs"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *text = expand(cases[i][0], cases[i][1]);
        assert_has_text(text, cases[i][2]);
        free(text);
    }
}

static void names_sort_by_their_values(void **state) {
    (void)state;
    static const char *const names[] = {"a",      "a:n=0.25", "a:n=0.5", "a:n=512K", "a:n=512K,r=b",
                                        "a:n=2M", "a:n=auto", "b2",      "b10"};
    const int count = sizeof names / sizeof *names;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            const int order = choice_name_order(names[i], names[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_and_lists_are_written_out),
        cmocka_unit_test(a_bad_sweep_is_refused_with_its_cause),
        cmocka_unit_test(names_sort_by_their_values),
        cmocka_unit_test(commas_still_separate_collectors_and_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
