/* A slip in a declaration would otherwise show only after minutes of runs. */
#include "bench/claims/claim.h"
#include "bench/run/subject/choice.h"
#include "bench/support/tests/harness.h"

#include <string.h>

static void expect_all_in(text_list (*split)(const char *), const char *wanted, const char *offered) {
    text_list names = split(wanted ? wanted : ""), known = split(offered);
    for (size_t i = 0; i < names.count; i++)
        if (!text_list_has(&known, names.items[i])) fail_msg("%s is not in %s", names.items[i], offered);
    text_list_free(&names);
    text_list_free(&known);
}

static void check_side(const experiment *design, side where) {
    expect_all_in(choice_split_list, where.collector, design->collectors);
    expect_all_in(text_list_split, where.heap, design->heaps);
    bool found = !where.workload;
    for (const char *const *each = design->workloads; *each && !found; each++)
        found = strcmp(*each, where.workload) == 0;
    assert_true(found);
}

static void check_part(const claim_part *part) {
    assert_non_null(part->statement);
    if (part->obstacle) return;
    assert_non_null(part->of.collector);
    assert_true(part->above > 0 || part->below > 0);
    assert_true(part->below == 0 || part->above < part->below);
    check_side(&part->trial->design, part->of);
    check_side(&part->trial->design, part->over);
    /* The bounds of a least heap have no variance, and so have no mean. */
    if (part->measure->spans_heaps)
        assert_false(part->quorum == ON_AVERAGE);
    else
        assert_true(part->trial->design.repeats > 1 || part->trial->counter_rounds > 1);
}

static void check_claims(const claim *table) {
    assert_non_null(table->name);
    for (const claim *each = table; each->name; each++) {
        assert_true(each->title && each->method && each->limits && each->parts[0].name);
        FOR_EACH_PART (part, each) check_part(part);
    }
}

static void parts_name_only_what_their_trials_run(void **state) {
    (void)state;
    check_claims(textbook_claims);
    check_claims(published_claims);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(parts_name_only_what_their_trials_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
